#include "optimizer/wire/scalar_writer.h"

#include <absl/container/inlined_vector.h>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include "optimizer/wire/value_message.h"

namespace sextant {

static_assert(wire_enum<v1::Expression::Kind>(ExprKind::Coalesce) == v1::Expression::KIND_COALESCE);

// About what a column or an expression takes in the serialized plan.
constexpr size_t kMessageBytes = 32;

ScalarWriter::ScalarWriter(const ExprFactory& exprs, v1::PlanResponse& plan)
    : exprs_(exprs), plan_(plan), column_positions_(exprs.column_count(), kNoColumn) {}

uint32_t ScalarWriter::column(ColumnId column) {
  uint32_t& position = column_positions_.at(column);
  if (position == kNoColumn) {
    exprs_.charge_mention(kMessageBytes + exprs_.info(column).name.size());
    position = plan_.columns_size();
    v1::Column& message = *plan_.add_columns();
    message.set_name(exprs_.info(column).name);
    write_type(exprs_.info(column).type, *message.mutable_type());
    if (const EngineType* type = exprs_.info(column).engine_type)
      message.set_engine_type(type->name);
  }
  return position;
}

std::string ScalarWriter::native_sql(const NativeCall& call) const {
  const auto escaped = [](std::string_view text) {
    return absl::StrReplaceAll(text, {{"{", "{{"}, {"}", "}}"}});
  };
  std::string text;
  for (size_t i = 0; i < call.holes.size(); ++i)
    absl::StrAppend(&text, escaped(call.holes[i].before), "{", i, "}");
  text += escaped(call.tail);
  exprs_.charge_mention(text.size());
  return text;
}

// A native call that has an equivalent among Sextant's own functions is written as that equivalent.
uint32_t ScalarWriter::expr(const Expr* expr) {
  expr = expr->approximation();
  if (const auto known = expr_positions_.find(expr); known != expr_positions_.end()) {
    return known->second;
  }
  absl::InlinedVector<uint32_t, 4> arguments;
  for (const Expr* argument : expr->args) arguments.push_back(this->expr(argument));

  exprs_.charge_mention(kMessageBytes);
  const uint32_t position = plan_.expressions_size();
  v1::Expression& message = *plan_.add_expressions();
  message.set_kind(wire_enum<v1::Expression::Kind>(expr->kind));
  write_type(expr->type, *message.mutable_type());
  message.mutable_arguments()->Add(arguments.begin(), arguments.end());
  switch (expr->kind) {
    case ExprKind::Column: message.set_column(column(expr->column)); break;
    case ExprKind::Literal: write_value(exprs_.mention(expr), *message.mutable_literal()); break;
    case ExprKind::Parameter: message.set_parameter(expr->parameter); break;
    case ExprKind::Call: message.set_function(expr->function->name); break;
    case ExprKind::Compare: message.set_function(spelling(expr->comparison)); break;
    default: break;
  }
  if (expr->native() != nullptr) message.set_native_sql(native_sql(*expr->native()));
  expr_positions_.emplace(expr, position);
  return position;
}

void ScalarWriter::write(const ColumnSet& columns, Positions* out) {
  exprs_.charge_mention(2 * columns.size());
  out->Reserve(static_cast<int>(columns.size()));
  for (const ColumnId id : columns) out->Add(column(id));
}

void ScalarWriter::write(ColumnList columns, Positions* out) {
  for (const ColumnId id : columns) out->Add(column(id));
}

void ScalarWriter::write(ExprList exprs, Positions* out) {
  for (const Expr* item : exprs) out->Add(expr(item));
}

void ScalarWriter::write(SortKey key, v1::SortKey* out) {
  out->set_column(column(key.column));
  out->set_direction(wire_enum<v1::Direction>(key.direction));
  out->set_nulls_first(key.nulls_first);
}

void ScalarWriter::write(Order order, google::protobuf::RepeatedPtrField<v1::SortKey>* out) {
  for (const SortKey key : order) write(key, out->Add());
}

}  // namespace sextant
