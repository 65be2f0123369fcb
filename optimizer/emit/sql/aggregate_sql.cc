// Aggregate and window calls.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "optimizer/emit/sql/expr_writer.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/decimal.h"

namespace sextant::sql_out {
namespace {

using enum Dialect;

bool is_spelt_alike(std::string_view name, Dialect dialect) {
  constexpr std::array kEverywhere{"count",      "min",        "max",      "bool_and",
                                   "bool_or",    "var_samp",   "var_pop",  "stddev_samp",
                                   "stddev_pop", "covar_samp", "covar_pop"};
  if (std::ranges::contains(kEverywhere, name)) return true;
  if (name == "median") return dialect != Postgres;
  if (name == "any_value" || name == "string_agg") return dialect == Postgres || dialect == DuckDb;
  if (name == "quantile_cont") return dialect == DuckDb;
  // Other engines answer a constant column with NaN or an error.
  return dialect == Postgres && (name == "corr" || name.starts_with("regr_"));
}

bool reads_frame(const WindowCall& call) {
  using enum WindowKind;
  return call.function == nullptr ||
         std::ranges::contains(std::array{FirstValue, LastValue, NthValue}, call.function->kind);
}

}  // namespace

std::string ExprWriter::sort_key(std::string_view text, SortKey key) {
  return absl::StrCat(text, key.direction == Direction::Descending ? " DESC" : "",
                      key.nulls_first ? " NULLS FIRST" : " NULLS LAST");
}

std::string ExprWriter::aggregate(const AggregateCall& call, std::string_view counts) {
  return aggregate_over(call, counts, {});
}

std::string ExprWriter::aggregate_over(const AggregateCall& call, std::string_view counts,
                                       std::string_view over) {
  std::string_view name = call.function->name;
  const DataType result = exprs_.info(call.column).type;
  const Expr* first = call.args.empty() ? exprs_.literal(Value::integer(kInt32, 1)) : call.args[0];
  const DataType type = first->type;
  // Every aggregate skips a NULL. Unlike FILTER, a CASE also spares the argument its evaluation.
  if (call.filter != nullptr) {
    first = exprs_.case_when(std::array{call.filter, first, exprs_.null(type)});
  }
  const bool counts_all = call.args.empty() && call.filter == nullptr && counts.empty();
  std::string argument = counts_all ? "*" : value(first);
  if (!counts.empty()) argument = choice(std::array{std::string(counts), argument}, type);

  std::string rest;
  if (call.args.size() > 1) rest = ", " + list(call.args.subspan(1));
  // With DISTINCT a key is one of the arguments, and engines want the very same text.
  if (call.distinct && !call.order.empty() &&
      (call.order.size() > 1 || !std::ranges::all_of(call.args.subspan(1), &Expr::is_literal))) {
    refuse(absl::StrCat("this order within ", name, " with DISTINCT"));
  }
  for (const SortKey& key : call.order) {
    absl::StrAppend(&rest, &key == call.order.data() ? " ORDER BY " : ", ",
                    sort_key(call.distinct ? argument : column(key.column), key));
  }
  const auto called = [&](std::string_view function, std::string_view text) {
    return absl::StrCat(function, call.distinct ? "(DISTINCT " : "(", text, rest, ")", over);
  };

  const bool averages = call.function->trait == AggregateTrait::Average;
  if (averages || name.starts_with("sum")) {
    if (type == kInterval && dialect_ != Postgres) refuse(absl::StrCat(name, " of intervals"));
    if (type.is_float() || type == kInterval) return called(averages ? "avg" : "sum", argument);
    // Spark and DataFusion would add up bigints in a bigint.
    const bool widens = type == kInt64 && (dialect_ == Spark || dialect_ == DataFusion);
    const std::string sum = called("sum", widens ? cast_to(argument, as_decimal(type)) : argument);
    if (call.function->zero_over_no_rows)
      return cast_to(absl::StrCat("COALESCE(", sum, ", 0)"), result);
    if (!averages) return type.is_integer() ? cast_to(sum, result) : sum;
    if (first->is_volatile()) refuse("an exact average of a volatile value");
    const DataType total = DataType::decimal(kMaxDecimalDigits, type.scale);
    return quotient(
        {cast_to(sum, total), integer_digits(total), total.scale},
        {cast_to(called("count", argument), as_decimal(kInt64)), integer_digits(kInt64)}, result);
  }

  if (name == "any_value" && dialect_ == Spark) return called(name, argument + ", TRUE");
  if (name == "any_value" && dialect_ == DataFusion) name = "min";
  if (type == kBool && name == "min") name = "bool_and";
  if (type == kBool && name == "max") name = "bool_or";
  if (dialect_ == Postgres && (name == "median" || name == "quantile_cont") && over.empty() &&
      !call.distinct) {
    return absl::StrCat("percentile_cont(", name == "median" ? "0.5" : value(call.args[1]),
                        ") WITHIN GROUP (ORDER BY ", argument, ")");
  }
  if (dialect_ == Postgres && (name == "mode" || name == "quantile_disc") && over.empty() &&
      !call.distinct) {
    return absl::StrCat(name == "mode" ? "mode(" : "percentile_disc(" + value(call.args[1]),
                        ") WITHIN GROUP (ORDER BY ", argument, ")");
  }
  const bool takes_rest = dialect_ != DuckDb || name.starts_with("covar") || call.args.size() < 2 ||
                          (call.args[1]->is_literal() && !call.args[1]->is_null());
  if (!takes_rest || !is_spelt_alike(name, dialect_))
    refuse(absl::StrCat("this call of the aggregate ", name));
  return called(name, argument);
}

std::string ExprWriter::window(const WindowCall& call, const Window& window) {
  std::vector<std::string> partition;
  for (const ColumnId key : window.partition) partition.push_back(column(key));
  std::vector<std::string> order;
  // These two add a distance to the key in the key's own type, and let it wrap around.
  const bool widens = (dialect_ == Spark || dialect_ == DataFusion) &&
                      call.frame.unit == FrameUnit::Range &&
                      (call.frame.start.offset != nullptr || call.frame.end.offset != nullptr);
  for (const SortKey& key : window.order) {
    std::string text = column(key.column);
    if (widens) text = cast_to(text, kInt64);
    // DataFusion has no frames over the type in which it reads text.
    if (dialect_ == DataFusion && exprs_.info(key.column).type == kString)
      text = cast_to(text, kString);
    order.push_back(sort_key(text, key));
  }
  // Spark wants an order for these, and under a constant all rows are peers.
  if (order.empty() && call.function != nullptr && dialect_ == Spark) order.emplace_back("TRUE");

  std::vector<std::string> clauses;
  if (!partition.empty()) clauses.push_back("PARTITION BY " + absl::StrJoin(partition, ", "));
  if (!order.empty()) clauses.push_back("ORDER BY " + absl::StrJoin(order, ", "));
  if (reads_frame(call)) clauses.push_back(frame(call.frame, window.order));
  const std::string over = absl::StrCat(" OVER (", absl::StrJoin(clauses, " "), ")");
  if (call.function == nullptr) {
    return aggregate_over({call.column, call.aggregate, call.args, false, call.filter}, {}, over);
  }

  if (call.function->kind == WindowKind::Ntile && dialect_ == DataFusion) {
    refuse("ntile, whose buckets it fills otherwise,");
  }
  std::vector<std::string> args;
  const size_t count_at = call.function->kind == WindowKind::Ntile ? 0 : 1;
  for (const Expr* arg : call.args) {
    const bool is_count = args.size() == count_at;
    if (is_count && (!arg->is_literal() || arg->is_null()) && dialect_ != Postgres) {
      refuse(absl::StrCat(call.function->name, " with a count that is not a literal"));
    }
    args.push_back(is_count ? as_integer(arg) : value(arg));
  }
  const std::string text =
      absl::StrCat(call.function->name, "(", absl::StrJoin(args, ", "), ")", over);
  // DuckDB 1.5 confuses columns when it turns a bound on a plain row number into a grouping.
  if (dialect_ == DuckDb && call.function == &builtin::kRowNumber) {
    return absl::StrCat("greatest(", text, ")");
  }
  const bool is_rank = call.args.empty() || count_at == 0;
  return is_rank ? cast_to(text, exprs_.info(call.column).type) : text;
}

std::string ExprWriter::frame(const Frame& frame, Order order) {
  if (frame.unit == FrameUnit::Groups && dialect_ == Spark) refuse("a frame of GROUPS");
  if (frame.unit == FrameUnit::Range && order.empty()) {
    return "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
  }
  const auto bound = [&](const FrameBound& at) -> std::string {
    if (at.edge == FrameEdge::UnboundedPreceding) return "UNBOUNDED PRECEDING";
    if (at.edge == FrameEdge::UnboundedFollowing) return "UNBOUNDED FOLLOWING";
    if (at.edge == FrameEdge::CurrentRow) return "CURRENT ROW";
    const Expr* distance = at.offset;
    if (frame.unit == FrameUnit::Range) {
      const bool moves_key =
          distance->function == &builtin::kAdd || distance->function == &builtin::kSubtract;
      const DataType key = exprs_.info(order[0].column).type;
      // Spark and DataFusion round the distance to the type of the key, and
      // DuckDB lets a time wrap around at midnight.
      const bool is_exact = dialect_ == Postgres || (dialect_ == DuckDb && key != kTime) ||
                            (key.is_integer() && distance->type.is_integer());
      if (!moves_key || !is_exact) refuse("this offset of a RANGE frame");
      distance = distance->args[distance->args[1]->is_constant() ? 1 : 0];
    }
    // DuckDB would add a narrow distance to the key in the key's type, and overflow.
    const bool widens = dialect_ == DuckDb && frame.unit == FrameUnit::Range;
    return (widens ? value(distance) : comparand(distance)) +
           (at.edge == FrameEdge::Preceding ? " PRECEDING" : " FOLLOWING");
  };
  constexpr std::array kUnits{"ROWS", "RANGE", "GROUPS"};
  return absl::StrCat(kUnits[static_cast<size_t>(frame.unit)], " BETWEEN ", bound(frame.start),
                      " AND ", bound(frame.end));
}

}  // namespace sextant::sql_out
