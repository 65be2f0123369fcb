// Functions that give rows, in FROM or in the select list.

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include "optimizer/catalog/column_type.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/sql/bind/binder.h"

namespace sextant::sql {
namespace {

bool counts(const ast::Call& call) {
  return call.name == "generate_series" || call.name == "range";
}

// Estimates the rows of generate_series or range, if all the arguments are numeric literals.
std::optional<double> counted_rows(const ast::Call& call) {
  if (!counts(call) || call.args.empty() || call.args.size() > 3) return {};
  std::vector<double> numbers;
  for (const ast::Expr* arg : call.args) {
    const auto* constant = arg->as<ast::Constant>();
    if (constant == nullptr || constant->kind != ast::Constant::Kind::Number) return {};
    const std::optional<double> number =
        speculate([&] { return std::optional(number_value(constant->text).to_double()); });
    if (!number) return {};
    numbers.push_back(*number);
  }
  if (numbers.size() == 1) numbers.insert(numbers.begin(), 0);
  const double step = numbers.size() == 3 && numbers[2] != 0 ? numbers[2] : 1;
  constexpr double kMostRows = 1e18;
  const double steps = (numbers[1] - numbers[0]) / step;
  const bool includes_end = call.name != "range";
  return std::clamp(includes_end ? std::floor(steps) + 1 : std::ceil(steps), 1.0, kMostRows);
}

// Whether a list's elements are surely not row values, whose fields an engine would expand into
// columns.
bool has_simple_elements(const Expr* list) {
  const NativeCall* native = list->native();
  if (list->engine_type == nullptr || list->engine_type->name.empty()) {
    // A list that is built from simple values has simple elements, as with ARRAY[1, 2] or
    // string_to_array(text, ',').
    const auto is_simple = [](const Expr* arg) { return arg->type != kOpaque; };
    return native != nullptr && std::ranges::all_of(list->args, is_simple);
  }
  constexpr std::array kSimple{"bigint",   "bool",  "char",      "date",    "decimal",
                               "double",   "float", "int",       "numeric", "real",
                               "smallint", "text",  "timestamp", "uuid",    "varchar"};
  const std::string name = absl::AsciiStrToLower(list->engine_type->name);
  return std::ranges::any_of(kSimple, [&](const char* word) { return name.starts_with(word); });
}

}  // namespace

Binder::From Binder::series(const ast::TableFunction& function, const ast::FromItem& item,
                            Block* lateral) {
  const ast::Call& call = *function.call->as<ast::Call>();
  if (!matches(call.function, "generate_series") || function.place != CallPlace::From)
    source_.unsupported(item.at, absl::StrCat("the table function ", call.function.text));
  if (!call.refusal.empty()) source_.unsupported(item.at, call.refusal);
  if (function.with_ordinality) source_.unsupported(item.at, "WITH ORDINALITY");
  if (call.args.size() != 2 && call.args.size() != 3) {
    reject("generate_series takes a start, a stop and perhaps a step");
  }
  Block block = open_block({}, lateral, {"FROM"});
  ExprVector args = bind_all(call.args, block);
  const bool in_time = args[0]->type.is_point_in_time() || args[1]->type.is_point_in_time();
  if (in_time) {
    if (args.size() == 2) reject("generate_series over time needs an interval as its step");
    coercion_.unify(std::span(args).first(2), "generate_series");
    const DataType type = args[0]->type == kDate ? kTimestampTz : args[0]->type;
    args = {coercion_.cast(args[0], type), coercion_.cast(args[1], type),
            coercion_.assign(args[2], kInterval, "the step")};
  } else {
    if (args.size() == 2) args.push_back(exprs_.literal(Value::integer(kInt32, 1)));
    coercion_.unify(args, "generate_series");
    const DataType type = args[0]->type;
    if (!type.is_numeric() || type.is_float())
      reject("generate_series cannot count in ", type.name());
  }
  for (const Expr*& arg : args) arg = block.draft.once(arg);

  const std::string_view name = item.alias.empty() ? call.function.text : item.alias.text;
  const ColumnId column = builder_.assign(args[0], name).column;
  const LogicalNode* plan = builder_.make(Series{column, args[0], args[1], args[2]});
  if (block.draft.has_deferred()) {
    block.draft.supply(columns_of(args));
    plan = builder_.join(JoinKind::Inner, block.draft.plan(), plan);
  }
  return as_range({plan, {{name, exprs_.column(column)}}}, name);
}

// Returns the function's columns, named as they are before the item's column aliases apply.
std::vector<Column> Binder::function_columns(const ast::Call& call, const CallFacts& facts,
                                             const ast::FromItem& item) const {
  std::vector<Column> columns = facts.results;
  if (!item.column_types.empty()) {
    columns.clear();
    for (const ast::TypeName* type : item.column_types)
      columns.push_back(
          {.type = type->type, .padded = type->padded, .engine_type = std::string(type->text)});
    return columns;
  }
  const bool is_value = columns.size() == 1 && columns.front().name.empty();
  if (is_value) {
    const bool takes_alias = syntax_.function_alias_is_value && !item.alias.empty();
    const bool zips = call.name == "unnest" && call.args.size() > 1;
    columns.front().name = takes_alias && !zips ? item.alias.text : call.function.text;
    if (zips) columns.resize(call.args.size(), columns.front());
  }
  return columns;
}

const Expr* Binder::call_for_rows(const ast::Expr& expr, const CallFacts& facts,
                                  std::string_view suffix, Block& block) {
  Transcript transcript(source_, expr);
  const ExprVector args = bind_holes(transcript, block);
  NativeText& text = transcript.text();
  text.append(suffix);
  return state_.natives.call(text,
                             {.name = expr.as<ast::Call>()->function.text,
                              .engine_type = state_.natives.unnamed_type(text, args, kOpaque),
                              .volatility = facts.volatility},
                             args);
}

ColumnId Binder::function_column(const Column& column, const Expr* call) {
  const bool is_typed = column.type != kOpaque || !column.engine_type.empty();
  // As far as Sextant knows, each column of each call may have a different type.
  const std::string key = absl::StrCat("column ", exprs_.column_count(), " of ", call->id);
  return exprs_.add_column({.name = builder_.arena().copy_text(column.name),
                            .type = column.type,
                            .engine_type = is_typed ? exprs_.engine_type(engine_type_of(column))
                                                    : exprs_.engine_type({}, key)});
}

Binder::From Binder::table_function(const ast::TableFunction& function, const ast::FromItem& item,
                                    Block* lateral) {
  const ast::Call& call = *function.call->as<ast::Call>();
  const CallFacts facts = facts_of(call, function.place);
  Block block = open_block({}, lateral, {"FROM"});
  const Expr* bound = call_for_rows(*function.call, facts,
                                    function.with_ordinality ? " WITH ORDINALITY" : "", block);

  std::vector<Column> columns = function_columns(call, facts, item);
  // The aliases may show that there are more columns than the catalog says. For example, a function
  // may give one column for a list, but a key and a value for a map.
  const bool are_all_named =
      item.column_aliases.size() > columns.size() + (function.with_ordinality ? 1 : 0);
  if (are_all_named)
    columns.assign(item.column_aliases.size() - (function.with_ordinality ? 1 : 0),
                   {.type = kOpaque});
  if (columns.empty()) {
    source_.unsupported(item.at, absl::StrCat("the table function ", call.function.text,
                                              ", whose columns are not known,"));
  }
  const auto is_unknown = [](const Column& each) {
    return each.type == kOpaque && each.engine_type.empty();
  };
  const bool may_hide_columns =
      function.place == CallPlace::From && !counts(call) &&
      (facts.results.empty() ||
       (facts.results.size() == 1 && is_unknown(facts.results.front()) &&
        (call.name != "unnest" || !std::ranges::all_of(bound->args, has_simple_elements)))) &&
      item.column_types.empty();
  if (function.with_ordinality) columns.push_back({.name = "ordinality", .type = kInt64});

  Rows rows;
  std::vector<ColumnId> ids;
  for (const Column& column : columns) {
    ids.push_back(function_column(column, bound));
    rows.outputs.push_back({exprs_.info(ids.back()).name, exprs_.column(ids.back())});
  }
  std::vector<std::string_view> types;
  Arena& arena = builder_.arena();
  for (const ast::TypeName* type : item.column_types)
    types.push_back(arena.copy_text(Transcript::verbatim(source_, type->tokens)));
  // The function finds the fields of its rows by the names that the query declares.
  if (!types.empty()) leave_to_engine(item.at, "a function with a list of column types");
  rows.plan = builder_.make(TableFunction{arena.list({bound}), arena.copy(ids), function.place,
                                          arena.copy(types), counted_rows(call)});
  if (block.draft.has_deferred()) {
    block.draft.supply(bound->columns);
    rows.plan = builder_.join(JoinKind::Inner, block.draft.plan(), rows.plan);
  }
  From from = as_range(std::move(rows), call.function.text);
  from.scope.ranges.front().is_function = true;
  from.scope.ranges.front().may_hide_columns = may_hide_columns;
  return from;
}

const Expr* Binder::set_call(const ast::Expr& expr, const CallFacts& facts, Block& block) {
  const ast::Call& call = *expr.as<ast::Call>();
  if (!block.clause.windows || block.in_aggregate)
    source_.unsupported(expr.at, absl::StrCat("a set-returning call in ", block.clause.name));
  const Expr* bound = call_for_rows(expr, facts, {}, block);
  if (block.draft.sources_of(bound->columns).intersects(block.set_columns))
    source_.unsupported(expr.at, "a set-returning call within another");
  // PostgreSQL returns a call's several columns as one row
  // value. Other engines would add several columns to the select list.
  if (!syntax_.has_row_values) {
    if (facts.results.size() > 1 || !call.refusal.empty())
      source_.unsupported(expr.at, "a call that gives several columns, in the select list,");
    const auto is_no_list = [](const Expr* arg) {
      const std::string name =
          arg->engine_type != nullptr ? absl::AsciiStrToLower(arg->engine_type->name) : "";
      return !name.empty() && !name.ends_with("]") && !name.starts_with("array") &&
             !name.contains("list");
    };
    if (std::ranges::any_of(bound->args, is_no_list))
      leave_to_engine(expr.at, "a struct or a map that is made into columns");
  }
  const auto same = std::ranges::find(block.set_calls, bound, &SetCall::call);
  if (same != block.set_calls.end()) return exprs_.column(same->column);
  check_list_length(block.set_calls.size() + 1, "set-returning calls");
  Column result = facts.results.size() == 1 ? facts.results.front() : Column{.type = kOpaque};
  result.name = call.function.text;
  const ColumnId column = function_column(result, bound);
  block.set_calls.push_back({column, bound, expr.at});
  block.set_columns.insert(column);
  return exprs_.column(column);
}

}  // namespace sextant::sql
