#include "optimizer/catalog/near_miss.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace sextant {
namespace {

constexpr size_t kMostEdits = 3;

// Counts insertions, deletions, replacements and swaps of adjacent characters.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

NearMiss::NearMiss(std::string_view written)
    : written_(absl::AsciiStrToLower(written)),
      edits_to_beat_(std::min(kMostEdits, (written.size() + 1) / 3) + 1) {}

void NearMiss::consider(std::string_view candidate) {
  constexpr size_t kLongestCompared = 256;
  const size_t longer = std::max(candidate.size(), written_.size());
  const size_t shorter = std::min(candidate.size(), written_.size());
  if (longer - shorter >= edits_to_beat_ || longer > kLongestCompared) return;
  const size_t edits = edit_distance(written_, absl::AsciiStrToLower(candidate));
  if (edits < edits_to_beat_) {
    best_ = candidate;
    edits_to_beat_ = edits;
  }
}

std::string NearMiss::hint() const {
  return best_.empty() ? "" : absl::StrCat("; did you mean \"", best_, "\"?");
}

}  // namespace sextant
