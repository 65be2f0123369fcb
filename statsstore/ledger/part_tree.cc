#include "statsstore/ledger/part_tree.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "statsstore/ledger/part_key.h"
#include "statsstore/sketch/merge.h"

namespace sextant {
namespace {

// A part's key, read as two-bit digits so that a branch has few children to merge.
class TrieKey {
 public:
  explicit TrieKey(std::string_view name) : bytes_(part_key(name)) {}

  // Returns a digit from 1 to 4, or 0 past the end of the key.
  uint32_t digit(uint32_t place) const {
    if (place / 4 >= bytes_.size()) return 0;
    const uint32_t byte = static_cast<uint8_t>(bytes_[place / 4]);
    return 1 + ((byte >> (6 - (2 * (place % 4)))) & 3U);
  }

  uint32_t shared_digits(const TrieKey& other) const {
    uint32_t place = 0;
    while (digit(place) != 0 && digit(place) == other.digit(place)) ++place;
    return place;
  }

 private:
  std::string bytes_;
};

bool is_vacant(const PartLink& link) { return !has_happened(link.tally().latest()); }

std::string branch_record(const PartLink& link) {
  return absl::StrCat(kBranchRecords, link.branch());
}
std::string branch_summary(const PartLink& link) {
  return absl::StrCat(kSummaryRecords, link.branch());
}

}  // namespace

PartTree::Branch PartTree::read_branch(const PartLink& link) const {
  Branch branch;
  records_.read(branch_record(link), branch);
  return branch;
}

// Stores an edited branch. If only one child is left, that child replaces the branch.
void PartTree::store_branch(PartLink& link, Branch& branch, bool stale) {
  auto& links = *branch.mutable_links();
  links.erase(std::remove_if(links.begin(), links.end(), is_vacant), links.end());
  if (links.size() <= 1) {
    records_.erase(branch_record(link));
    records_.erase(branch_summary(link));
    link = links.empty() ? PartLink() : links[0];
    return;
  }
  link.set_name(links[0].name());
  link.set_stale(link.stale() || stale);
  link.clear_tally();
  for (const PartLink& below : links) add_tally(*link.mutable_tally(), below.tally());
  records_.write(branch_record(link), branch);
}

bool PartTree::edit_part(PartLink& link, const Edit& change) {
  PartLog log(records_, link);
  change(log);
  const bool changed = log.save();
  has_new_summaries_ = has_new_summaries_ || changed;
  return changed;
}

bool PartTree::edit_below(PartLink& link, const std::string& name, const Edit& change) {
  if (is_vacant(link)) link.set_name(name);
  if (link.branch() == 0 && link.name() == name) return edit_part(link, change);

  const TrieKey key(name);
  const uint32_t shared = key.shared_digits(TrieKey(link.name()));
  Branch branch = link.branch() != 0 ? read_branch(link) : Branch();
  const bool is_new = link.branch() == 0 || shared < branch.depth();
  if (is_new) {
    // The name diverges from all those under this link, so a new branch is inserted above it.
    branch.Clear();
    branch.set_depth(shared);
    *branch.add_links() = link;
    link.set_branch(records_.next_number());
    link.clear_stamp();
  }
  auto& links = *branch.mutable_links();
  const auto digit_of = [&](const PartLink& below) {
    return TrieKey(below.name()).digit(branch.depth());
  };
  const uint32_t digit = key.digit(branch.depth());
  const auto place = static_cast<int>(
      std::ranges::count_if(links, [&](const PartLink& below) { return digit_of(below) < digit; }));
  if (place == links.size() || digit_of(links[place]) != digit) {
    links.Add();
    for (int i = links.size() - 1; i > place; --i) links.SwapElements(i, i - 1);
  }
  const bool changed = edit_below(links[place], name, change);
  // If the push was superseded and changed no record, the branch need not be written either.
  if (is_new || records_.has_changes()) store_branch(link, branch, changed);
  return changed;
}

bool PartTree::edit_below(PartLink& link, const Filter& filter, const Edit& change) {
  if (is_vacant(link) || !filter(link.tally())) return false;
  if (link.branch() == 0) return edit_part(link, change);
  Branch branch = read_branch(link);
  bool changed = false;
  for (PartLink& below : *branch.mutable_links())
    changed = edit_below(below, filter, change) || changed;
  store_branch(link, branch, changed);
  return changed;
}

void PartTree::edit(const std::string& name, const Edit& change) {
  edit_below(*records_.ledger().mutable_root(), name, change);
}

void PartTree::edit_where(const Filter& filter, const Edit& change) {
  edit_below(*records_.ledger().mutable_root(), filter, change);
}

void PartTree::visit_below(const PartLink& link,
                           const std::function<void(const PartLink&)>& visit) const {
  if (!is_vacant(link)) visit(link);
  if (link.branch() == 0) return;
  const Branch branch = read_branch(link);
  for (const PartLink& below : branch.links()) visit_below(below, visit);
}

void PartTree::for_each_link(const std::function<void(const PartLink&)>& visit) const {
  visit_below(root(), visit);
}

// Merges the stale branches at and below the link. If it merges the link's own summary it returns
// it, so that the caller need not read it back.
std::optional<TableStatistics> PartTree::merge_below(PartLink& link) {
  if (!link.stale()) return {};
  Branch branch = read_branch(link);
  const bool had_own = link.summary() == branch_summary(link);
  link.clear_summary();
  std::optional<TableStatistics> sum;
  for (PartLink& below : *branch.mutable_links()) {
    std::optional<TableStatistics> merged = merge_below(below);
    if (below.summary().empty()) continue;
    if (!merged) merged = records_.read_summary(below.summary());
    link.set_summary(sum ? branch_summary(link) : below.summary());
    if (sum && sum->observed_at > merged->observed_at) merged->source = sum->source;
    sum = sum ? merge(*sum, *merged) : std::move(*merged);
  }
  if (link.summary() == branch_summary(link)) {
    records_.write_summary(link.summary(), *sum);
  } else if (had_own) {
    records_.erase(branch_summary(link));
  }
  records_.write(branch_record(link), branch);
  link.set_stale(false);
  return sum;
}

void PartTree::merge_beside(PartLink& link, const std::string& name) {
  if (!link.stale()) return;
  Branch branch = read_branch(link);
  if (TrieKey(name).shared_digits(TrieKey(link.name())) < branch.depth()) {
    merge_below(link);
    return;
  }
  for (PartLink& below : *branch.mutable_links()) merge_beside(below, name);
  records_.write(branch_record(link), branch);
}

void PartTree::merge_changes_beside(const std::string& name) {
  merge_beside(*records_.ledger().mutable_root(), name);
}

std::optional<TableStatistics> PartTree::merge_changes() {
  return merge_below(*records_.ledger().mutable_root());
}

}  // namespace sextant
