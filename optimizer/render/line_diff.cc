#include "optimizer/render/line_diff.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace sextant {
namespace {

// Aligning takes the square of this.
constexpr size_t kMostAlignedLines = 2'000;

struct DiffLine {
  char sign;
  std::string_view text;
};

// By their longest common subsequence.
std::vector<DiffLine> aligned(const std::vector<std::string_view>& a,
                              const std::vector<std::string_view>& b) {
  const auto same = [&](size_t i, size_t j) {
    return absl::StripLeadingAsciiWhitespace(a[i]) == absl::StripLeadingAsciiWhitespace(b[j]);
  };
  std::vector common(a.size() + 1, std::vector<uint16_t>(b.size() + 1));
  for (size_t i = a.size(); i-- > 0;) {
    for (size_t j = b.size(); j-- > 0;) {
      common[i][j] =
          same(i, j) ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);
    }
  }
  std::vector<DiffLine> lines;
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    if (i < a.size() && j < b.size() && same(i, j)) {
      lines.push_back({' ', b[j++]});
      ++i;
    } else if (j == b.size() || (i < a.size() && common[i + 1][j] >= common[i][j + 1])) {
      lines.push_back({'-', a[i++]});
    } else {
      lines.push_back({'+', b[j++]});
    }
  }
  return lines;
}

}  // namespace

std::string line_diff(std::string_view before, std::string_view after) {
  std::vector<std::string_view> a = absl::StrSplit(before, '\n', absl::SkipEmpty());
  std::vector<std::string_view> b = absl::StrSplit(after, '\n', absl::SkipEmpty());
  const bool is_cut = std::max(a.size(), b.size()) > kMostAlignedLines;
  for (auto* side : {&a, &b}) side->resize(std::min(side->size(), kMostAlignedLines));

  const std::vector<DiffLine> lines = aligned(a, b);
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
  return is_cut ? absl::StrCat(out, "  (only ", kMostAlignedLines, " lines were compared)\n") : out;
}

}  // namespace sextant
