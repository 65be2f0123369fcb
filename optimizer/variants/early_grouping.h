#pragma once

#include "optimizer/variants/variants.h"

namespace sextant {

// An aggregation over joins, cut in two: a part of the joins is grouped first, by every column of
// it that is read later, and the whole combines those results.
//
// The rows of an early group join alike, so each joined group stands for the joined rows of all its
// members. A call that counts repeats must therefore be computed early. Any other may stay above.
class EarlyGrouping {
 public:
  // Nothing unless the node aggregates joins with calls that allow it.
  static std::optional<EarlyGrouping> of(PlanBuilder& builder, const LogicalNode* node);

  // What the calls that count repeats read. The early part must have it all.
  const ColumnSet& summed() const { return summed_; }

  // The keys of the early grouping, for a part that has been taken out of `rest`. Empty if it
  // cannot be grouped.
  ColumnSet keys_for(const ColumnSet& part, const JoinBlock& rest) const;

  // Whether the calls treat the row with which a left join pads the part as no row, or count it.
  bool allows_padding(const ColumnSet& part) const;

  const LogicalNode* group_early(const LogicalNode* part, ColumnSet keys, bool is_padded);

  // All that is read above the joins, once a part is grouped.
  ColumnSet read_above() const;

  const LogicalNode* combine(const LogicalNode* joined) const;

  JoinBlock block;

 private:
  EarlyGrouping(PlanBuilder& builder, const Aggregate& aggregate)
      : builder_(&builder), aggregate_(&aggregate) {}

  static bool goes_early(const AggregateCall& call, const ColumnSet& part);

  PlanBuilder* builder_;
  const Aggregate* aggregate_;
  std::vector<AggregateCall> calls_;       // over the columns of the joins
  std::vector<Assignment> computed_keys_;  // likewise
  ColumnSet summed_;
};

}  // namespace sextant
