#pragma once

#include <functional>
#include <optional>
#include <string>

#include "statsstore/ledger/part_log.h"

namespace sextant {

// A table's parts, in a trie of their names, with the merged summary at each branch. A change to
// one part therefore merges only the few branches above it again. Merging is approximate, so its
// result depends on how the parts are grouped. In a trie that depends only on their names, never on
// their order of arrival. Neighbours such as 2024-03-14 and 2024-03-15 are merged first, so the
// branches tend to cover separate ranges of values.
class PartTree {
 public:
  using Edit = std::function<void(PartLog&)>;
  // A filter must accept a branch's tally if it accepts that of any part below, since a branch that
  // it rejects is skipped.
  using Filter = std::function<bool(const Tally&)>;

  explicit PartTree(Records& records) : records_(records) {}

  const PartLink& root() const { return records_.ledger().root(); }

  // Edits the part's log, creating the part if need be. A part whose log is left empty is removed.
  void edit(const std::string& name, const Edit& change);
  void edit_where(const Filter& filter, const Edit& change);
  // Visits every part and every branch, each branch before its children.
  void for_each_link(const std::function<void(const PartLink&)>& visit) const;

  // Merges the summaries of the stale branches again. Returns the root's summary if the root was
  // stale.
  std::optional<TableStatistics> merge_changes();
  // Like merge_changes(), but skips the branches above the named part. If it is called as parts are
  // added in order, each branch is merged once, after its last part has arrived.
  void merge_changes_beside(const std::string& name);
  // Whether an edit has changed any part's summary.
  bool has_new_summaries() const { return has_new_summaries_; }

 private:
  using Branch = store::v1::LedgerBranch;

  // These return whether a summary at or below the link has changed.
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
