#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "optimizer/catalog/statistics.h"
#include "optimizer/ir/logical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

struct Definition;
struct TableEstimate;
struct ValueRange;

inline constexpr double kMostRows = 1e30;

// What one column of a relation is expected to hold. Its pointers refer to the query's arena.
struct ColumnEstimate {
  ColumnId column = kNoColumn;
  double distinct = 1;  // at least 1
  double null_fraction = 0;
  double width = 0;  // mean bytes

  // The number of values from which the column's own are drawn. Only a filter on the column itself
  // reduces it: WHERE city = 'Oslo' lowers `distinct` of customer.id, but not its domain.
  double domain = 1;
  const TableEstimate* table = nullptr;  // the table that the values come from, if any
  Ordinal ordinal = 0;
  bool keeps_frequencies = false;          // each value is as frequent as in the table
  float true_fraction = -1;                // for a mark join's mark; otherwise negative
  const ValueRange* range = nullptr;       // bounds tighter than the table's
  const Definition* definition = nullptr;  // how a computed column is derived
  uint64_t fingerprint = 0;
};

// What a relation is expected to hold.
struct Estimate {
  double rows = 0;                      // finite, and above 0 unless the relation is proved empty
  std::vector<ColumnEstimate> columns;  // ascending by id

  // Set if the rows are those of one table: all of them, or those that pass `filters`.
  const TableEstimate* table = nullptr;
  ExprList filters;
  // Identifies the relation for feedback. It is the same in every query for the same logical
  // expression over the same statistics, whatever its aliases and the order of its joins and
  // conjuncts. 0 if its rows may differ from run to run.
  uint64_t fingerprint = 0;

  // Returns null for a column that the relation lacks.
  const ColumnEstimate* find(ColumnId id) const;
  // Throws Internal for a column that the relation lacks.
  const ColumnEstimate& column(ColumnId id) const;
  double width(const ColumnSet& of) const;
};

// Derives each operator's estimate from those of its inputs. For joins see JoinSizes.
class Estimator {
 public:
  explicit Estimator(PlanContext& context) : context_(context) {}

  // Estimates the table before any filter. Warns if the table has no statistics.
  Estimate scan(const Scan& op);
  Estimate values(const Values& op);
  Estimate series(const Series& op);
  Estimate series(const Series& op, const Estimate& input);
  // `input` may be null.
  Estimate table_function(const TableFunction& op, const Estimate* input);
  // `steps` estimates the rows of all the recursive rounds together.
  Estimate recursion(const Recursion& op, const Estimate& seed, const Estimate& steps);
  Estimate work_scan(const WorkScan& op, const Recursion& recursion, const Estimate& seed);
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

  // The most segments that hashing on the column can keep busy: 1 over the frequency of its most
  // common value, which may be NULL. If a quarter of the rows have one value, it is 4.
  static double max_parallelism(const ColumnEstimate& column);

  PlanContext& context() const { return context_; }
  // Charges `values` to the query's budget for reading samples and sketches in join estimates.
  // Returns false, and charges nothing, if too little is left.
  bool try_spend(size_t values);

 private:
  PlanContext& context_;
  size_t join_work_left_ = 200'000;
};

}  // namespace sextant
