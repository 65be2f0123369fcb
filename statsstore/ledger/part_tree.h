#pragma once

#include <functional>
#include <optional>
#include <string>

#include "statsstore/ledger/part_log.h"

namespace sextant {

// A table's parts in a trie of their names, with the merged summary at each branch. So a change to
// one part merges only the few branches above it. Merging is approximate and its result depends on
// the grouping, which in a trie the names alone decide, and never the order in which they came.
// Neighbours such as 2024-03-14 and 2024-03-15 are merged first, which keeps their ranges apart.
class PartTree {
 public:
  using Edit = std::function<void(PartLog&)>;
  // Holds for a branch if it holds for any part below.
  using Filter = std::function<bool(const Tally&)>;

  explicit PartTree(Records& records) : records_(records) {}

  const PartLink& root() const { return records_.ledger().root(); }

  // A part is there for as long as its log has an entry.
  void edit(const std::string& name, const Edit& change);
  void edit_where(const Filter& filter, const Edit& change);
  // Branches too, each before what lies below it.
  void for_each_link(const std::function<void(const PartLink&)>& visit) const;

  // Brings the branches' summaries up to date, and gives the root's if that was one of them.
  std::optional<TableStatistics> merge_changes();
  // The same for the branches that are not above this part. Called as parts are added in order, it
  // merges each branch once, when the last of its parts is there.
  void merge_changes_beside(const std::string& name);
  // Whether an edit has changed any part's summary.
  bool has_new_summaries() const { return has_new_summaries_; }

 private:
  using Branch = store::v1::LedgerBranch;

  // These give whether a summary at or below the link has changed.
  bool edit_part(PartLink& link, const Edit& change);
  bool edit_below(PartLink& link, const std::string& name, const Edit& change);
  bool edit_below(PartLink& link, const Filter& filter, const Edit& change);

  Branch read_branch(const PartLink& link) const;
  void store_branch(PartLink& link, Branch& branch, bool stale);
  void visit_below(const PartLink& link, const std::function<void(const PartLink&)>& visit) const;
  std::optional<TableStatistics> merge_below(PartLink& link);
  void merge_beside(PartLink& link, const std::string& name);

  Records& records_;
  bool has_new_summaries_ = false;
};

}  // namespace sextant
