#include <absl/strings/ascii.h>

#include <algorithm>
#include <numeric>

#include "optimizer/functions/cast.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/sql/parse/parser.h"
#include "optimizer/sql/statements/statement_binder.h"

namespace sextant::sql {
namespace {

std::shared_ptr<const Table> with_row_position(const Table& table) {
  auto copy = std::make_shared<Table>(table);
  copy->columns.push_back(
      {.name = "row_position", .type = kInt64, .not_null = true, .row_position = true});
  return copy;
}

// Returns the rows of a plain INSERT ... VALUES, or nullptr. Each of their cells is converted
// separately, and may be DEFAULT.
const ast::Values* bare_values(const ast::Query& query) {
  return query.with.empty() && !query.has_tail() ? std::get_if<ast::Values>(&query.body) : nullptr;
}

// The fewest decimal places that a quotient is guaranteed to have.
constexpr int kQuotientPlaces = 10;

bool has_quotient(const Expr* expr, const ColumnSet& quotients) {
  if (expr->is_column()) return quotients.contains(expr->column);
  if (expr->function == &builtin::kDivide && !expr->type.is_integer()) return true;
  return std::ranges::any_of(expr->args,
                             [&](const Expr* arg) { return has_quotient(arg, quotients); });
}

// The columns that are computed from a division or an average, and so are rounded already.
ColumnSet quotient_columns(PlanBuilder& builder, const LogicalNode* plan) {
  ColumnSet quotients;
  const auto note_call = [&](const auto& call, const AggregateFunction* function) {
    const auto is_quotient = [&](const Expr* arg) { return has_quotient(arg, quotients); };
    if ((function != nullptr && function->trait == AggregateTrait::Average) ||
        std::ranges::any_of(call.args, is_quotient)) {
      quotients.insert(call.column);
    }
  };
  map_bottom_up(builder, plan, [&](const LogicalNode* node) {
    if (const auto* project = node->as<Project>()) {
      for (const auto& [column, expr] : project->computed) {
        if (has_quotient(expr, quotients)) quotients.insert(column);
      }
    } else if (const auto* aggregate = node->as<Aggregate>()) {
      for (const AggregateCall& call : aggregate->calls) note_call(call, call.function);
    } else if (const auto* window = node->as<Window>()) {
      for (const WindowCall& call : window->calls) note_call(call, call.aggregate);
    }
    return node;
  });
  return quotients;
}

// Whether the text is a code such as 02134 or +4930, which would not survive being stored as a
// number.
bool is_code(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  return number.starts_with('+') ||
         (number.size() > 1 && number[0] == '0' && absl::ascii_isdigit(number[1]));
}

// Converts values to a column's type. A type that the user declared may round them. If the type was
// inferred, a value that would change is an error, except for a quotient that keeps enough places.
class StoredValue {
 public:
  StoredValue(ExprFactory& exprs, Coercion& coercion, const Column& column)
      : exprs_(exprs), coercion_(coercion), column_(column) {}

  const Expr* of(const Expr* value, std::string_view target, const ColumnSet& quotients = {}) {
    const DataType type = column_.type;
    const Expr* stored = coercion_.assign(value, type, target);
    if (!column_.inferred || value->is_null() || is_lossless_cast(value->type, type)) return stored;
    if (value->type == kString && value->is_literal()) return of_text(value, stored);
    if (!type.is_numeric() && type != kDate) return stored;
    const bool holds_quotients = type == kFloat64 || type.scale >= kQuotientPlaces;
    return holds_quotients && has_quotient(value, quotients) ? stored : exactly(value);
  }

 private:
  const Expr* exactly(const Expr* value) {
    if (is_lossless_cast(value->type, column_.type)) return coercion_.cast(value, column_.type);
    const Expr* name = exprs_.literal(Value::string(column_.name));
    const Expr* call = exprs_.call(kExactCast, {value, exprs_.null(column_.type), name});
    const std::optional<Value> result = value->is_literal() ? try_evaluate(call) : std::nullopt;
    return result ? exprs_.literal(*result) : call;
  }

  const Expr* of_text(const Expr* literal, const Expr* stored) {
    const DataType type = column_.type;
    const std::string_view text = absl::StripAsciiWhitespace(literal->value->as_string());
    bool changes = false;
    if (type.is_numeric()) {
      changes = is_code(text);
      // NaN and Infinity have no digits to lose.
      if (!changes && std::ranges::any_of(text, absl::ascii_isdigit))
        return exactly(exprs_.literal(number_value(text)));
    } else if (type.is_point_in_time()) {
      changes = coercion_.cast(stored, kTimestampTz) != coercion_.cast(literal, kTimestampTz);
    } else if (type == kTime) {
      changes = text.find_first_of("+-") != std::string_view::npos;  // a date or an offset
    }
    if (changes) fail_inexact(column_.name, type, text);
    return stored;
  }

  ExprFactory& exprs_;
  Coercion& coercion_;
  const Column& column_;
};

}  // namespace

Statement StatementBinder::operator()(const ast::Insert& insert) {
  Insert bound{owned_table(insert.table)};
  const Table& table = *bound.table;
  std::vector<Ordinal> targets = ordinals(table, insert.columns);
  if (targets.empty()) {
    targets.resize(table.columns.size());
    std::ranges::iota(targets, 0);
  }
  Rows rows = insert.rows != nullptr ? inserted_rows(insert, table, targets)
                                     : Rows{context_.builder.single_row()};

  std::vector<Output> outputs(table.columns.size());
  for (size_t i = 0; i < rows.outputs.size(); ++i) outputs[targets[i]] = rows.outputs[i];
  for (Ordinal i = 0; i < outputs.size(); ++i) {
    const Column& column = table.columns[i];
    outputs[i] = {column.name,
                  outputs[i].expr != nullptr ? outputs[i].expr : default_value(column)};
    if (column.identity) bound.generated.push_back(i);
  }
  rows.outputs = std::move(outputs);
  bound.rows = finish(std::move(rows));
  return bound;
}

Rows StatementBinder::inserted_rows(const ast::Insert& insert, const Table& table,
                                    std::span<const Ordinal> targets) {
  const ast::Query& query = *insert.rows;
  const auto check_width = [&](size_t width) {
    if (width > targets.size() || width < insert.columns.size()) {
      source_.fail(query.at,
                   absl::StrCat("INSERT has ", width, " values for ", targets.size(), " columns"));
    }
  };
  if (const ast::Values* values = bare_values(query)) {
    check_width(values->rows.front().cells.size());
    return binder_.values(*values, nullptr, [&](const ast::Expr& cell, size_t i, Block& block) {
      const Column& column = table.columns[targets[i]];
      if (cell.as<ast::Default>() != nullptr) return default_value(column);
      return stored_value(binder_.bind(cell, block), column, cell.at);
    });
  }
  Rows rows = binder_.query(query);
  check_width(rows.outputs.size());
  const ColumnSet quotients = quotient_columns(context_.builder, rows.plan);
  for (size_t i = 0; i < rows.outputs.size(); ++i) {
    const Expr*& value = rows.outputs[i].expr;
    value = stored_value(value, table.columns[targets[i]], query.at, quotients);
  }
  return rows;
}

Statement StatementBinder::operator()(const ast::Modify& modify) {
  const std::shared_ptr<const Table> table = owned_table(modify.table);
  Binder::From from = binder_.scan(with_row_position(*table), modify.alias);
  const TableRef target = from.scope.ranges.front().source;
  const ColumnId position = target.column(table->columns.size());
  Block block =
      binder_.open_block(binder_.from_list(std::move(from), modify.from, nullptr), nullptr, {});
  binder_.where(modify.where, block);

  Rows rows{.outputs = {{"row_position", context_.builder.exprs().column(position)}}};
  if (modify.sets.empty()) {
    if (!modify.from.empty()) block.draft.distinct({position});
    rows.plan = block.draft.plan();
    return Delete{table, finish(std::move(rows))};
  }
  // A row with several matches in FROM is updated once, from an arbitrary one of them.
  if (!modify.from.empty()) block.draft.first_of_each({position}, {});
  const std::vector<const Expr*> values = new_values(modify, target, block);
  block.draft.supply(columns_of(values));
  rows.plan = block.draft.plan();
  for (Ordinal i = 0; i < values.size(); ++i)
    rows.outputs.push_back({table->columns[i].name, values[i]});
  return Update{table, finish(std::move(rows))};
}

std::vector<const Expr*> StatementBinder::new_values(const ast::Modify& modify,
                                                     const TableRef& target, Block& block) {
  block.clause = {"UPDATE"};
  const Table& table = *target.table;
  std::vector<const Expr*> values(table.columns.size() - 1);
  for (const auto& [columns, value] : modify.sets) {
    const bool is_default = value->as<ast::Default>() != nullptr;
    const ExprVector fields = is_default ? ExprVector(1) : binder_.bind_row(*value, block);
    if (fields.size() != columns.size()) {
      source_.fail(value->at, absl::StrCat("SET has ", fields.size(), " values for ",
                                           columns.size(), " columns"));
    }
    if (!is_default) block.draft.supply(columns_of(fields));
    const ColumnSet quotients = quotient_columns(context_.builder, block.draft.plan());
    for (size_t i = 0; i < fields.size(); ++i) {
      const Ordinal place = ordinal(table, columns[i]);
      const Column& column = table.columns[place];
      if (column.row_position || values[place] != nullptr) {
        source_.fail(columns[i].at,
                     absl::StrCat("column \"", column.name, "\" cannot be set again"));
      }
      if (is_default && column.identity)
        source_.unsupported(value->at, "setting an identity column to DEFAULT");
      values[place] = is_default ? default_value(column)
                                 : stored_value(fields[i], column, value->at, quotients);
    }
  }
  for (Ordinal i = 0; i < values.size(); ++i) {
    if (values[i] == nullptr) values[i] = context_.builder.exprs().column(target.column(i));
  }
  return values;
}

const Expr* StatementBinder::stored_value(const Expr* value, const Column& column, Offset at,
                                          const ColumnSet& quotients) {
  if (value->type == column.type) return value;
  return source_.locating(at, [&] {
    return StoredValue(context_.builder.exprs(), state_.coercion, column)
        .of(value, absl::StrCat("a value for column \"", column.name, "\""), quotients);
  });
}

const Expr* StatementBinder::default_value(const Column& column) {
  if (column.identity || column.default_sql.empty())
    return context_.builder.exprs().null(column.type);
  try {
    const Source source = Source::stored(column.default_sql);
    return typed_default(source, *Parser(source, context_.builder.arena()).whole_expression(),
                         column);
  } catch (const Error& error) {
    throw Error(error.code(),
                absl::StrCat("in the default of column \"", column.name, "\": ", error.what()));
  }
}

const Expr* StatementBinder::typed_default(const Source& source, const ast::Expr& expr,
                                           const Column& column) {
  Binder binder(state_, source, {}, Binder::Text::Stored);
  Block block = binder.open_block({}, nullptr, {"DEFAULT"});
  const Expr* value = binder.bind(expr, block);
  if (block.draft.has_deferred()) source.fail(expr.at, "a default cannot hold a subquery");
  return source.locating(expr.at, [&] {
    return StoredValue(context_.builder.exprs(), state_.coercion, column).of(value, "the default");
  });
}

}  // namespace sextant::sql
