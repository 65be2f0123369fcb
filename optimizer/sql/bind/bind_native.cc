// Binds the expressions of a native query, which goes back to its own engine. Those that rules
// reason about keep their structure: columns, comparisons, AND, OR, NOT and subqueries. Every other
// becomes a native call, which is the query's own text with a hole for each operand. So
// `lower(name) = 'x'` is a comparison whose left side is the native call `lower({0})`.

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>

#include "optimizer/catalog/column_type.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/sql/bind/binder.h"
#include "optimizer/types/overloaded.h"

namespace sextant::sql {
namespace {

// `a NOT IN (...)` is parsed as NOT around an IN that has no text of its own.
const ast::Expr& without_inner_not(const ast::Expr& expr) {
  const auto* negation = expr.as<ast::Not>();
  return negation != nullptr && negation->arg->written.tokens.empty() ? *negation->arg : expr;
}

bool is_row(const ast::Expr* expr) { return expr->as<ast::Row>() != nullptr; }

bool holds_subquery(const ast::Expr& expr) {
  const auto opens_query = [](const Token& first, const Token& next) {
    constexpr std::array kWords{"from", "select", "table", "values", "with"};
    return first.is("(") && next.kind == TokenKind::Word &&
           std::ranges::contains(kWords, next.text);
  };
  return std::ranges::adjacent_find(expr.written.tokens, opens_query) != expr.written.tokens.end();
}

bool is_condition(const ast::Expr& expr) {
  const auto* special = expr.as<ast::Special>();
  const auto* op = expr.as<ast::Operator>();
  if (special != nullptr) return special->is_condition;
  if (op != nullptr) return expr.written.precedence == Precedence::Membership;
  return expr.as<ast::Not>() != nullptr || expr.as<ast::IsNull>() != nullptr ||
         expr.as<ast::IsTruth>() != nullptr || expr.as<ast::Between>() != nullptr ||
         expr.as<ast::Quantified>() != nullptr;
}

// Whether the engine is sure to read the literal the same way if it is written again from its
// value.
bool is_plain_literal(const ast::Constant& constant, Tokens tokens, const Source& source) {
  int32_t number = 0;
  if (constant.kind == ast::Constant::Kind::Number)
    return absl::SimpleAtoi(constant.text, &number) && number != INT32_MIN;
  if (constant.kind != ast::Constant::Kind::String)
    return constant.kind != ast::Constant::Kind::Bytes;
  if (tokens.size() != 1) return false;
  const std::string_view written = source.text_of(tokens.front());
  const bool has_escapes = !source.syntax().backslash_escapes.empty();
  return written.starts_with('\'') && !written.contains('\\') &&
         !(has_escapes && constant.text.contains('\''));
}

bool reads_names(const ast::Expr& expr, const Syntax& syntax) {
  const auto* call = expr.as<ast::Call>();
  if (call == nullptr && !is_row(&expr)) return false;
  if (!std::ranges::contains(syntax.name_reading_calls,
                             call != nullptr ? call->function.text : "struct"))
    return false;
  const auto is_given_a_name = [](const ast::Operand& operand) {
    const Tokens tokens = operand.tokens;
    return !tokens.empty() && ((&tokens.front() - 1)->is(":=") || (&tokens.front() - 1)->is("=>") ||
                               (&tokens.back() + 1)->is("as"));
  };
  return !std::ranges::all_of(expr.written.operands, is_given_a_name);
}

std::string_view display_name_of(const ast::Expr& expr) {
  if (const auto* call = expr.as<ast::Call>()) return call->function.text;
  if (const auto* op = without_inner_not(expr).as<ast::Operator>()) return op->name;
  const auto* special = expr.as<ast::Special>();
  return special != nullptr ? special->construct : "expression";
}

}  // namespace

const Expr* Binder::bind_native(const ast::Expr& expr, Block& block) {
  if (expr.written.tokens.empty() || is_structural(without_inner_not(expr)))
    return bind_parts(expr, block);
  if (expr.as<ast::Call>() != nullptr) return native_call(expr, block);
  if (const auto* test = expr.as<ast::IsNull>(); test != nullptr && !is_row(test->arg))
    return native_null_test(*test, block);
  if (expr.written.precedence == Precedence::Lambda && expr.as<ast::Special>() != nullptr)
    source_.unsupported(expr.at, "a lambda outside a call, or -> before anything but a literal,");
  return native_expression(expr, {}, block);
}

bool Binder::is_structural(const ast::Expr& expr) const {
  const auto compares = [&](const ast::Compare& node) {
    // An extension may give <=> another meaning, such as a distance.
    const bool is_symbol =
        node.op == Comparison::NotDistinct && source_.text.substr(expr.at).starts_with("<=>");
    if (is_symbol && syntax_.has_open_operators) return false;
    if (!is_row(node.left) && !is_row(node.right)) return true;
    const bool has_query =
        node.left->as<ast::Subquery>() != nullptr || node.right->as<ast::Subquery>() != nullptr;
    return has_query || (is_row(node.left) && is_row(node.right) && node.op == Comparison::Equal &&
                         engine_->forms().compares_rows_by_field);
  };
  return std::visit(
      Overloaded{
          compares,
          [&](const ast::Constant& node) {
            return is_plain_literal(node, expr.written.tokens, source_);
          },
          // Binding BETWEEN as two comparisons repeats its operand, so that is normally done only
          // for a column. But an engine repeats the operand too, so nested BETWEENs are also
          // expanded here. Only then can name_repeated_operands() keep them from growing
          // exponentially.
          [](const ast::Between& node) {
            const auto is_between = [](const Token& token) { return token.is("between"); };
            return std::ranges::any_of(node.arg->written.tokens, is_between) ||
                   (node.arg->as<ast::ColumnRef>() != nullptr && !node.symmetric);
          },
          [](const ast::Quantified& node) {
            return node.query != nullptr || (node.op == Comparison::Equal && !node.all &&
                                             !node.is_array && !is_row(node.left));
          },
          // A subquery in a branch that is not taken must raise no error, so rules have to see the
          // branch.
          [&](const ast::Case& /*node*/) { return holds_subquery(expr); },
          [&](const ast::Call& node) {
            return node.name == "coalesce" && node.refusal.empty() && holds_subquery(expr);
          },
          [](const ast::Operator& /*node*/) { return false; },
          [](const ast::Cast& /*node*/) { return false; },
          [](const ast::IsNull& /*node*/) { return false; },
          [](const ast::IsTruth& /*node*/) { return false; },
          [](const ast::Row& /*node*/) { return false; },
          [](const ast::Special& /*node*/) { return false; },
          [](const auto& /*node*/) { return true; },
      },
      expr.node);
}

// A row IS NULL if all its fields are, and IS NOT NULL if none is. So for a value that may be a
// row, one test is not the negation of the other, and each stays a native call.
const Expr* Binder::native_null_test(const ast::IsNull& test, Block& block) {
  const Expr* value = coercion_.settle(bind(*test.arg, block));
  const bool may_be_row = value->type == kOpaque && !are_equals_alike(value);
  if (!may_be_row || !syntax_.has_row_values) {
    const Expr* is_null = exprs_.is_null(value);
    return test.negated ? exprs_.negation(is_null) : is_null;
  }
  NativeText text;
  text.add_hole(Cohesion::Atom);
  text.append(test.negated ? " IS NOT NULL" : " IS NULL");
  text.cohesion = Cohesion::Loose;
  const Expr* is_null = exprs_.is_null(state_.natives.placeholders({&value, 1}).front());
  return state_.natives.call(text,
                             {.name = test.negated ? "is_not_null" : "is_null",
                              .type = kBool,
                              .like = test.negated ? exprs_.negation(is_null) : is_null,
                              .volatility = Volatility::Immutable,
                              .creates_null = false,
                              .can_fail = false},
                             {&value, 1});
}

// Keeps the original text if a lambda's variable has the name of a column. Where -> is also the
// JSON operator, only the function that receives `doc -> key` decides whether that is a lambda.
void Binder::note_hidden_columns(const ast::Expr& argument, const Block& block) {
  const auto* lambda = argument.as<ast::Special>();
  if (lambda == nullptr || !syntax_.has_open_operators) return;
  for (const ast::Name& variable : lambda->variables) {
    builder_.facts().note_bare_name(variable.text);
    const auto is_named = [&](const NamedColumn& column) { return matches(variable, column.name); };
    for (const Block* level = &block; level != nullptr; level = level->outer) {
      if (std::ranges::any_of(level->scope.columns, is_named))
        state_.context.keep_original(
            absl::StrCat("\"", variable.text, "\" is both a column and a lambda's variable"));
    }
  }
}

ExprVector Binder::bind_holes(const Transcript& transcript, Block& block) {
  return bind_all(transcript.holes(), block);
}

const Expr* Binder::native_expression(const ast::Expr& expr, const CallFacts& facts, Block& block) {
  Transcript transcript(source_, expr);
  NativeText& text = transcript.text();
  ExprVector args;
  if (const auto* special = expr.as<ast::Special>();
      special != nullptr && special->query != nullptr) {
    leave_to_engine(expr.at, absl::StrCat(special->construct, " over a subquery"));
    text = {};
    text.append("subquery(");
    text.add_hole(Cohesion::Loose);
    text.append(")");
    args = {block.draft.mark(query(*special->query, &block).plan)};
    return state_.natives.call(text, unknown_traits(expr, facts, text, args), args);
  }
  args = bind_holes(transcript, block);
  for (const ast::Operand& operand : expr.written.operands)
    note_hidden_columns(*operand.expr, block);
  if (reads_names(expr, syntax_))
    state_.context.keep_original("a call takes its arguments' names, which would change");

  const Expr* similar = facts.built_in ? like(expr, transcript.holes(), args) : nullptr;
  NativeTraits traits = similar != nullptr ? state_.natives.traits_like(similar, text, args)
                                           : unknown_traits(expr, facts, text, args);
  traits.name = display_name_of(expr);
  if (facts.volatility == Volatility::Volatile) traits.volatility = Volatility::Volatile;
  for (const ast::Call* inner : transcript.inner_calls())
    traits.volatility = std::max(traits.volatility, facts_of(*inner).volatility);
  if (const auto* cast = expr.as<ast::Cast>()) type_cast(*cast, text, args, traits);
  if (traits.type == kBool) traits.engine_type = nullptr;
  return state_.natives.call(text, traits, args);
}

// Binds the expression with Sextant's own functions, over placeholders for its arguments, as the
// call's NativeCall::like. Returns nullptr if Sextant has no equivalent.
const Expr* Binder::like(const ast::Expr& expr, std::span<const ast::Expr* const> holes,
                         ExprList args) {
  constexpr size_t kMostArguments = 64;
  const auto is_foreign = [](const Expr* arg) {
    return arg->type == kOpaque || arg->type.id == TypeId::Null;
  };
  const auto* call = expr.as<ast::Call>();
  const auto* cast = expr.as<ast::Cast>();
  if (args.size() > kMostArguments || std::ranges::any_of(args, is_foreign) ||
      expr.as<ast::Special>() != nullptr || (call != nullptr && !call->refusal.empty()) ||
      (cast != nullptr && cast->type->type == kOpaque)) {
    return nullptr;
  }
  // Any error is discarded, so the source gets no text. That saves scanning it for the error's
  // line.
  Binder own(state_, {.dialect = source_.dialect}, search_path_, text_, /*is_native=*/false);
  const ExprVector placeholders = state_.natives.placeholders(args);
  for (size_t i = 0; i < holes.size(); ++i) own.stand_ins_[holes[i]] = placeholders[i];
  Block block{.draft = PlanDraft(builder_, nullptr)};
  const Expr* similar = speculate([&] { return own.bind(expr, block); });
  const bool is_usable = similar != nullptr && similar->type.id != TypeId::Null &&
                         columns_of(placeholders).contains(similar->columns);
  return is_usable ? similar : nullptr;
}

NativeTraits Binder::unknown_traits(const ast::Expr& expr, const CallFacts& facts,
                                    const NativeText& text, ExprList args) {
  NativeTraits traits{.volatility = facts.volatility, .strict = facts.strict && !args.empty()};
  // A strict function is still called if a NULL is inside a row or a variadic list of arguments.
  if (const auto* call = expr.as<ast::Call>())
    traits.strict &= call->refusal.empty() && std::ranges::none_of(call->args, is_row);
  if (expr.as<ast::Constant>() != nullptr ||
      (expr.written.tokens.size() == 1 && expr.as<ast::Special>() != nullptr))
    traits = {.volatility = Volatility::Immutable, .creates_null = false, .can_fail = false};
  const Column* result = facts.results.size() == 1 ? &facts.results.front() : nullptr;
  if (is_condition(expr)) {
    traits.type = kBool;
  } else if (result != nullptr && !result->padded) {
    traits.type = result->type;
  }
  const bool is_named =
      result != nullptr && traits.type == kOpaque && result->equality == Equality::Identical;
  traits.engine_type = is_named ? exprs_.engine_type(engine_type_of(*result))
                                : state_.natives.unnamed_type(text, args, traits.type);

  const auto* special = expr.as<ast::Special>();
  if (special != nullptr && special->construct == "COLLATE") {
    const Expr* subject = args.empty() ? nullptr : args.front();
    traits = {.type = subject != nullptr ? subject->type : kString,
              .engine_type = exprs_.engine_type({.collation = "?"}, text.identity()),
              .like = subject != nullptr ? state_.natives.placeholders(args).front() : nullptr,
              .strict = subject != nullptr,
              .creates_null = false,
              .can_fail = false};
  }
  return traits;
}

// Sets a cast's result type from the type that it names, even if Sextant cannot compute the cast.
void Binder::type_cast(const ast::Cast& cast, const NativeText& text, ExprList args,
                       NativeTraits& traits) {
  const ast::TypeName& name = *cast.type;
  if (traits.like == nullptr) {
    traits.type = name.type;
    traits.strict = args.size() == 1 && name.type != kOpaque;
  }
  const Column column{
      .type = traits.type, .padded = name.padded, .engine_type = absl::AsciiStrToLower(name.text)};
  const auto has_collation = [](const Expr* arg) {
    return arg->engine_type != nullptr && !arg->engine_type->collation.empty();
  };
  const bool keeps_collation =
      (name.type == kString || name.type == kOpaque) && std::ranges::any_of(args, has_collation);
  traits.engine_type = keeps_collation ? state_.natives.unnamed_type(text, args, traits.type)
                                       : exprs_.engine_type(engine_type_of(column));
  // Statistics hold a uuid or an enum as text, so estimates can use the literal's text.
  const auto* constant = cast.arg->as<ast::Constant>();
  if (name.type == kOpaque && constant != nullptr &&
      constant->kind == ast::Constant::Kind::String) {
    traits.like = exprs_.literal(Value::string(std::string(constant->text), kOpaque));
    traits.creates_null = false;
  }
}

}  // namespace sextant::sql
