#pragma once

#include <span>
#include <vector>

#include "optimizer/catalog/statistics.h"
#include "optimizer/ir/logical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

struct ColumnEstimate {
  ColumnId column = kNoColumn;
  double distinct = 1;  // at least 1
  double null_fraction = 0;
  double width = 0;  // mean bytes
};

// What a relation is expected to hold.
struct Estimate {
  double rows = 0;                      // finite, and above 0 unless the relation is proved empty
  std::vector<ColumnEstimate> columns;  // ascending by id

  // Throws Internal for a column that the relation lacks.
  const ColumnEstimate& column(ColumnId id) const;
  double width(const ColumnSet& of) const;
};

// Derives each operator's estimate from those of its inputs. For joins see JoinSizes.
class Estimator {
 public:
  explicit Estimator(PlanContext& context) : context_(context) {}

  // Before any filter. Warns of a table without statistics.
  Estimate scan(const Scan& op);
  Estimate values(const Values& op);
  Estimate series(const Series& op);
  Estimate cte_scan(const CteScan& op, const Estimate& cte);
  Estimate filter(const Estimate& input, ExprList conjuncts);
  Estimate project(const Project& op, const Estimate& input);
  Estimate aggregate(const Aggregate& op, const Estimate& input);
  Estimate window(const Window& op, const Estimate& input);
  Estimate union_all(const UnionAll& op, std::span<const Estimate* const> inputs);
  Estimate limit(const Limit& op, const Estimate& input);

  // The fraction of rows on which every conjunct is true.
  double selectivity(const Estimate& input, ExprList conjuncts);
  // How many different combinations the columns take.
  double groups(const Estimate& input, const ColumnSet& columns);
  double distinct(const Estimate& input, const Expr* expr);

 private:
  PlanContext& context_;
};

}  // namespace sextant
