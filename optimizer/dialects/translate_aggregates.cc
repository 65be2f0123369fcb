// Aggregate and window calls.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "optimizer/dialects/translator.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/decimal.h"

namespace sextant {

std::string Translator::sort_key(std::string_view text, SortKey key) const {
  return absl::StrCat(text, key.direction == Direction::Descending ? " DESC" : "",
                      key.nulls_first ? " NULLS FIRST" : " NULLS LAST");
}

std::string Translator::aggregate(const AggregateCall& call, std::string_view counts) {
  return aggregate_over(call, counts, {});
}

std::string Translator::aggregate_over(const AggregateCall& call, std::string_view counts,
                                       std::string_view over) {
  const std::string_view name = call.function->name;
  const Expr* first = call.args.empty() ? exprs_.literal(Value::integer(kInt32, 1)) : call.args[0];
  const DataType type = first->type;
  // A filter is written as a CASE around the argument, since every aggregate skips NULLs. Unlike
  // FILTER, a CASE also keeps the argument from being evaluated for the other rows.
  if (call.filter != nullptr) {
    first = exprs_.case_when(std::array{call.filter, first, exprs_.null(type)});
  }
  const bool counts_all = call.args.empty() && call.filter == nullptr && counts.empty();
  std::string argument = counts_all ? "*" : value(first);
  if (!counts.empty()) argument = choice(std::array{std::string(counts), argument}, type);

  std::string rest;
  if (call.args.size() > 1) rest = ", " + list(call.args.subspan(1));
  // With DISTINCT a sort key must be one of the arguments, and engines require identical text.
  if (call.distinct && !call.order.empty() &&
      (call.order.size() > 1 || !std::ranges::all_of(call.args.subspan(1), &Expr::is_literal))) {
    refuse(absl::StrCat("this order within ", name, " with DISTINCT"));
  }
  for (const SortKey& key : call.order) {
    absl::StrAppend(&rest, &key == call.order.data() ? " ORDER BY " : ", ",
                    sort_key(call.distinct ? argument : column(key.column), key));
  }
  const AggregateText text{call, type, std::move(argument), std::move(rest), over};
  const bool adds = call.function->trait == AggregateTrait::Average || name.starts_with("sum");
  return adds ? total(text, first) : other_aggregate(name, text);
}

std::string Translator::AggregateText::called(std::string_view function,
                                              std::string_view argument) const {
  return absl::StrCat(function, call.distinct ? "(DISTINCT " : "(", argument, rest, ")", over);
}

// A sum or an average.
std::string Translator::total(const AggregateText& text, const Expr* summed) {
  const AggregateFunction& function = *text.call.function;
  const DataType type = text.type;
  const DataType result = exprs_.info(text.call.column).type;
  const bool averages = function.trait == AggregateTrait::Average;
  if (type == kInterval && !sums_intervals()) refuse(absl::StrCat(function.name, " of intervals"));
  if (type.is_float() || type == kInterval) return text.called(averages ? "avg" : "sum");
  const bool widens = type == kInt64 && !widens_sums();
  const std::string sum =
      text.called("sum", widens ? cast_to(text.first, as_decimal(type)) : text.first);
  if (function.zero_over_no_rows) return cast_to(absl::StrCat("COALESCE(", sum, ", 0)"), result);
  if (!averages) return type.is_integer() ? cast_to(sum, result) : sum;
  if (summed->is_volatile()) refuse("an exact average of a volatile value");
  const DataType wide = widest_decimal(type.scale);
  return quotient({cast_to(sum, wide), integer_digits(wide), wide.scale},
                  {cast_to(text.called("count"), as_decimal(kInt64)), integer_digits(kInt64)},
                  result);
}

std::string Translator::other_aggregate(std::string_view name, const AggregateText& text) {
  if (text.type == kBool && name == "min") name = "bool_and";
  if (text.type == kBool && name == "max") name = "bool_or";
  if (!is_one_of(name, {"count", "min", "max", "bool_and", "bool_or", "var_samp", "var_pop",
                        "stddev_samp", "stddev_pop", "covar_samp", "covar_pop", "median"})) {
    refuse_aggregate(name);
  }
  return text.called(name);
}

void Translator::refuse_aggregate(std::string_view name) const {
  refuse(absl::StrCat("this call of the aggregate ", name));
}

bool Translator::has_range_offset(const Frame& frame) {
  return frame.unit == FrameUnit::Range &&
         (frame.start.offset != nullptr || frame.end.offset != nullptr);
}

// Only integers are accepted, since an engine may round the distance to the type of the key.
std::string Translator::range_offset(DataType key, const Expr* distance) {
  return key.is_integer() && distance->type.is_integer() ? comparand(distance) : "";
}

std::string Translator::window(const WindowCall& call, const Window& window) {
  check_window_call(call);
  std::vector<std::string> partition;
  for (const ColumnId key : window.partition) partition.push_back(column(key));
  std::vector<std::string> order;
  for (const SortKey& key : window.order)
    order.push_back(sort_key(window_key(key.column, call.frame), key));
  // Ordering by a constant makes all rows peers, just as having no order does.
  if (order.empty() && call.function != nullptr && target_.forms().ranking_needs_order)
    order.emplace_back("TRUE");
  const std::string over =
      over_clause(partition, order, call.reads_frame() ? frame(call.frame, window.order) : "");
  if (call.function == nullptr) {
    return aggregate_over({call.column, call.aggregate, call.args, false, call.filter}, {}, over);
  }

  std::vector<std::string> args;
  const size_t count_at = call.function->kind == WindowKind::Ntile ? 0 : 1;
  for (const Expr* arg : call.args) {
    const bool is_count = args.size() == count_at;
    if (is_count && (!arg->is_literal() || arg->is_null()) && !takes_any_window_count()) {
      refuse(absl::StrCat(call.function->name, " with a count that is not a literal"));
    }
    args.push_back(is_count ? as_integer(arg) : value(arg));
  }
  const std::string text =
      absl::StrCat(call.function->name, "(", absl::StrJoin(args, ", "), ")", over);
  if (call.function == &builtin::kRowNumber && target_.forms().misplans_bounded_row_numbers)
    return shielded(text);
  const bool is_rank = call.args.empty() || count_at == 0;
  return is_rank ? cast_to(text, exprs_.info(call.column).type) : text;
}

std::string Translator::frame(const Frame& frame, Order order) {
  if (frame.unit == FrameUnit::Range && order.empty()) {
    return "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
  }
  const auto bound = [&](const FrameBound& at) -> std::string {
    if (at.edge == FrameEdge::UnboundedPreceding) return "UNBOUNDED PRECEDING";
    if (at.edge == FrameEdge::UnboundedFollowing) return "UNBOUNDED FOLLOWING";
    if (at.edge == FrameEdge::CurrentRow) return "CURRENT ROW";
    const std::string_view side = at.edge == FrameEdge::Preceding ? " PRECEDING" : " FOLLOWING";
    if (frame.unit != FrameUnit::Range) return absl::StrCat(comparand(at.offset), side);
    std::string distance;
    if (at.offset->function == &builtin::kAdd || at.offset->function == &builtin::kSubtract) {
      const ExprList args = at.offset->args;
      distance =
          range_offset(exprs_.info(order[0].column).type, args[args[1]->is_constant() ? 1 : 0]);
    }
    if (distance.empty()) refuse("this offset of a RANGE frame");
    return absl::StrCat(distance, side);
  };
  constexpr std::array kUnits{"ROWS", "RANGE", "GROUPS"};
  return absl::StrCat(kUnits[static_cast<size_t>(frame.unit)], " BETWEEN ", bound(frame.start),
                      " AND ", bound(frame.end));
}

}  // namespace sextant
