#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>
#include <string_view>

#include "optimizer/estimate/expr_estimate.h"
#include "optimizer/estimate/range_selectivity.h"
#include "optimizer/estimate/restriction.h"

namespace sextant {

// Conjuncts that are estimated together: all those that restrict the same column, the two bounds of
// a band, or any other conjunct by itself.
struct FilterPart {
  absl::InlinedVector<const Expr*, 2> conjuncts;
  std::optional<Restriction> restriction;
  double selectivity = 1;
  double predicted = 0;  // the part of `selectivity` that arrived after the statistics
  std::string_view method;
  double selectivity_if_rare = 1;  // an upper bound to use if no sampled row passes

  bool is_mostly_predicted() const { return predicted > selectivity / 3; }
};
using FilterParts = absl::InlinedVector<FilterPart, 4>;

// Replaces each conjunct by its Expr::approximation(), and splits any AND that results.
ExprVector approximated(ExprList conjuncts);

double combined_selectivity(const FilterParts& parts);

// Estimates the fraction of rows on which conditions are true, from statistics of single columns.
// Conditions on one column are merged into ranges, and different columns are taken to be
// independent. In x > 10 AND x < 20 AND y = 1, if the range holds 10% of the rows and y = 1 holds
// 50%, the selectivity is 0.05.
class Selectivity {
 public:
  Selectivity(Scope scope, double rows, PlanContext& context)
      : scope_(scope), rows_(rows), context_(context) {}

  FilterParts parts(ExprList conjuncts) const;
  double of_all(ExprList conjuncts) const;
  double of(const Expr* condition) const;

 private:
  void join_bands(FilterParts& parts) const;
  void measure(FilterPart& part) const;
  void measure_ranges(FilterPart& part, const ColumnEstimate& column, const RangeSet& ranges) const;
  double of_unrestricted(const Expr* condition) const;
  void measure_connective(FilterPart& part) const;
  bool measure_over_time(FilterPart& part, const ColumnEstimate& column) const;
  double of_rare_values(const Expr* condition, const ColumnEstimate& column) const;
  double of_comparison(Comparison op, const Expr* left, const Expr* right) const;
  double of_pattern(const Expr* call) const;
  double null_probability(const Expr* condition) const;
  ColumnEstimate estimate(const Expr* expr) const;

  Scope scope_;
  double rows_;
  PlanContext& context_;
};

}  // namespace sextant
