#include "optimizer/build/native_coercion.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/ir/planning_meter.h"

namespace sextant::sql {
namespace {

// The type of a parameter whose value is text. Like a string literal, it takes its type from its
// context.
constexpr std::string_view kUntypedParameter = "unknown";

bool is_exact_number(DataType type) { return type.is_numeric() && !type.is_float(); }

// Whether the two compare without losing a digit, and without the session's time zone.
bool compare_exactly(const Expr* a, const Expr* b) {
  const DataType x = a->type;
  const DataType y = b->type;
  if (x == y && a->engine_type == b->engine_type) return can_group(a->engine_type);
  if (!is_plain(a->engine_type) || !is_plain(b->engine_type)) return false;
  const auto is_local_time = [](DataType type) { return type == kDate || type == kTimestamp; };
  return x == y || (is_exact_number(x) && is_exact_number(y)) || (x.is_float() && y.is_float()) ||
         (is_local_time(x) && is_local_time(y));
}

// Whether only one value of `varying` can equal the constant. Several can if the engine converts
// `varying`: when text is compared with a number, both '1' and '01' may equal 1.
bool is_pinned_by(const Expr* varying, const Expr* constant) {
  const bool is_untyped_parameter =
      constant->engine_type != nullptr && constant->engine_type->name == kUntypedParameter;
  return is_untyped(constant) || is_untyped_parameter || compare_exactly(varying, constant) ||
         (varying->type.is_float() && constant->type.is_numeric());
}

// Whether the text has the form YYYY-MM-DD, which every engine reads alike under any settings.
bool is_iso_date(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00";
  return std::ranges::equal(text, kShape, [](char c, char shape) {
    return shape == '-' ? c == '-' : absl::ascii_isdigit(c);
  });
}

const Expr* leading_operand(ExprList operands) {
  const auto weight = [](const Expr* each) {
    return is_untyped(each) ? 0 : each->is_constant() ? 1 : 2;
  };
  return *std::ranges::max_element(operands, {}, weight);
}

}  // namespace

// Returns the expression's engine type, or makes one from its DataType. A literal, a count or a
// condition has none, and without one an integer that is converted to bigint would look like a true
// bigint.
const EngineType* NativeCoercion::own_type(const Expr* expr) {
  if (expr->engine_type != nullptr) return expr->engine_type;
  return exprs_.engine_type(
      {.equality = are_equals_alike(expr->type) ? Equality::Identical : Equality::Equivalent,
       .is_plain = true,
       .certainty = Certainty::Kind},
      expr->type.name());
}

const EngineType* NativeCoercion::untyped() {
  return exprs_.engine_type({.equality = Equality::Identical, .is_plain = true}, "untyped");
}

const Expr* NativeCoercion::left_untyped(const Expr* literal, DataType type) {
  return natives_.conversion(literal, type, untyped(),
                             literal->is_null() ? exprs_.null(type) : nullptr);
}

const Expr* NativeCoercion::bound_parameter(std::string_view written, const Value& value) {
  NativeText text;
  text.append(written);
  NativeTraits traits{.name = "parameter", .can_fail = false};
  if (!value.is_null()) {
    traits.type = value.type();
    traits.like = exprs_.literal(value);
  }
  traits.engine_type =
      traits.type == kString
          ? exprs_.engine_type(
                {.name = kUntypedParameter, .equality = Equality::Identical, .is_plain = true})
          : natives_.unnamed_type(text, {}, traits.type);
  return natives_.call(text, traits, {});
}

const Expr* NativeCoercion::assign(const Expr* expr, DataType type, std::string_view /*target*/) {
  if (expr->type == type) return expr;
  if (expr->type.id == TypeId::Null) return cast(expr, type);
  if (expr->is_literal() && expr->type.is_integer() && type == kInt64) return cast(expr, type);
  return natives_.conversion(expr, type, type == kBool ? nullptr : own_type(expr));
}

// Returns the operands as Sextant's own comparison would convert them, or none if it would refuse
// them.
ExprVector NativeCoercion::as_estimated(ExprList operands) {
  return speculate([&] {
    ExprVector estimated;
    for (const Expr* operand : operands) {
      const Expr* like = operand->approximation();
      estimated.push_back(like->type.id == TypeId::Null ? exprs_.null({})
                          : like->is_literal()          ? like
                                                        : operand);
    }
    own_.unify_for_comparison(estimated);
    return estimated;
  });
}

// Converts a constant operand to `type`. A literal stays a plain literal only if the engine is sure
// to read exactly the same value. Otherwise it is wrapped in a conversion.
const Expr* NativeCoercion::conformed_constant(const Expr* constant, const Expr* estimated,
                                               DataType type, bool is_beside_plain) {
  if (constant->kind == ExprKind::Parameter) return exprs_.parameter(constant->parameter, type);
  if (constant->is_null()) return exprs_.null(type);
  const Expr* value = estimated != nullptr && estimated->is_literal() ? estimated : nullptr;
  if (constant->is_literal() && value != nullptr && is_beside_plain) {
    const bool is_text = constant->type == kString;
    const bool is_exact =
        is_text ? type == kString || (type == kDate && is_iso_date(constant->value->as_string()))
                : constant->type == type || (constant->type.is_integer() && is_exact_number(type));
    if (is_exact) return value;
  }
  if (constant->type == type && !constant->is_literal()) return constant;
  return natives_.conversion(constant, type, own_type(constant), value);
}

void NativeCoercion::conform(std::span<const Expr*> operands, bool equates) {
  const Expr* leader = leading_operand(operands);
  const ExprVector estimated = as_estimated(operands);
  DataType type = leader->type.id == TypeId::Null ? kString : leader->type;
  if (!estimated.empty()) type = estimated.front()->type;

  const bool is_strong =
      can_group(leader->engine_type) && std::ranges::all_of(operands, [&](const Expr* other) {
        if (other == leader) return true;
        return other->is_constant() ? !equates || is_pinned_by(leader, other)
                                    : compare_exactly(leader, other);
      });
  // If the constants fit the column's type, the column keeps that type even where Sextant would
  // widen it, so that its indexes still apply.
  const auto fits_leader = [&](const Expr* other) {
    return other == leader || (other->is_constant() && is_lossless_cast(other->type, leader->type));
  };
  const bool keeps_type = type != leader->type && std::ranges::all_of(operands, fits_leader);
  if (keeps_type && leader->type.id != TypeId::Null) type = leader->type;

  const bool is_beside_plain = is_plain(leader->engine_type) && is_strong;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Expr*& operand = operands[i];
    if (operand->is_constant()) {
      operand = conformed_constant(
          operand, estimated.empty() || keeps_type ? nullptr : estimated[i], type, is_beside_plain);
    } else if (is_strong && (operand->type == type || is_lossless_cast(operand->type, type) ||
                             (is_exact_number(operand->type) && is_exact_number(type)))) {
      operand = exprs_.cast(operand, type);
    } else {
      operand = natives_.conversion(operand, type, exprs_.engine_type({}, "converted"));
    }
  }
}

const Expr* NativeCoercion::compare(Comparison op, const Expr* left, const Expr* right) {
  std::array operands{left, right};
  // <> counts as equating its operands, because NOT (a <> b) becomes a = b.
  conform(operands, op == Comparison::Equal || op == Comparison::NotEqual || !is_strict(op));
  return exprs_.compare(op, operands[0], operands[1]);
}

const Expr* NativeCoercion::in_list(ExprVector value_then_candidates) {
  conform(value_then_candidates, true);
  return exprs_.in_list(value_then_candidates);
}

void NativeCoercion::unify(std::span<const Expr*> operands, std::string_view place) {
  const Expr* first = operands.front();
  const auto is_like_first = [&](const Expr* other) {
    return other->type == first->type && other->engine_type == first->engine_type;
  };
  if (first->type.id != TypeId::Null && std::ranges::all_of(operands, is_like_first)) return;

  const std::optional<DataType> common = speculate([&] {
    ExprVector estimated;
    for (const Expr* operand : operands) {
      const bool is_constant = operand->approximation()->is_literal();
      if (operand->type.id != TypeId::Null)
        estimated.push_back(is_constant ? operand->approximation() : operand);
    }
    if (estimated.empty()) return std::optional(kString);
    own_.unify(estimated, place);
    return std::optional(estimated.front()->type);
  });
  const DataType type = common.value_or(kOpaque);
  for (const Expr*& operand : operands) {
    if (is_untyped(operand)) {
      operand = left_untyped(operand, type);
    } else if (operand->type != type || operand->engine_type == nullptr) {
      operand = natives_.conversion(operand, type, own_type(operand));
    }
  }
}

const EngineType* NativeCoercion::united_type(ExprList operands) {
  const EngineType* first = operands.front()->engine_type;
  const auto has_first = [&](const Expr* operand) { return operand->engine_type == first; };
  if (first != untyped() && std::ranges::all_of(operands, has_first)) return first;

  EngineType united{.equality = Equality::Identical, .is_plain = true};
  const Expr* leader = nullptr;
  std::string key = "united";
  for (const Expr* converted : operands) {
    absl::StrAppend(&key, "|", absl::Hex(converted->engine_type));
    if (converted->engine_type == untyped()) continue;
    const Expr* operand = without_conversion(converted);
    const EngineType& type = *own_type(operand);
    if (leader == nullptr) {
      leader = operand;
      united = {{}, type.collation, type.equality, type.is_plain, Certainty::Kind};
    }
    if (!compare_exactly(leader, operand)) united = {.collation = united.collation};
    if (!type.collation.empty()) united.collation = type.collation;
    united.equality = std::min(united.equality, type.equality);
    united.certainty = std::min(united.certainty, type.certainty);
    // If the scales differ, an engine may keep both 1 and 1.00 in the column.
    if (operand->type.scale != leader->type.scale)
      united.equality = std::min(united.equality, Equality::Equivalent);
  }
  return exprs_.engine_type(united, key);
}

// Returns the engine type of a CASE or a COALESCE. It is never nullptr, which marks those that
// Sextant made itself and that were not in the query.
const EngineType* NativeCoercion::typed_choice(ExprList results) {
  const EngineType* type = united_type(results);
  return type != nullptr ? type : own_type(results.front());
}

const Expr* NativeCoercion::case_when(ExprVector branches_then_default) {
  const Expr* choice = Coercion::case_when(std::move(branches_then_default));
  ExprVector results{choice->args.back()};
  for (size_t i = 1; i < choice->args.size(); i += 2) results.push_back(choice->args[i]);
  return exprs_.as_written(choice, typed_choice(results));
}

const Expr* NativeCoercion::coalesce(ExprVector args) {
  const Expr* choice = Coercion::coalesce(args);
  return args.size() > 1 ? exprs_.as_written(choice, typed_choice(choice->args)) : choice;
}

}  // namespace sextant::sql
