#include <absl/strings/ascii.h>

#include <algorithm>

#include <absl/strings/match.h>
#include "optimizer/functions/registry.h"
#include "optimizer/sql/bind/binder.h"
#include "optimizer/sql/parse/type_names.h"
#include "optimizer/types/decimal.h"

namespace sextant::sql {

const Expr* Binder::bind(const ast::Expr& expr, Block& block) {
  if (const auto found = stand_ins_.find(&expr); found != stand_ins_.end()) return found->second;
  const Descent descent(*this, expr.at);
  return source_.locating(
      expr.at, [&] { return is_native() ? bind_native(expr, block) : bind_parts(expr, block); });
}

const Expr* Binder::bind_parts(const ast::Expr& expr, Block& block) {
  return std::visit([&](const auto& node) { return bind_node(node, expr.at, block); }, expr.node);
}

ExprVector Binder::bind_all(ast::Exprs exprs, Block& block) {
  ExprVector bound;
  bound.reserve(exprs.size());
  for (const ast::Expr* expr : exprs) bound.push_back(bind(*expr, block));
  return bound;
}

ExprVector Binder::bind_row(const ast::Expr& expr, Block& block) {
  if (const auto* row = expr.as<ast::Row>()) {
    if (is_native() ? !engine_->forms().compares_rows_by_field : reader_.rules().rows_are_values) {
      leave_to_engine(
          expr.at, absl::StrCat("in the dialect ", name_of(source_.dialect), ", a row of values"));
    }
    return bind_all(row->fields, block);
  }
  const auto* inner = expr.as<ast::Subquery>();
  if (inner == nullptr || stand_ins_.contains(&expr)) return {bind(expr, block)};

  auto& seen = block.scalar_subqueries;
  if (block.clause.repeats_outputs && !block.in_aggregate) {
    const auto same =
        std::ranges::find_if(seen, [&](const auto& entry) { return entry.first == inner->text; });
    if (same != seen.end()) return {same->second};
  }
  auto [plan, fields] = subquery(*inner->query, block);
  block.draft.single(plan);
  if (fields.size() == 1 && !block.in_aggregate) seen.emplace_back(inner->text, fields.front());
  return std::move(fields);
}

ExprVector Binder::repeatable_row(const ast::Expr& expr, Block& block) {
  ExprVector fields = bind_row(expr, block);
  for (const Expr*& field : fields) field = block.draft.once(field);
  return fields;
}

std::pair<const LogicalNode*, ExprVector> Binder::subquery(const ast::Query& query, Block& block) {
  Rows rows = this->query(query, &block);
  ExprVector fields;
  for (const ColumnId column : state_.rows.materialize(rows))
    fields.push_back(exprs_.column(column));
  return {rows.plan, std::move(fields)};
}

const Expr* Binder::bind_node(const ast::Constant& node, Offset /*at*/, Block& /*block*/) {
  using Kind = ast::Constant::Kind;
  switch (node.kind) {
    case Kind::True:
    case Kind::False: return exprs_.boolean(node.kind == Kind::True);
    case Kind::Number:
      if ((reader_.rules().exponent_makes_float &&
           node.text.find_first_of("eE") != std::string_view::npos) ||
          (reader_.rules().fraction_makes_float && node.text.contains('.'))) {
        return exprs_.literal(Value::parse(kFloat64, node.text));
      }
      if (reader_.rules().length_makes_float &&
          std::ranges::count_if(node.text, absl::ascii_isdigit) > kMaxDecimalDigits) {
        return exprs_.literal(Value::parse(kFloat64, node.text));
      }
      return exprs_.literal(number_value(node.text));
    case Kind::String: return exprs_.literal(Value::string(std::string(node.text)));
    case Kind::Bytes: return exprs_.literal(Value::string(std::string(node.text), kBinary));
    case Kind::Null: break;
  }
  return exprs_.null({});
}

uint32_t Binder::parameter_number(const ast::Parameter& node) const {
  if (node.name.empty()) return node.number;
  const std::vector<std::string>& names = state_.context.settings.parameter_names;
  auto found = std::ranges::find(names, node.name);
  if (found == names.end()) {
    found = std::ranges::find_if(
        names, [&](const std::string& name) { return absl::EqualsIgnoreCase(name, node.name); });
  }
  if (found == names.end()) reject("parameter_names does not list \"", node.name, "\"");
  return found - names.begin() + 1;
}

const Expr* Binder::bind_node(const ast::Parameter& node, Offset /*at*/, Block& /*block*/) {
  if (text_ == Text::Stored) reject("a view or a default cannot hold a parameter");
  const uint32_t number = parameter_number(node);
  const std::span<const Value> values = state_.parameters;
  if (values.empty()) return coercion_.parameter(number);
  if (number > values.size())
    reject("$", number, " has no value: the request gives ", values.size());
  if (!state_.context.settings.keep_parameters) return exprs_.literal(values[number - 1]);
  if (!is_native()) return coercion_.parameter(number);
  return state_.native_coercion.bound_parameter(engine_->spelling().parameter(number),
                                                values[number - 1]);
}

const Expr* Binder::bind_node(const ast::Operator& node, Offset at, Block& block) {
  const ExprVector args = bind_all(node.args, block);
  if (node.name == "+" && args.size() == 1) {
    const DataType type = args[0]->type;
    if (!type.is_numeric() && type.id != TypeId::Null)
      reject("+ cannot be applied to (", type.name(), ")");
    return args[0];
  }
  if (is_redefined(node.name)) {
    return reader_.call(kit(block), node.name, args);
  }
  const ScalarFunction* function =
      find_scalar_function(node.name == "-" && args.size() == 1 ? "negate" : node.name);
  if (function == nullptr) source_.unsupported(at, absl::StrCat("the operator ", node.name));
  check_meaning(node.name);
  return coercion_.call(*function, args);
}

DataType Binder::known_type(const ast::TypeName& name) const {
  if (name.type != kOpaque) return name.type;
  const std::string hint = type_hint(name.text);
  if (hint.empty() || name.text.contains('['))
    source_.unsupported(name.at, absl::StrCat("the type ", name.text));
  source_.fail(name.at, absl::StrCat("there is no type \"", name.text, "\"", hint),
               ErrorCode::NotFound);
}

const Expr* Binder::bind_node(const ast::Cast& node, Offset /*at*/, Block& block) {
  const Expr* arg = bind(*node.arg, block);
  DataType type = known_type(*node.type);
  // A numeric without a precision keeps the digits that the value has.
  if (node.type->any_scale) {
    if (arg->is_literal() && arg->type == kString && !arg->is_null()) {
      arg = exprs_.literal(number_value(arg->value->as_string()));
    }
    if (arg->type.is_numeric() && !arg->type.is_float()) type = as_decimal(arg->type);
  }
  // A cast of char(n) to text drops the trailing blanks. Concatenation drops them too, so the cast
  // is bound as `x || ''`.
  if (type == kString && !node.type->padded && arg->is_column() &&
      exprs_.info(arg->column).padded) {
    arg = exprs_.call(*find_scalar_function("||"), {arg, exprs_.literal(Value::string(""))});
  }
  const Expr* cast = reader_.cast(kit(block), arg, type);
  if (node.type->second_digits) return rounded_time(cast, *node.type->second_digits, block);
  if (!node.type->length || !reader_.rules().casts_cut_text) return cast;
  const Expr* length = exprs_.literal(Value::integer(kInt32, *node.type->length));
  return exprs_.call(*find_scalar_function("left"), {cast, length});
}

// Rounds to `digits` decimal places of a second. As in PostgreSQL, a half is rounded away from the
// start of the year 2000.
const Expr* Binder::rounded_time(const Expr* time, uint32_t digits, Block& block) {
  constexpr uint32_t kStoredDigits = 6;
  if (digits >= kStoredDigits) return time;
  int64_t unit = 1;
  for (uint32_t i = digits; i < kStoredDigits; ++i) unit *= 10;
  const ExprKit make = kit(block);
  const auto micros = [&](int64_t count) {
    return exprs_.literal(Value::interval({.micros = count}));
  };
  const DataType type = time->type;
  const Expr* origin =
      exprs_.literal(Value::parse(type == kTime ? kTimestamp : type, "2000-01-01"));
  time = block.draft.once(time);
  const Expr* moment =
      type == kTime ? make.apply("+", {origin, coercion_.cast(time, kInterval)}) : time;
  const Expr* half = coercion_.case_when({coercion_.compare(Comparison::Less, moment, origin),
                                          micros((unit / 2) - 1), micros(unit / 2)});
  return coercion_.cast(
      make.apply("date_bin", {micros(unit), make.apply("+", {moment, half}), origin}), type);
}

const Expr* Binder::bind_node(const ast::Compare& node, Offset /*at*/, Block& block) {
  const bool rows = node.left->as<ast::Row>() != nullptr || node.right->as<ast::Row>() != nullptr;
  const auto side = [&](const ast::Expr* expr) {
    return rows ? repeatable_row(*expr, block) : ExprVector{bind(*expr, block)};
  };
  const ExprVector left = side(node.left);
  return coercion_.compare_rows(node.op, left, side(node.right));
}

const Expr* Binder::bind_node(const ast::Connective& node, Offset /*at*/, Block& block) {
  ExprVector terms;
  for (const ast::Expr* term : node.terms) {
    terms.push_back(source_.locating(term->at, [&] {
      return coercion_.condition(bind(*term, block), node.is_and ? "AND" : "OR");
    }));
  }
  return node.is_and ? exprs_.conjunction(terms) : exprs_.disjunction(terms);
}

const Expr* Binder::bind_node(const ast::Not& node, Offset /*at*/, Block& block) {
  return exprs_.negation(coercion_.condition(bind(*node.arg, block), "NOT"));
}

const Expr* Binder::bind_node(const ast::IsNull& node, Offset /*at*/, Block& block) {
  ExprVector tests = bind_row(*node.arg, block);
  for (const Expr*& test : tests) {
    test = exprs_.is_null(coercion_.settle(test));
    if (node.negated) test = exprs_.negation(test);
  }
  return exprs_.conjunction(tests);
}

const Expr* Binder::bind_node(const ast::IsTruth& node, Offset /*at*/, Block& block) {
  const Expr* arg = bind(*node.arg, block);
  return node.value ? coercion_.is_truth(arg, *node.value)
                    : exprs_.is_null(coercion_.condition(arg, "IS"));
}

const Expr* Binder::bind_node(const ast::Between& node, Offset /*at*/, Block& block) {
  const ExprVector arg = repeatable_row(*node.arg, block);
  const ExprVector low = repeatable_row(*node.low, block);
  const ExprVector high = repeatable_row(*node.high, block);
  const auto within = [&](ExprList from, ExprList to) {
    return exprs_.conjunction(
        std::array{coercion_.compare_rows(Comparison::GreaterOrEqual, arg, from),
                   coercion_.compare_rows(Comparison::LessOrEqual, arg, to)});
  };
  return node.symmetric ? exprs_.disjunction(std::array{within(low, high), within(high, low)})
                        : within(low, high);
}

// x op ALL (...) is NOT (x negated(op) ANY (...)).
const Expr* Binder::bind_node(const ast::Quantified& node, Offset /*at*/, Block& block) {
  const Comparison op = node.all ? negated(node.op) : node.op;
  ExprVector left = repeatable_row(*node.left, block);
  const Expr* any = nullptr;
  if (node.query != nullptr) {
    const auto [plan, fields] = subquery(*node.query, block);
    any = block.draft.mark(plan, coercion_.compare_rows(op, left, fields));
  } else if (op == Comparison::Equal && left.size() == 1) {
    for (const ast::Expr* candidate : node.list) left.push_back(bind(*candidate, block));
    any = coercion_.in_list(std::move(left));
  } else {
    ExprVector tests;
    for (const ast::Expr* candidate : node.list) {
      tests.push_back(coercion_.compare_rows(op, left, repeatable_row(*candidate, block)));
    }
    any = exprs_.disjunction(tests);
  }
  return node.all ? exprs_.negation(any) : any;
}

const Expr* Binder::bind_node(const ast::Exists& node, Offset /*at*/, Block& block) {
  const auto* const* select = std::get_if<const ast::Select*>(&node.query->body);
  const ast::Select* enclosing =
      std::exchange(tested_for_rows_, select != nullptr ? *select : nullptr);
  const LogicalNode* rows = query(*node.query, &block).plan;
  tested_for_rows_ = enclosing;
  return block.draft.mark(rows);
}

const Expr* Binder::bind_node(const ast::Subquery& node, Offset at, Block& block) {
  const ExprVector fields = bind_row({at, node}, block);
  if (fields.size() != 1)
    reject("a subquery used as a value must have one column, not ", fields.size());
  return fields.front();
}

const Expr* Binder::bind_node(const ast::Case& node, Offset /*at*/, Block& block) {
  const Expr* operand =
      node.operand != nullptr ? block.draft.once(bind(*node.operand, block)) : nullptr;
  ExprVector parts = bind_all(node.branches, block);
  for (size_t i = 0; i < parts.size(); i += 2) {
    parts[i] = source_.locating(node.branches[i]->at, [&] {
      return operand != nullptr ? coercion_.compare(Comparison::Equal, operand, parts[i])
                                : coercion_.condition(parts[i], "WHEN");
    });
  }
  parts.push_back(node.otherwise != nullptr ? bind(*node.otherwise, block) : exprs_.null({}));
  return coercion_.case_when(std::move(parts));
}

const Expr* Binder::bind_node(const ast::Star& node, Offset at, Block& block) {
  if (node.qualifier.empty()) source_.unsupported(at, "a whole row as a value");
  return whole_row(range_named(node.qualifier, block), at);
}

const Expr* Binder::bind_node(const ast::Special& node, Offset at, Block& block) {
  if (!node.changes_nothing) source_.unsupported(at, node.construct);
  return bind(*node.subject, block);
}

const Expr* Binder::bind_node(const ast::Row& /*node*/, Offset at, Block& /*block*/) {
  source_.unsupported(at, "a row outside a comparison");
}

const Expr* Binder::bind_node(const ast::Default& /*node*/, Offset at, Block& /*block*/) {
  source_.fail(at, "DEFAULT stands only for a whole value in INSERT or UPDATE");
}

}  // namespace sextant::sql
