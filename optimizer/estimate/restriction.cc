#include "optimizer/estimate/restriction.h"

#include <absl/strings/match.h>

#include <array>
#include <chrono>
#include <cmath>
#include <utility>
#include <vector>

#include "optimizer/estimate/time_scale.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/types/string_bytes.h"

namespace sextant {
namespace {

constexpr double kMonthLength = 30.436875 * kDayLength;
constexpr CalendarUnit kDayUnit{kDayLength};
constexpr CalendarUnit kYearUnit{12 * kMonthLength, 12};
constexpr double kFarthestDay = 3'000'000;  // within the years of std::chrono

double start_of_month(double months_since_1970) {
  using namespace std::chrono;
  const auto count = static_cast<int>(std::clamp(months_since_1970, -1e5, 1e5));
  const sys_days day = ((year{1970} / January) + months{count}) / 1;
  return static_cast<double>(day.time_since_epoch().count()) * kDayLength;
}

// Inverts one monotonic function, by turning a cut in its results into a cut in its arguments. For
// example, year(d) >= 2024 becomes d >= '2024-01-01', and x + 5 < 8 becomes x < 3.
struct Inverse {
  enum class Kind : uint8_t { Shift, Truncation, Year };

  Kind kind = Kind::Shift;
  double shift = 0;
  CalendarUnit unit;
  double result_unit = 1;
  double argument_unit = 1;

  Cut operator()(Cut cut) const {
    if (std::isinf(cut.point.number)) return cut;
    const double result = cut.point.number * result_unit;
    if (kind == Kind::Year) {
      const double year = cut.after ? std::floor(result) + 1 : std::ceil(result);
      cut = Cut::before(start_of_month((year - 1970) * 12));
    } else if (kind == Kind::Truncation) {
      const bool at_start = !cut.after && unit.start(result, 0) == result;
      cut = Cut::before(unit.start(result, at_start ? 0 : 1));
    } else {
      cut.point.number = result - shift;
    }
    if (argument_unit == 1) return cut;
    const double days = cut.point.number / argument_unit;
    return days == std::floor(days) ? Cut{{days}, cut.after} : Cut::past(std::floor(days));
  }
};

// A column inside order-preserving functions. `inverses` undoes them, outermost first.
struct WrappedColumn {
  ColumnId column = kNoColumn;
  absl::InlinedVector<Inverse, 2> inverses;
  const Value* in_place_of_null =
      nullptr;  // where the outermost function is coalesce(..., constant)

  // The restriction on the column, given the ranges of the wrapped expression on which a condition
  // is true. `on_null` is what the condition gives for NULL.
  Restriction restricted_to(RangeSet results, std::optional<bool> on_null = {}) const {
    if (in_place_of_null != nullptr) {
      const Point point = Point::of(*in_place_of_null);
      on_null = std::ranges::any_of(results, [&](const ValueRange& range) {
        return !(range & ValueRange::between(point, point)).empty();
      });
    }
    for (ValueRange& range : results) range = arguments_for(range);
    return {column, unite(std::move(results)), on_null};
  }

  ValueRange arguments_for(ValueRange range) const {
    for (const Inverse& inverse : inverses) range = {inverse(range.low), inverse(range.high)};
    return range;
  }
};

// Each invert function fills in `inverse` and returns the argument that holds the column. It
// returns null if the function does not preserve that argument's order.
const Expr* invert_cast(const Expr* cast, Inverse& inverse) {
  const DataType from = cast->args[0]->type;
  if (cast->type.id == TypeId::Date) inverse = {Inverse::Kind::Truncation, 0, kDayUnit};
  const bool keeps_order = (from.is_numeric() && cast->type.is_numeric()) ||
                           (from.is_point_in_time() && cast->type.is_point_in_time());
  return keeps_order ? cast->args[0] : nullptr;
}

const Expr* invert_sum(const Expr* call, Inverse& inverse, PlanContext& context) {
  if (call->args.size() != 2) return nullptr;
  const bool adds = call->function->trait == ScalarTrait::Sum;
  const size_t varying = adds && call->args[0]->is_constant() ? 1 : 0;
  const Value* constant = constant_value(call->args[1 - varying], context);
  if (constant == nullptr || constant->is_null()) return nullptr;
  const DataType type = call->args[varying]->type;
  if (type.is_point_in_time() != call->type.is_point_in_time()) return nullptr;
  const double amount = constant->type() == kInterval
                            ? static_cast<double>(length_in_micros(constant->as_interval()))
                            : Point::of(*constant).number * unit_length(type);
  inverse.shift = adds ? amount : -amount;
  return call->args[varying];
}

const Expr* invert_call(const Expr* call, Inverse& inverse, PlanContext& context) {
  const ScalarTrait trait = call->function->trait;
  if (trait == ScalarTrait::Sum || trait == ScalarTrait::Difference) {
    return invert_sum(call, inverse, context);
  }
  if (call->args.size() != 2 || !call->args[1]->type.is_point_in_time()) return nullptr;
  const std::optional<CalendarUnit> unit = CalendarUnit::named(call->args[0]);
  if (unit && trait == ScalarTrait::Truncation) {
    inverse = {Inverse::Kind::Truncation, 0, *unit};
  } else if (unit && trait == ScalarTrait::DatePart && unit->months == kYearUnit.months) {
    inverse.kind = Inverse::Kind::Year;
  } else {
    return nullptr;
  }
  return call->args[1];
}

std::optional<WrappedColumn> unwrap(const Expr* expr, PlanContext& context) {
  WrappedColumn wrapped;
  if (expr->kind == ExprKind::Coalesce && expr->args.size() == 2) {
    wrapped.in_place_of_null = constant_value(expr->args[1], context);
    if (wrapped.in_place_of_null == nullptr || wrapped.in_place_of_null->is_null()) return {};
    expr = expr->args[0];
  }
  while (!expr->is_column()) {
    Inverse inverse;
    const Expr* inner = nullptr;
    if (expr->kind == ExprKind::Cast) inner = invert_cast(expr, inverse);
    if (expr->kind == ExprKind::Call) inner = invert_call(expr, inverse, context);
    if (inner == nullptr) return {};
    inverse.result_unit = unit_length(expr->type);
    inverse.argument_unit = unit_length(inner->type);
    wrapped.inverses.push_back(inverse);
    expr = inner;
  }
  wrapped.column = expr->column;
  return wrapped;
}

Restriction opposite(Restriction restriction) {
  restriction.ranges = complement(restriction.ranges);
  if (restriction.on_null) restriction.on_null = !*restriction.on_null;
  return restriction;
}

std::optional<Restriction> from_comparison(const Expr* compare, PlanContext& context) {
  const size_t varying = compare->args[0]->is_constant() ? 1 : 0;
  const Comparison op = varying == 0 ? compare->comparison : mirrored(compare->comparison);
  const Value* constant = constant_value(compare->args[1 - varying], context);
  if (constant == nullptr || constant->is_null()) return {};
  const std::optional<WrappedColumn> wrapped = unwrap(compare->args[varying], context);
  if (!wrapped) return {};

  const Point point = Point::of(*constant);
  ValueRange range = ValueRange::between(point, point);
  if (op == Comparison::Less) range = {kLowestCut, range.low};
  if (op == Comparison::LessOrEqual) range.low = kLowestCut;
  if (op == Comparison::Greater) range = {range.high, kHighestCut};
  if (op == Comparison::GreaterOrEqual) range.high = kHighestCut;
  Restriction restriction =
      wrapped->restricted_to({range}, is_strict(op) ? std::nullopt : std::optional(false));
  const bool excludes = op == Comparison::NotEqual || op == Comparison::Distinct;
  return excludes ? opposite(std::move(restriction)) : restriction;
}

std::optional<Restriction> from_list(const Expr* list, PlanContext& context) {
  const std::optional<WrappedColumn> wrapped = unwrap(list->args[0], context);
  if (!wrapped) return {};
  RangeSet ranges;
  ranges.reserve(list->args.size() - 1);
  for (const Expr* candidate : list->args.subspan(1)) {
    const Value* constant = constant_value(candidate, context);
    if (constant == nullptr) return {};
    if (constant->is_null()) continue;
    const Point point = Point::of(*constant);
    ranges.push_back(ValueRange::between(point, point));
  }
  return wrapped->restricted_to(std::move(ranges));
}

std::optional<Restriction> from_connective(const Expr* connective, PlanContext& context) {
  std::vector<Restriction> terms;
  terms.reserve(connective->args.size());
  for (const Expr* arg : connective->args) {
    std::optional<Restriction> term = restriction_of(arg, context);
    if (!term) return {};
    terms.push_back(*std::move(term));
  }
  return connective->kind == ExprKind::And ? all_of(terms) : any_of(terms);
}

// What AND (`decisive` is false) or OR (true) gives where the column is NULL.
std::optional<bool> combined_on_null(std::span<const Restriction> terms, bool decisive) {
  std::optional<bool> result = !decisive;
  for (const Restriction& term : terms) {
    if (term.on_null == decisive) return decisive;
    if (!term.on_null) result.reset();
  }
  return result;
}

}  // namespace

std::optional<CalendarUnit> CalendarUnit::named(const Expr* name) {
  static constexpr std::array<std::pair<std::string_view, CalendarUnit>, 8> kUnits{{
      {"second", {kMicrosPerSecond}},
      {"minute", {kMicrosPerMinute}},
      {"hour", {kHourLength}},
      {"day", kDayUnit},
      {"week", {kWeekLength}},
      {"month", {kMonthLength, 1}},
      {"quarter", {3 * kMonthLength, 3}},
      {"year", kYearUnit},
  }};
  if (!name->is_literal() || name->type != kString || name->is_null()) return {};
  for (const auto& [spelling, unit] : kUnits) {
    if (absl::StartsWithIgnoreCase(name->value->as_string(), spelling)) return unit;
  }
  return {};
}

double CalendarUnit::start(double moment, int ahead) const {
  if (months == 0) {
    const double origin = length == kWeekLength ? 4 * kDayLength : 0;  // the first Monday
    return origin + ((std::floor((moment - origin) / length) + ahead) * length);
  }
  const double day = std::clamp(std::floor(moment / kDayLength), -kFarthestDay, kFarthestDay);
  const std::chrono::year_month_day date{
      std::chrono::sys_days{std::chrono::days{static_cast<int>(day)}}};
  const double month =
      ((static_cast<int>(date.year()) - 1970) * 12.0) + static_cast<unsigned>(date.month()) - 1;
  return start_of_month((std::floor(month / months) + ahead) * months);
}

const Value* constant_value(const Expr* expr, PlanContext& context) {
  expr = expr->approximation();
  if (expr->is_literal()) return expr->value;
  if (!expr->is_constant()) return nullptr;
  constexpr size_t kLongestKept = 4096;
  std::optional<Value> value = speculate([&] { return try_evaluate(expr, context.settings.now); });
  if (!value || text_bytes(*value) > kLongestKept) return nullptr;
  return context.builder.arena().make<Value>(*std::move(value));
}

Restriction any_of(std::span<Restriction> terms) {
  RangeSet ranges;
  for (const Restriction& term : terms) {
    ranges.insert(ranges.end(), term.ranges.begin(), term.ranges.end());
  }
  return {terms[0].column, unite(std::move(ranges)), combined_on_null(terms, true)};
}

Restriction all_of(std::span<Restriction> terms) {
  if (terms.size() == 1) return std::move(terms[0]);
  if (std::ranges::all_of(terms, [](const Restriction& term) { return term.ranges.size() == 1; })) {
    ValueRange common;
    for (const Restriction& term : terms) common = common & term.ranges[0];
    return {terms[0].column, unite({common}), combined_on_null(terms, false)};
  }
  // By De Morgan's law, a union of the complements. That takes one sort, where intersecting the
  // terms in turn would take quadratic time.
  for (Restriction& term : terms) term = opposite(std::move(term));
  return opposite(any_of(terms));
}

std::optional<Restriction> restriction_of(const Expr* condition, PlanContext& context) {
  if (condition->columns.size() != 1) return {};
  switch (condition->kind) {
    case ExprKind::Compare: return from_comparison(condition, context);
    case ExprKind::InList: return from_list(condition, context);
    case ExprKind::And:
    case ExprKind::Or: return from_connective(condition, context);
    case ExprKind::Not: return restriction_of(condition->args[0], context).transform(opposite);
    case ExprKind::Column: return Restriction{condition->column, {ValueRange::between({1}, {1})}};
    case ExprKind::IsNull:
      return unwrap(condition->args[0], context).transform([](const WrappedColumn& wrapped) {
        return wrapped.restricted_to({}, true);
      });
    default: return {};
  }
}

}  // namespace sextant
