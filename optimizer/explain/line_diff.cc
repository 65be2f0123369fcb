#include "optimizer/explain/line_diff.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "optimizer/types/work_meter.h"

namespace sextant {
namespace {

using Lines = std::span<const std::string_view>;

struct DiffLine {
  char sign;
  std::string_view text;
};

// The positions of a line that both texts have.
struct LinePair {
  size_t before;
  size_t after;
};

// A subtree that has only moved to another depth has not changed.
std::string_view unindented(std::string_view line) {
  return absl::StripLeadingAsciiWhitespace(line);
}

// Returns the lines that occur exactly once in each text, in the order of `before`.
std::vector<LinePair> lines_unique_in_both(Lines before, Lines after) {
  struct Occurrences {
    size_t in_before = 0;
    size_t in_after = 0;
    size_t place_after = 0;
  };
  absl::flat_hash_map<std::string_view, Occurrences> seen;
  for (const std::string_view line : before) ++seen[unindented(line)].in_before;
  for (size_t j = 0; j < after.size(); ++j) {
    Occurrences& line = seen[unindented(after[j])];
    ++line.in_after;
    line.place_after = j;
  }
  std::vector<LinePair> pairs;
  for (size_t i = 0; i < before.size(); ++i) {
    count_work(before[i].size());
    const Occurrences& line = seen[unindented(before[i])];
    if (line.in_before == 1 && line.in_after == 1) pairs.push_back({i, line.place_after});
  }
  return pairs;
}

// The most pairs that are in order in both texts: a longest increasing subsequence.
std::vector<LinePair> longest_ordered_run(const std::vector<LinePair>& pairs) {
  constexpr size_t kNone = SIZE_MAX;
  std::vector<size_t> ends;  // the pair that ends the best run of each length
  std::vector<size_t> previous;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto place = std::ranges::lower_bound(ends, pairs[i].after, {},
                                                [&](size_t end) { return pairs[end].after; });
    previous.push_back(place == ends.begin() ? kNone : *(place - 1));
    (place == ends.end() ? ends.emplace_back() : *place) = i;
  }
  std::vector<LinePair> run;
  for (size_t i = ends.empty() ? kNone : ends.back(); i != kNone; i = previous[i]) {
    run.push_back(pairs[i]);
  }
  std::ranges::reverse(run);
  return run;
}

// The "patience" method: lines that occur once in each text are anchors, and the stretches between
// them are aligned in the same way. It takes n log n, where a longest common subsequence takes n².
void align(Lines before, Lines after, int rounds_left, std::vector<DiffLine>& out) {
  const auto add = [&](char sign, Lines lines) {
    for (const std::string_view line : lines) out.push_back({sign, line});
  };
  const size_t head =
      std::ranges::mismatch(before, after, {}, unindented, unindented).in1 - before.begin();
  add(' ', after.first(head));
  before = before.subspan(head);
  after = after.subspan(head);
  const auto backwards = std::ranges::mismatch(before.rbegin(), before.rend(), after.rbegin(),
                                               after.rend(), {}, unindented, unindented);
  const Lines tail = after.last(backwards.in1 - before.rbegin());
  before = before.first(before.size() - tail.size());
  after = after.first(after.size() - tail.size());

  std::vector<LinePair> anchors;
  if (rounds_left > 0) anchors = longest_ordered_run(lines_unique_in_both(before, after));
  if (anchors.empty()) {
    add('-', before);
    add('+', after);
  } else {
    // Each stretch but the first begins with its anchor.
    anchors.push_back({before.size(), after.size()});
    for (LinePair start{0, 0}; const LinePair end : anchors) {
      align(before.subspan(start.before, end.before - start.before),
            after.subspan(start.after, end.after - start.after), rounds_left - 1, out);
      start = end;
    }
  }
  add(' ', tail);
}

}  // namespace

std::string line_diff(std::string_view before, std::string_view after) {
  constexpr int kMostRounds = 8;
  const std::vector<std::string_view> a = absl::StrSplit(before, '\n', absl::SkipEmpty());
  const std::vector<std::string_view> b = absl::StrSplit(after, '\n', absl::SkipEmpty());
  std::vector<DiffLine> lines;
  align(a, b, kMostRounds, lines);
  const auto changed = [&](size_t i) { return i < lines.size() && lines[i].sign != ' '; };
  std::string out;
  bool skipped = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!changed(i - 1) && !changed(i) && !changed(i + 1)) {
      skipped = !out.empty();
      continue;
    }
    absl::StrAppend(&out, std::exchange(skipped, false) ? "  ...\n" : "",
                    std::string_view(&lines[i].sign, 1), " ", lines[i].text, "\n");
  }
  return out;
}

}  // namespace sextant
