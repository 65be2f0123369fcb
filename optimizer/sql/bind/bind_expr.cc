#include <absl/strings/ascii.h>

#include <algorithm>

#include "optimizer/functions/registry.h"
#include "optimizer/sql/bind/binder.h"
#include "optimizer/sql/parse/type_names.h"
#include "optimizer/types/decimal.h"

namespace sextant::sql {

const Expr* Binder::bind(const ast::Expr& expr, Block& block) {
  const Descent descent(*this, expr.at);
  return source_.locating(expr.at, [&] {
    return std::visit([&](const auto& node) { return bind_node(node, expr.at, block); }, expr.node);
  });
}

ExprVector Binder::bind_all(ast::Exprs exprs, Block& block) {
  ExprVector bound;
  bound.reserve(exprs.size());
  for (const ast::Expr* expr : exprs) bound.push_back(bind(*expr, block));
  return bound;
}

ExprVector Binder::bind_row(const ast::Expr& expr, Block& block) {
  if (const auto* row = expr.as<ast::Row>()) {
    // There a NULL field is a value like any other.
    if (source_.dialect == Dialect::DuckDb || source_.dialect == Dialect::Spark) {
      source_.unsupported(
          expr.at, absl::StrCat("in the dialect ", name_of(source_.dialect), ", a row of values"));
    }
    return bind_all(row->fields, block);
  }
  const auto* inner = expr.as<ast::Subquery>();
  if (inner == nullptr) return {bind(expr, block)};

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
      // Only PostgreSQL keeps a number with an exponent exact.
      if (source_.dialect != Dialect::Postgres &&
          node.text.find_first_of("eE") != std::string_view::npos) {
        return exprs_.literal(Value::parse(kFloat64, node.text));
      }
      // DuckDB rounds a number that no decimal holds.
      if (source_.dialect == Dialect::DuckDb &&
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

const Expr* Binder::bind_node(const ast::Parameter& node, Offset /*at*/, Block& /*block*/) {
  if (text_ == Text::Stored) reject("a view or a default cannot hold a parameter");
  const std::span<const Value> values = state_.parameters;
  if (values.empty()) return coercion_.parameter(node.number);
  if (node.number > values.size())
    reject("$", node.number, " has no value: the request gives ", values.size());
  return exprs_.literal(values[node.number - 1]);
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
    return dialect_forms(block).call(node.name, args);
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
  // Joined to other text, a char(n) loses its blanks as it does in the cast.
  if (type == kString && !node.type->padded && arg->is_column() &&
      exprs_.info(arg->column).padded) {
    arg = exprs_.call(*find_scalar_function("||"), {arg, exprs_.literal(Value::string(""))});
  }
  const Expr* cast = dialect_forms(block).cast(arg, type);
  const bool cuts = source_.dialect == Dialect::Postgres || source_.dialect == Dialect::MySql;
  if (!node.type->length || !cuts) return cast;
  const Expr* length = exprs_.literal(Value::integer(kInt32, *node.type->length));
  return exprs_.call(*find_scalar_function("left"), {cast, length});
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
  return block.draft.mark(query(*node.query, &block).plan);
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

const Expr* Binder::bind_node(const ast::Star& /*node*/, Offset at, Block& /*block*/) {
  source_.unsupported(at, "a whole row as a value");
}

const Expr* Binder::bind_node(const ast::Row& /*node*/, Offset at, Block& /*block*/) {
  source_.unsupported(at, "a row outside a comparison");
}

const Expr* Binder::bind_node(const ast::Default& /*node*/, Offset at, Block& /*block*/) {
  source_.fail(at, "DEFAULT stands only for a whole value in INSERT or UPDATE");
}

}  // namespace sextant::sql
