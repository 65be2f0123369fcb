#include "optimizer/estimate/selectivity.h"

#include <cmath>
#include <utility>

#include <absl/strings/str_cat.h>
#include "optimizer/estimate/band.h"
#include "optimizer/estimate/normal_approximation.h"
#include "optimizer/estimate/sampled_exprs.h"
#include "optimizer/estimate/sampling.h"
#include "optimizer/estimate/table_estimate.h"
#include "optimizer/ir/expr_tools.h"

namespace sextant {
namespace {

constexpr double kUnknownCondition = 0.25;
constexpr double kUnknownNulls = 0.01;

// A table whose NULLs were never counted may still have some.
double null_fraction_of(const ColumnEstimate& column) {
  const bool uncounted = column.table != nullptr && column.range == nullptr &&
                         !column.table->column(column.ordinal).nulls &&
                         !column.table->source.table->columns[column.ordinal].not_null;
  return uncounted ? std::max(column.null_fraction, kUnknownNulls) : column.null_fraction;
}

// The n for which `expr = constant` has a selectivity of 1 / n. It is capped for a computed value
// without statistics, since a query usually asks for one of its common results.
double choices(const Expr* expr, const ColumnEstimate& estimate) {
  const bool guessed = estimate.table == nullptr && estimate.range == nullptr && !expr->is_column();
  return guessed ? std::min(estimate.distinct, kFewResults) : estimate.distinct;
}

// For `ts = max(ts) OVER (PARTITION BY usr)` and the like. About one row of each partition equals
// the extreme. So =, <= and >= are taken to ask for that row, and <>, < and > for all the others.
std::optional<double> selectivity_against_own_extreme(Comparison op, const Expr* value,
                                                      const ColumnEstimate& other) {
  const Definition* window = other.definition;
  if (window == nullptr || window->aggregate != AggregateTrait::Pick || window->expr != value)
    return {};
  const double distinct = window->inputs.size() == 1 ? window->inputs[0].distinct : kMostRows;
  const double equal = std::max(1 / window->group_rows, 1 / distinct);
  const bool excludes = op == Comparison::Less || op == Comparison::Greater ||
                        op == Comparison::NotEqual || op == Comparison::Distinct;
  return excludes ? 1 - equal : equal;
}

// One part for each restricted column, made by `combine`, and one for each other term.
FilterParts group_by_column(ExprList terms, Restriction (*combine)(std::span<Restriction>),
                            PlanContext& context) {
  FilterParts parts;
  absl::InlinedVector<Restriction, 6> restrictions;
  absl::InlinedVector<std::pair<ColumnId, uint32_t>, 6> order;
  restrictions.resize(terms.size());
  for (uint32_t i = 0; i < terms.size(); ++i) {
    std::optional<Restriction> restriction;
    if (terms[i]->size <= kLargestExaminedExpr) restriction = restriction_of(terms[i], context);
    if (restriction) {
      order.emplace_back(restriction->column, i);
      restrictions[i] = *std::move(restriction);
    } else {
      parts.push_back({{terms[i]}});
    }
  }
  std::ranges::sort(order);
  absl::InlinedVector<Restriction, 2> same_column;
  for (size_t next = 0; next < order.size();) {
    FilterPart& part = parts.emplace_back();
    same_column.clear();
    for (const ColumnId column = order[next].first;
         next < order.size() && order[next].first == column; ++next) {
      part.conjuncts.push_back(terms[order[next].second]);
      same_column.push_back(std::move(restrictions[order[next].second]));
    }
    part.restriction = combine({same_column.data(), same_column.size()});
  }
  return parts;
}

}  // namespace

ExprVector approximated(ExprList conjuncts) {
  ExprVector terms;
  for (const Expr* conjunct : conjuncts) {
    const Expr* like = conjunct->approximation();
    const ExprList own = like != conjunct ? conjuncts_of(like) : ExprList(&like, 1);
    terms.insert(terms.end(), own.begin(), own.end());
  }
  return terms;
}

FilterParts Selectivity::parts(ExprList conjuncts) const {
  FilterParts parts = group_by_column(approximated(conjuncts), all_of, context_);
  join_bands(parts);
  for (FilterPart& part : parts) {
    if (part.method.empty()) measure(part);
  }
  return parts;
}

void Selectivity::join_bands(FilterParts& parts) const {
  // A band's two bounds are usually written close together, so only nearby conjuncts are paired.
  constexpr size_t kFarthest = 4;
  const auto is_open = [&](size_t i) {
    return i < parts.size() && !parts[i].restriction &&
           parts[i].conjuncts[0]->kind == ExprKind::Compare &&
           parts[i].conjuncts[0]->columns.size() > 1;
  };
  for (size_t i = 0; i < parts.size(); ++i) {
    for (size_t j = i; j <= i + kFarthest && is_open(i); ++j) {
      const auto selectivity =
          is_open(j)
              ? band_selectivity(parts[i].conjuncts[0], parts[j].conjuncts[0], scope_, context_)
              : std::nullopt;
      if (!selectivity) continue;
      parts[i].selectivity = *selectivity;
      parts[i].method = "band";
      if (j > i) {
        parts[i].conjuncts.push_back(parts[j].conjuncts[0]);
        parts.erase(parts.begin() + j);
      }
      break;
    }
  }
}

// Parts are taken to be independent, except those that mostly select predicted rows. Filters for
// recent values of created_at and of updated_at select the same new rows, so only the most
// selective one counts.
double combined_selectivity(const FilterParts& parts) {
  double selectivity = 1;
  double recent = 1;
  for (const FilterPart& part : parts) {
    if (part.is_mostly_predicted()) {
      recent = std::min(recent, part.selectivity);
    } else {
      selectivity *= part.selectivity;
    }
  }
  return selectivity * recent;
}

double Selectivity::of_all(ExprList conjuncts) const {
  return combined_selectivity(parts(conjuncts));
}

double Selectivity::of(const Expr* condition) const { return of_all({&condition, 1}); }

void Selectivity::measure_connective(FilterPart& part) const {
  const ExprList terms = part.conjuncts[0]->args;
  double old_selectivity = 1;
  if (part.conjuncts[0]->kind == ExprKind::And) {
    const FilterParts factors = parts(terms);
    part.selectivity = combined_selectivity(factors);
    for (const FilterPart& factor : factors)
      old_selectivity *= factor.selectivity - factor.predicted;
  } else {
    double none = 1;
    double none_old = 1;
    for (FilterPart& arm : group_by_column(terms, any_of, context_)) {
      measure(arm);
      none *= 1 - arm.selectivity;
      none_old *= 1 - (arm.selectivity - arm.predicted);
    }
    part.selectivity = 1 - none;
    old_selectivity = 1 - none_old;
  }
  part.predicted = std::max(0.0, part.selectivity - old_selectivity);
}

// Estimates an arbitrary condition on an advancing column. No sample holds the column's new values,
// so the condition is also evaluated on predicted ones. Returns false if none of those passes, or
// if the old rows cannot be tried.
bool Selectivity::measure_over_time(FilterPart& part, const ColumnEstimate& column) const {
  if (column.table == nullptr || column.range != nullptr) return false;
  const TableEstimate& table = *column.table;
  const Expr* condition = part.conjuncts[0];
  const int64_t now = context_.settings.now;
  const std::optional<double> added = try_on_predicted_values(condition, column, now);
  if (added.value_or(0) == 0) return false;
  const std::optional<SampleCount> count =
      can_try(condition, table) ? try_on_sample({&condition, 1}, table, now) : std::nullopt;
  const std::optional<double> old_selectivity =
      count ? count->passed / count->tried : try_on_listed_values(condition, column, now);
  if (!old_selectivity) return false;
  part.predicted = std::min(1.0, *added / table.rows);
  part.selectivity =
      std::min(1.0, part.predicted + (*old_selectivity * table.observed_rows / table.rows));
  part.method = "time prediction";
  return true;
}

void Selectivity::measure(FilterPart& part) const {
  if (!part.restriction) {
    const Expr* condition = part.conjuncts[0];
    if (const std::optional<double> selectivity =
            selectivity_over_outer_join(condition, scope_, context_)) {
      part.method = "sample";
      part.selectivity = *selectivity;
      return;
    }
    part.method = kByGuess;
    if (condition->columns.size() == 1) {
      const ColumnEstimate& column = scope_[condition->columns.front()];
      if (measure_over_time(part, column)) return;
      // A sample gives a better answer than the listed values, and Estimator::filter tries it
      // later.
      const bool sampled = column.table != nullptr && can_try(condition, *column.table);
      const std::optional<double> selectivity =
          sampled ? std::nullopt : try_on_listed_values(condition, column, context_.settings.now);
      if (sampled) part.selectivity_if_rare = of_rare_values(condition, column);
      if (selectivity) {
        part.method = "listed values";
        part.selectivity = *selectivity * (1 - column.null_fraction);
        return;
      }
    }
    const bool connects = condition->kind == ExprKind::And || condition->kind == ExprKind::Or;
    if (connects && condition->size <= kLargestExaminedExpr && !condition->is_constant())
      return measure_connective(part);
    part.selectivity = std::clamp(of_unrestricted(condition), 0.0, 1.0);
    return;
  }
  const ColumnEstimate& column = scope_[part.restriction->column];
  measure_ranges(part, column, part.restriction->ranges);
  part.predicted *= 1 - column.null_fraction;
  part.selectivity *= 1 - column.null_fraction;
  if (part.restriction->on_null == true) {
    part.selectivity = std::min(1.0, part.selectivity + null_fraction_of(column));
  }
}

void Selectivity::measure_ranges(FilterPart& part, const ColumnEstimate& column,
                                 const RangeSet& ranges) const {
  if (ranges.empty() || (!ranges[0].has_low() && !ranges[0].has_high())) {
    part.selectivity = ranges.empty() ? 0 : 1;
    part.method = "null count";
    return;
  }
  RangeSelectivity by_range(column, context_);
  // `<>` and NOT IN are estimated from the values that they exclude, which needs no bounds.
  const bool excludes =
      !ranges.front().has_low() && !ranges.back().has_high() && !by_range.predicts();
  const RangeSet gaps = excludes ? complement(ranges) : RangeSet{};
  double selectivity = 0;
  for (const ValueRange& range : excludes ? gaps : ranges) {
    selectivity += by_range.in(range);
    part.predicted += by_range.predicted_in(range);
  }
  selectivity = std::min(selectivity + part.predicted, 1.0);
  part.predicted = std::min(part.predicted, selectivity);
  part.selectivity = excludes ? 1 - selectivity : selectivity;
  part.method = part.predicted > 0 ? "time prediction" : by_range.method();
}

double Selectivity::of_unrestricted(const Expr* condition) const {
  if (condition->size > kLargestExaminedExpr) return kUnknownCondition;
  if (condition->is_constant()) {
    const Value* value = constant_value(condition, context_);
    return value == nullptr || (!value->is_null() && value->as_bool()) ? 1 : 0;
  }
  const ExprList args = condition->args;
  switch (condition->kind) {
    case ExprKind::Not: return 1 - of(args[0]) - null_probability(args[0]);
    case ExprKind::IsNull: return std::max(estimate(args[0]).null_fraction, kUnknownNulls);
    case ExprKind::Compare: return of_comparison(condition->comparison, args[0], args[1]);
    case ExprKind::Coalesce: return of(args[0]);
    case ExprKind::InList: {
      const ColumnEstimate tested = estimate(args[0]);
      const double selectivity = static_cast<double>(args.size() - 1) / choices(args[0], tested);
      return std::min(selectivity, 1.0) * (1 - tested.null_fraction);
    }
    case ExprKind::Call:
      if (condition->function->trait == ScalarTrait::PatternMatch) return of_pattern(condition);
      return kUnknownCondition;
    default: return 0.5;
  }
}

// The selectivity to assume if no sampled row passes: that of one value for an equality such as
// lower(email) = 'x', and that of the prefix's range for LIKE 'abc%'. Otherwise 1.
double Selectivity::of_rare_values(const Expr* condition, const ColumnEstimate& column) const {
  const double one_value = 1 / column.distinct;
  if (condition->is(Comparison::Equal)) return one_value;
  if (condition->kind != ExprKind::Call ||
      condition->function->trait != ScalarTrait::PatternMatch ||
      condition->function->name != "like" || !condition->args[0]->is_column()) {
    return 1;
  }
  const Value* pattern = constant_value(condition->args[1], context_);
  if (pattern == nullptr || pattern->is_null()) return 1;
  const std::string_view letters = pattern->as_string();
  const std::string_view prefix = letters.substr(0, letters.find_first_of("%_\\"));
  if (prefix.empty()) return 1;
  const std::string past = absl::StrCat(prefix, "\xFF");
  return std::max(
      one_value,
      RangeSelectivity(column, context_).in(ValueRange::between({0, prefix}, {0, past})));
}

double Selectivity::of_comparison(Comparison op, const Expr* left, const Expr* right) const {
  const ColumnEstimate a = estimate(left);
  const ColumnEstimate b = estimate(right);
  const double present = (1 - a.null_fraction) * (1 - b.null_fraction);
  if (const auto selectivity = selectivity_against_own_extreme(op, left, b))
    return present * *selectivity;
  if (const auto selectivity = selectivity_against_own_extreme(mirrored(op), right, a))
    return present * *selectivity;
  double values = std::max({a.distinct, b.distinct, std::min(a.domain, b.domain)});
  if (left->is_constant()) values = choices(right, b);
  if (right->is_constant()) values = choices(left, a);
  const double equal = present / values;
  const double both_null = a.null_fraction * b.null_fraction;
  switch (op) {
    case Comparison::Equal: return equal;
    case Comparison::NotEqual: return std::max(present - equal, present / 10);
    case Comparison::NotDistinct: return equal + both_null;
    case Comparison::Distinct: return std::max(1 - equal - both_null, 0.1);
    default: break;
  }
  const std::optional<Normal> x = approximate_as_normal(left, scope_, context_);
  const std::optional<Normal> y = x ? approximate_as_normal(right, scope_, context_) : std::nullopt;
  if (!y) return present * kUnknownBound;
  const bool less = op == Comparison::Less || op == Comparison::LessOrEqual;
  // A side that hardly varies, such as a subquery's average, acts as a constant.
  const auto beside_constant = [&](const ColumnEstimate& column, double constant, bool below) {
    const ValueRange range = below ? ValueRange{kLowestCut, Cut::before(constant)}
                                   : ValueRange{Cut::past(constant), kHighestCut};
    RangeSelectivity by_range(column, context_);
    return present *
           std::clamp(by_range.in(range) + by_range.predicted_in(range), 1 / column.domain, 1.0);
  };
  constexpr double kNarrow = 1e-3;
  if (a.table != nullptr && y->variance < kNarrow * x->variance)
    return beside_constant(a, y->mean, less);
  if (b.table != nullptr && x->variance < kNarrow * y->variance)
    return beside_constant(b, x->mean, !less);
  const Normal difference{x->mean - y->mean, x->variance + y->variance};
  const double selectivity = difference.fraction_in(less ? ValueRange{kLowestCut, Cut::before(0)}
                                                         : ValueRange{Cut::past(0), kHighestCut});
  // The model assumes independence, which compared values seldom have, so extremes are not trusted.
  return present * std::clamp(selectivity, 0.02, 0.98);
}

// Each fixed character makes a match less likely.
double Selectivity::of_pattern(const Expr* call) const {
  const ColumnEstimate text = estimate(call->args[0]);
  const double present = 1 - text.null_fraction;
  const Value* pattern = constant_value(call->args[1], context_);
  if (pattern == nullptr || pattern->is_null()) return present * 0.05;
  const std::string& letters = pattern->as_string();
  const auto fixed = std::ranges::count_if(letters, [](char c) { return c != '%' && c != '_'; });
  if (fixed == 0) return letters.contains('%') ? present : present * kUnknownCondition;
  if (std::cmp_equal(fixed, letters.size())) return present / text.distinct;
  const double selectivity = std::max(0.3 * std::pow(0.7, fixed), 0.005);
  return present * std::clamp(1 / text.distinct, selectivity, 0.5);
}

// The fraction of rows on which the condition is NULL.
double Selectivity::null_probability(const Expr* condition) const {
  const bool strict = condition->kind == ExprKind::InList || condition->kind == ExprKind::Call ||
                      (condition->kind == ExprKind::Compare && is_strict(condition->comparison));
  if (!strict || condition->args.empty()) return 0;
  return estimate(condition->args[0]).null_fraction;
}

ColumnEstimate Selectivity::estimate(const Expr* expr) const {
  return estimate_expr(expr, scope_, rows_, context_);
}

}  // namespace sextant
