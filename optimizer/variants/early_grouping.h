#pragma once

#include "optimizer/variants/variants.h"

namespace sextant {

// Splits an aggregation over joins in two. A part of the joins is grouped early, by all its columns
// that are read later, and a final aggregation above the joins combines the results. In
// SELECT d.name, sum(f.x) FROM f JOIN d ON d.id = f.k GROUP BY d.name, f can be summed by k first.
//
// All the rows of an early group have the same join partners, so one joined group stands for the
// joined rows of all its members. A call that is sensitive to duplicates, such as sum or count,
// must therefore be computed early. Any other, such as max, may stay above the joins.
class EarlyGrouping {
 public:
  // Returns nothing unless the node is an aggregation over joins whose calls all allow early
  // grouping.
  static std::optional<EarlyGrouping> of(PlanBuilder& builder, const LogicalNode* node);

  // The columns that the duplicate-sensitive calls read. The early part must have all of them.
  const ColumnSet& summed() const { return summed_; }

  // The keys of the early grouping, for a part that has been taken out of `rest`. Empty if it
  // cannot be grouped.
  ColumnSet keys_for(const ColumnSet& part, const JoinBlock& rest) const;

  // Whether the part can be grouped early although a left join pads it with NULLs. Each early call
  // must either ignore a padded row, as sum(x) does, or be a plain count(*).
  bool allows_padding(const ColumnSet& part) const;

  const LogicalNode* group_early(const LogicalNode* part, ColumnSet keys, bool is_padded);

  // The columns that are read above the joins, once a part has been grouped.
  ColumnSet read_above() const;

  const LogicalNode* combine(const LogicalNode* joined) const;

  JoinBlock block;

 private:
  EarlyGrouping(PlanBuilder& builder, const Aggregate& aggregate)
      : builder_(&builder), aggregate_(&aggregate) {}

  static bool goes_early(const AggregateCall& call, const ColumnSet& part);

  PlanBuilder* builder_;
  const Aggregate* aggregate_;
  std::vector<AggregateCall> calls_;       // in terms of the joins' columns
  std::vector<Assignment> computed_keys_;  // likewise
  ColumnSet summed_;
};

}  // namespace sextant
