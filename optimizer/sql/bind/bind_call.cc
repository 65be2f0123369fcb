#include <algorithm>

#include "optimizer/catalog/near_miss.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/sql/bind/binder.h"

namespace sextant::sql {
namespace {

constexpr size_t kMaxGroupingArguments = 31;

// An aggregate belongs to the innermost query whose columns it reads.
Block& aggregating_block(Block& block, const ColumnSet& read) {
  for (Block* level = &block; level != nullptr; level = level->outer) {
    if (level->draft.owns_any(read)) return *level;
  }
  return block;
}

bool same_aggregate(const AggregateDraft& a, const AggregateDraft& b) {
  return a.call.function == b.call.function && std::ranges::equal(a.call.args, b.call.args) &&
         a.call.distinct == b.call.distinct && a.call.filter == b.call.filter && a.order == b.order;
}

// Returns the type of the first argument of the aggregate or window call that computes `result`.
DataType argument_type(ColumnId result, const Block& block) {
  for (const AggregateDraft& draft : block.aggregates) {
    if (draft.call.column == result) return draft.call.args[0]->type;
  }
  for (const WindowDraft& draft : block.windows) {
    if (draft.call.column == result) return draft.call.args[0]->type;
  }
  return block.outer != nullptr ? argument_type(result, *block.outer) : DataType{};
}

}  // namespace

// Functions of PostgreSQL that queries often call, and that are not built in.
constexpr auto kMissingFunctions = std::to_array<std::string_view>(
    {"array_agg",       "array_length",  "array_to_string",  "bit_and",       "bit_or",
     "clock_timestamp", "decode",        "encode",           "format",        "json_agg",
     "justify_days",    "justify_hours", "justify_interval", "make_interval", "make_timestamptz",
     "num_nonnulls",    "num_nulls",     "quote_ident",      "quote_literal", "regexp_match",
     "regexp_matches",  "regr_count",    "string_to_array",  "to_json",       "to_number",
     "unnest"});

void fail_unknown_function(std::string_view name) {
  if (name == "generate_series") {
    throw Error(ErrorCode::Unimplemented, "generate_series is supported only in FROM");
  }
  if (std::ranges::contains(kMissingFunctions, name)) {
    throw Error(ErrorCode::Unimplemented, absl::StrCat("the function ", name, " is not supported"));
  }
  NearMiss near_miss(name);
  for (const std::string_view known : function_names()) near_miss.consider(known);
  for (const std::string_view known : {"coalesce", "nullif", "grouping"}) near_miss.consider(known);
  throw Error(ErrorCode::NotFound,
              absl::StrCat("there is no function \"", name, "\"", near_miss.hint()));
}

void Binder::check_meaning(std::string_view name) const {
  if (reader_.meaning_of(name) != Meaning::Unknown) return;
  throw Error(ErrorCode::Unimplemented,
              absl::StrCat(name, " is not supported in the dialect ", name_of(source_.dialect)));
}

const Expr* Binder::bind_node(const ast::Call& node, Offset at, Block& block) {
  if (!node.refusal.empty()) source_.unsupported(at, node.refusal);
  const AggregateFunction* aggregating = find_aggregate_function(node.name);
  if (node.over != nullptr || aggregating != nullptr) {
    if (aggregating != nullptr) check_meaning(node.name);
    const Expr* result =
        node.over != nullptr ? window_call(node, at, block) : aggregate(*aggregating, node, block);
    if (aggregating == nullptr || node.args.empty() || !result->is_column()) return result;
    const DataType argument = argument_type(result->column, block);
    reader_.check_aggregate(node.name, argument);
    const bool is_mean = node.over == nullptr && aggregating->trait == AggregateTrait::Average &&
                         result->type.id == TypeId::Decimal;
    return is_mean ? exprs_.cast(result, reader_.average_type(result->type, argument)) : result;
  }
  if (find_window_function(node.name) != nullptr) reject(node.name, " needs an OVER clause");

  const Expr* result =
      node.name == "grouping" ? grouping_call(node, at, block) : special_form(node, block);
  const ScalarFunction* function = find_scalar_function(node.name);
  if (result == nullptr && function == nullptr) {
    const DeclaredFunction* declared = state_.context.catalog.function(node.name);
    if (declared == nullptr) fail_unknown_function(node.name);
    if (state_.context.notes) state_.context.notes->functions.insert(declared);
    result = coercion_.call(*declared, bind_all(node.args, block), builder_.arena());
    if (result->is_volatile()) builder_.facts().note_side_effects();
  }
  if (result == nullptr) check_meaning(node.name);
  if (node.star || node.distinct || node.filter != nullptr || !node.order.empty()) {
    reject(node.name, " is not an aggregate, so it takes no *, DISTINCT, ORDER BY or FILTER");
  }
  return result != nullptr ? result : coercion_.call(*function, bind_all(node.args, block));
}

// Binds a form that is written as a call but is not a plain function, such as COALESCE or NULLIF,
// or that the dialect redefines. Returns nullptr for any other name.
const Expr* Binder::special_form(const ast::Call& call, Block& block) {
  const auto args = [&](size_t count) {
    if (call.args.size() != count)
      reject(call.name, " takes ", count, " arguments, not ", call.args.size());
    return bind_all(call.args, block);
  };
  if (is_redefined(call.name)) {
    return reader_.call(kit(block), call.name, bind_all(call.args, block));
  }
  if (call.name == "coalesce")
    return coercion_.coalesce(args(std::max<size_t>(call.args.size(), 1)));
  if (call.name == "ifnull" || call.name == "nvl") return coercion_.coalesce(args(2));
  if (call.name == "if") return coercion_.case_when(args(3));
  if (call.name == "date") return coercion_.cast(args(1).front(), kDate);
  if (call.name == "age" && call.args.size() == 1) {
    const Expr* today = coercion_.call(*find_scalar_function("current_date"), {});
    return coercion_.call(*find_scalar_function("age"), std::array{today, args(1).front()});
  }
  if (call.name == "substring" && call.args.size() == 2) {
    const ExprVector parts = args(2);
    const bool by_pattern = parts[1]->type == kString;
    return coercion_.call(*find_scalar_function(by_pattern ? "regexp_capture" : "substring"),
                          parts);
  }
  if (call.name == "extract") {
    const ExprVector parts = args(2);
    return coercion_.call(extract_function(parts[0]->value->as_string()), parts);
  }
  if (call.name != "nullif") return nullptr;
  const ExprVector pair = args(2);
  return coercion_.null_if(block.draft.once(pair[0]), pair[1]);
}

std::vector<SortExpr> Binder::sort_exprs(ast::SortItems items, Block& block) {
  std::vector<SortExpr> order;
  for (const ast::SortItem& item : items) {
    order.push_back({coercion_.settle(bind(*item.expr, block)), item.direction, item.nulls_first});
  }
  return order;
}

AggregateDraft Binder::aggregate_draft(const AggregateFunction& function, const ast::Call& call,
                                       Block& block) {
  if (call.star != (call.args.empty() && function.trait == AggregateTrait::Count)) {
    reject(call.star ? "only count takes *" : "count needs an argument, or *");
  }
  const ExprVector args = coercion_.arguments(function.resolve, bind_all(call.args, block));
  AggregateDraft draft{builder_.aggregate_call(function, args), sort_exprs(call.order, block)};
  if (!function.depends_on_order) draft.order.clear();
  draft.call.distinct = call.distinct;
  if (call.filter != nullptr)
    draft.call.filter = coercion_.condition(bind(*call.filter, block), "FILTER");
  if (!call.distinct) return draft;

  for (const Expr* arg : args) require_comparable(exprs_, arg);
  // PostgreSQL finds the distinct values by sorting, and queries rely on that order.
  if (function.depends_on_order && draft.order.empty()) draft.order = {{args.front()}};
  for (const SortExpr& key : draft.order) {
    if (std::ranges::contains(args, key.expr)) continue;
    reject("with DISTINCT, an aggregate can be ordered only by its arguments");
  }
  return draft;
}

const Expr* Binder::aggregate(const AggregateFunction& function, const ast::Call& call,
                              Block& block) {
  const bool was_in_aggregate = std::exchange(block.in_aggregate, true);
  AggregateDraft draft = aggregate_draft(function, call, block);
  block.in_aggregate = was_in_aggregate;
  const bool takes_input_order = function.depends_on_order && draft.order.empty() && !call.distinct;
  return add_aggregate(std::move(draft), takes_input_order, block);
}

const Expr* Binder::add_aggregate(AggregateDraft draft, bool takes_input_order, Block& block) {
  ColumnSet read = columns_read(draft.call);
  for (const SortExpr& key : draft.order) read |= key.expr->columns;
  Block& owner = aggregating_block(block, block.draft.origins_of(read));
  if (!owner.clause.aggregates) reject("an aggregate is not allowed in ", owner.clause.name);
  // The aggregate belongs to an enclosing query, so a subquery among its arguments must run for
  // each row of that query.
  if (&owner != &block) {
    block.draft.hand_over(read, owner.draft);
    // Engines differ on which query such an aggregate belongs to.
    state_.context.keep_original("an aggregate reads only columns of an enclosing query");
  }
  read = owner.draft.sources_of(std::move(read));
  if (read.intersects(owner.aggregate_columns) || read.intersects(owner.window_columns)) {
    reject("an aggregate cannot hold another, or a window function");
  }
  if (takes_input_order && !owner.input_order.empty()) {
    if (is_native()) state_.context.keep_original("an aggregate reads a sorted subquery");
    draft.order = owner.input_sort(exprs_);
  }

  const auto same = std::ranges::find_if(
      owner.aggregates, [&](const AggregateDraft& other) { return same_aggregate(draft, other); });
  if (same != owner.aggregates.end()) return exprs_.column(same->call.column);
  check_list_length(owner.aggregates.size() + 1, "aggregates");
  owner.aggregate_columns.insert(draft.call.column);
  owner.aggregates.push_back(std::move(draft));
  return exprs_.column(owner.aggregates.back().call.column);
}

const Expr* Binder::grouping_call(const ast::Call& call, Offset at, Block& block) {
  if (call.args.empty() || call.args.size() > kMaxGroupingArguments) {
    reject("GROUPING takes 1 to ", kMaxGroupingArguments, " arguments");
  }
  const ExprVector args = bind_all(call.args, block);
  Block& owner = aggregating_block(block, columns_of(args));
  if (!owner.clause.aggregates) reject("GROUPING is not allowed in ", owner.clause.name);
  const auto same = std::ranges::find(owner.grouping_calls, args, &GroupingCall::args);
  if (same != owner.grouping_calls.end()) return exprs_.column(same->column);
  check_list_length(owner.grouping_calls.size() + 1, "GROUPING calls");
  const ColumnId column = exprs_.add_column({.name = "grouping", .type = kInt32});
  owner.aggregate_columns.insert(column);
  owner.grouping_calls.push_back({column, args, at});
  return exprs_.column(column);
}

}  // namespace sextant::sql
