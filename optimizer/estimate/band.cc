#include "optimizer/estimate/band.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "optimizer/estimate/normal_approximation.h"
#include "optimizer/estimate/range_selectivity.h"
#include "optimizer/estimate/restriction.h"
#include "optimizer/estimate/sampled_exprs.h"
#include "optimizer/estimate/time_scale.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/planning_meter.h"

namespace sextant {
namespace {

// One bound of a band: column >= limit + offset, or <= for an upper bound. The offset is in the
// column's units.
struct BandEdge {
  const Expr* column = nullptr;
  const Expr* limit = nullptr;
  double offset = 0;
  bool is_upper = false;
  bool is_strict = false;

  Cut cut_at(double limit_value) const {
    const double place = limit_value * unit_length(limit->type) / unit_length(column->type);
    return {{place + offset}, is_upper != is_strict};
  }
};
using BandEdges = absl::InlinedVector<BandEdge, 4>;

const Expr* without_casts(const Expr* expr) {
  while (expr->kind == ExprKind::Cast &&
         expr->type.is_numeric() == expr->args[0]->type.is_numeric())
    expr = expr->args[0];
  return expr;
}

bool is_measurable(const Expr* expr) {
  return expr->type.is_numeric() || expr->type.is_point_in_time();
}

// Adds the two readings of left - right <= sign * constant: as an upper bound on `left`, and as a
// lower bound on `right`. A null constant stands for 0.
void add_upper_difference(const Expr* left, const Expr* right, const Value* constant, double sign,
                          bool is_strict, BandEdges& edges) {
  if (left->columns.empty() || right->columns.empty() || !is_measurable(left) ||
      !is_measurable(right))
    return;
  for (const bool is_upper : {true, false}) {
    const Expr* column = without_casts(is_upper ? left : right);
    if (!column->is_column() || !is_measurable(column)) continue;
    double offset = constant != nullptr ? sign * Point::of(*constant).number : 0;
    if (constant != nullptr && constant->type() == kInterval) offset /= unit_length(column->type);
    edges.push_back(
        {column, is_upper ? right : left, is_upper ? offset : -offset, is_upper, is_strict});
  }
}

BandEdges edges_of(const Expr* condition, PlanContext& context) {
  BandEdges edges;
  if (condition->kind != ExprKind::Compare) return edges;
  const Comparison op = condition->comparison;
  const bool is_less = op == Comparison::Less || op == Comparison::LessOrEqual;
  if (!is_less && op != Comparison::Greater && op != Comparison::GreaterOrEqual) return edges;
  const bool is_strict = op == Comparison::Less || op == Comparison::Greater;
  const Expr* lesser = condition->args[is_less ? 0 : 1];
  const Expr* greater = condition->args[is_less ? 1 : 0];
  if (!lesser->is_constant() && !greater->is_constant()) {
    add_upper_difference(lesser, greater, nullptr, 1, is_strict, edges);
    return edges;
  }
  const bool is_below = greater->is_constant();
  const Value* constant = constant_value(is_below ? greater : lesser, context);
  const Expr* difference = without_casts(is_below ? lesser : greater);
  const bool is_distance =
      is_below && difference->kind == ExprKind::Call && difference->function->name == "abs";
  if (is_distance) difference = without_casts(difference->args[0]);
  if (constant == nullptr || constant->is_null() || difference->kind != ExprKind::Call ||
      difference->function->trait != ScalarTrait::Difference || difference->args.size() != 2) {
    return edges;
  }
  const Expr* left = difference->args[0];
  const Expr* right = difference->args[1];
  if (is_below) add_upper_difference(left, right, constant, 1, is_strict, edges);
  if (!is_below || is_distance)
    add_upper_difference(right, left, constant, is_below ? 1 : -1, is_strict, edges);
  return edges;
}

// Typical (low, high) limits of the band. They are evaluated on sampled rows of the other table or,
// without a sample, taken at four points of a normal approximation.
std::vector<std::array<double, 2>> typical_limits(const BandEdge& low, const BandEdge& high,
                                                  const Scope& scope, PlanContext& context) {
  constexpr size_t kSampledRows = 64;
  const std::array exprs{low.limit, high.limit};
  if (const auto columns = SampledColumns::of(exprs, scope, context)) {
    return speculate([&] {
      Evaluator evaluator(exprs, columns->layout(), context.settings.now);
      const Batch batch = columns->batch(kSampledRows);
      const std::span<const Vector> values = evaluator.evaluate(batch);
      std::vector<std::array<double, 2>> limits;
      for (size_t row = 0; row < batch.size; ++row) {
        if (values[0].is_null(row) || values[1].is_null(row)) continue;
        limits.push_back(
            {Point::of(values[0].value(row)).number, Point::of(values[1].value(row)).number});
      }
      return limits;
    });
  }
  const std::optional<Normal> from = approximate_as_normal(low.limit, scope, context);
  const std::optional<Normal> to = approximate_as_normal(high.limit, scope, context);
  std::vector<std::array<double, 2>> limits;
  if (!from || !to) return limits;
  for (const double deviations : {-1.3, -0.4, 0.4, 1.3}) {
    const double shift = deviations * std::sqrt(std::min(from->variance, to->variance));
    limits.push_back({from->mean + shift, to->mean + shift});
  }
  return limits;
}

std::optional<double> selectivity_between(const BandEdge& low, const BandEdge& high,
                                          const Scope& scope, PlanContext& context) {
  const ColumnEstimate& column = scope[low.column->column];
  double present = 1 - column.null_fraction;
  for (const ColumnId id : low.limit->columns | high.limit->columns) {
    // A band within one table, as in shipped BETWEEN ordered AND due, compares correlated columns.
    // That is left to the table's sample.
    if (scope[id].table == column.table && column.table != nullptr) return {};
    present *= 1 - scope[id].null_fraction;
  }
  const std::optional<ValueRange> bounds = bounds_of(column);
  const auto limits =
      bounds ? typical_limits(low, high, scope, context) : std::vector<std::array<double, 2>>();
  if (limits.empty()) return {};
  const bool is_whole = low.column->type.is_integer() || low.column->type == kDate;
  RangeSelectivity by_range(column, context);
  double sum = 0;
  for (const auto [from, to] : limits) {
    ValueRange range{low.cut_at(from), high.cut_at(to)};
    if (is_whole) {
      range = {Cut::past((range.low.after ? std::floor(range.low.point.number)
                                          : std::ceil(range.low.point.number) - 1)),
               Cut::past((range.high.after ? std::floor(range.high.point.number)
                                           : std::ceil(range.high.point.number) - 1))};
    } else if (!range.is_point()) {
      range.low.after = range.high.after = true;
    }
    if (!range.empty()) sum += by_range.in(range) + by_range.predicted_in(range);
  }
  return present * std::clamp(sum / static_cast<double>(limits.size()), 0.1 / column.domain, 1.0);
}

}  // namespace

std::optional<double> band_selectivity(const Expr* first, const Expr* second, const Scope& scope,
                                       PlanContext& context) {
  const BandEdges others = edges_of(second, context);
  if (others.empty()) return {};
  BandEdges edges = edges_of(first, context);
  // If either side could serve as the band's column, the one with more distinct values is tried
  // first, since its histogram is finer.
  std::ranges::stable_sort(edges, std::greater(),
                           [&](const BandEdge& edge) { return scope[edge.column->column].domain; });
  for (const BandEdge& edge : edges) {
    for (const BandEdge& other : others) {
      if (edge.column != other.column || edge.is_upper == other.is_upper) continue;
      const auto selectivity = selectivity_between(edge.is_upper ? other : edge,
                                                   edge.is_upper ? edge : other, scope, context);
      if (selectivity) return selectivity;
    }
  }
  return {};
}

}  // namespace sextant
