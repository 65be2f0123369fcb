#include "optimizer/build/native_builder.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/functions/cast.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/engine_conditions.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/types/decimal.h"

namespace sextant::sql {
namespace {

// Stands for any collation but the default.
constexpr std::string_view kSomeCollation = "?";

uint32_t code_of(DataType type) {
  return (static_cast<uint32_t>(type.id) << 16U) | (type.precision << 8U) | type.scale;
}

bool has_collation(const Expr* expr) {
  return expr->engine_type != nullptr && !expr->engine_type->collation.empty();
}

bool has_plain_type(const Expr* expr) { return is_plain(expr->engine_type); }

// Says how sure it is that the engine gives `like` the type that Sextant does. Engines agree on the
// kind of number that +, -, *, CASE and COALESCE give, and on the digits of a sum of two decimals.
// For other functions they differ: floor(1) is a double in PostgreSQL.
Certainty certainty_of_result(const Expr* like, ExprList args) {
  const bool adds = like->function == &builtin::kAdd || like->function == &builtin::kSubtract;
  const bool chooses = like->kind == ExprKind::Case || like->kind == ExprKind::Coalesce;
  if (!like->is_literal() && !adds && !chooses && like->function != &builtin::kMultiply)
    return Certainty::Guess;
  Certainty least = Certainty::Exact;
  for (const Expr* arg : args) {
    if (arg->type == kBool) continue;
    least = std::min(least, arg->type.is_numeric() ? certainty_of(arg) : Certainty::Guess);
  }
  const auto is_decimal = [](const Expr* arg) { return arg->type.id == TypeId::Decimal; };
  if (!adds || args.size() != 2 || !std::ranges::all_of(args, is_decimal))
    return std::min(least, Certainty::Kind);
  const int whole = std::max(integer_digits(args[0]->type), integer_digits(args[1]->type));
  const bool has_usual_digits = integer_digits(like->type) == whole + 1;
  return has_usual_digits ? least : std::min(least, Certainty::Kind);
}

}  // namespace

Certainty certainty_of(const Expr* expr) {
  if (expr->engine_type != nullptr) return expr->engine_type->certainty;
  return expr->type == kInt64 ? Certainty::Exact : Certainty::Kind;
}

void NativeText::append(std::string_view text, std::string_view identity) {
  tail_ += text;
  absl::StrAppend(&identity_, identity, identity.empty() ? "" : " ");
}

void NativeText::add_hole(Cohesion least) {
  holes_.emplace_back(std::exchange(tail_, {}), least);
  identity_ += '\0';
}

NativeCall NativeText::stored(Arena& arena) const {
  std::vector<NativeCall::Hole> holes;
  holes.reserve(holes_.size());
  for (const auto& [before, least] : holes_) holes.push_back({arena.copy_text(before), least});
  return {arena.copy(holes), arena.copy_text(tail_), cohesion};
}

// The key identifies each literal argument, since an engine may derive a type from its value.
std::string NativeBuilder::key_of(const NativeText& text, ExprList args) {
  std::string key = text.identity();
  for (const Expr* arg : args) {
    absl::StrAppend(&key, "|", code_of(arg->type), ":", absl::Hex(arg->engine_type), ":",
                    arg->is_literal() ? arg->id + 1 : 0);
  }
  return key;
}

ExprVector NativeBuilder::placeholders(ExprList args) {
  ExprVector columns;
  for (const Expr* arg : args) {
    const Expr*& column = placeholders_[{columns.size(), code_of(arg->type)}];
    if (column == nullptr) column = exprs_.column(exprs_.add_column({.type = arg->type}));
    columns.push_back(column);
  }
  return columns;
}

// Equal decimals with a scale are only Equivalent, since a computed column may hold both 1.0 and
// 1.00.
const EngineType* NativeBuilder::unnamed_type(const NativeText& text, ExprList args, DataType type,
                                              Certainty certainty) {
  const bool may_be_text = type == kString || type == kOpaque;
  EngineType result{.certainty = certainty};
  if (may_be_text && std::ranges::any_of(args, has_collation)) {
    result.collation = kSomeCollation;
  } else if (type != kOpaque) {
    result.is_plain = type != kInterval;
    result.equality =
        are_equals_alike(type) && type.scale == 0 ? Equality::Identical : Equality::Equivalent;
  }
  return exprs_.engine_type(result, key_of(text, args));
}

const EngineType* NativeBuilder::type_among(const NativeText& text, ExprList args) {
  const Expr* first = args.front();
  const bool has_one_source = std::ranges::all_of(args.subspan(1), &Expr::is_literal);
  if (first->engine_type == nullptr || !has_one_source) {
    const bool is_known = std::ranges::all_of(args, has_plain_type);
    return unnamed_type(text, args, is_known ? first->type : kOpaque);
  }
  EngineType result = *first->engine_type;
  result.name = {};
  return exprs_.engine_type(result, key_of(text, args));
}

NativeTraits NativeBuilder::traits_like(const Expr* like, const NativeText& text, ExprList args) {
  const ExprVector columns = placeholders(args);
  const auto makes_null = [&](const Expr* column) { return is_null_with(like, column->columns); };
  // A CASE over char(n) or citext values keeps their type, while a function of them gives plain
  // text.
  const bool are_plain = std::ranges::all_of(args, has_plain_type);
  const bool is_computed = like->kind == ExprKind::Call && like->function->strict;
  const bool is_known = are_plain || is_computed || like->type != kString;
  return {.name = like->function != nullptr ? like->function->name : "",
          .type = like->type,
          .engine_type = unnamed_type(text, args, is_known ? like->type : kOpaque,
                                      certainty_of_result(like, args)),
          .like = like,
          .volatility = like->volatility,
          .strict = !args.empty() && std::ranges::all_of(columns, makes_null),
          // Outside a function's domain an engine may give NULL where Sextant fails.
          .creates_null = !is_never_null(like, columns_of(columns)) || has_limited_domain(like),
          .can_fail = like->can_fail};
}

const NativeCall* NativeBuilder::store(const NativeText& text, const EngineType* result) {
  auto* native = builder_.arena().make<NativeCall>(text.stored(builder_.arena()));
  native->result = result;
  return native;
}

const Expr* NativeBuilder::call(const NativeText& text, const NativeTraits& traits, ExprList args) {
  constexpr float kUnknownCost = 100;
  const std::string key = absl::StrCat(key_of(text, args), "=", code_of(traits.type), ":",
                                       absl::Hex(traits.engine_type), ":", absl::Hex(traits.like));
  const ScalarFunction*& function = scalars_[key];
  if (function != nullptr) return exprs_.call(*function, args);

  Arena& arena = builder_.arena();
  arena.charge(key.size());
  auto* signature =
      arena.make<Signature>(Signature{.result = traits.type, .can_fail = traits.can_fail});
  for (const Expr* arg : args) signature->arguments.push_back(arg->type);
  auto* native = arena.make<NativeCall>(text.stored(arena));
  native->result = traits.engine_type;
  native->like = traits.like;
  float cost = kUnknownCost;
  if (traits.like != nullptr) {
    native->placeholders = arena.copy(placeholders(args));
    cost = traits.like->function != nullptr ? traits.like->function->cost : 1;
  }
  function = arena.make<ScalarFunction>(ScalarFunction{.name = arena.copy_text(traits.name),
                                                       .volatility = traits.volatility,
                                                       .strict = traits.strict,
                                                       .creates_null = traits.creates_null,
                                                       .cost = native->is_conversion() ? 0 : cost,
                                                       .declared = signature,
                                                       .native = native});
  return exprs_.call(*function, args);
}

const Expr* NativeBuilder::conversion(const Expr* expr, DataType type,
                                      const EngineType* engine_type, const Expr* like) {
  NativeText text;
  text.add_hole(Cohesion::Loose);
  const bool is_typed = expr->type.id != TypeId::Null;
  if (like == nullptr && is_typed && (expr->type == type || can_cast(expr->type, type)))
    like = exprs_.cast(placeholders({&expr, 1}).front(), type);
  return call(text,
              {.name = "convert",
               .type = type,
               .engine_type = engine_type,
               .like = like,
               .volatility = Volatility::Immutable,
               .strict = true,
               .creates_null = false,
               .can_fail = expr->type == kString && type != kString && !expr->is_constant()},
              {&expr, 1});
}

const AggregateFunction* NativeBuilder::aggregate(const NativeText& text,
                                                  AggregateFunction function,
                                                  const EngineType* result, ExprList args,
                                                  const NativeText* combining) {
  const AggregateFunction*& known = aggregates_[key_of(text, args)];
  if (known != nullptr) return known;
  Arena& arena = builder_.arena();
  const AggregateFunction* own_combiner = std::exchange(function.combiner, nullptr);
  if (combining != nullptr && own_combiner != nullptr) {
    auto* combiner = arena.make<AggregateFunction>(*own_combiner);
    combiner->native = store(*combining, result);
    combiner->combiner = combiner;
    function.combiner = combiner;
  }
  function.name = arena.copy_text(function.name);
  function.native = store(text, result);
  return known = arena.make<AggregateFunction>(function);
}

const WindowFunction* NativeBuilder::window_function(const NativeText& text,
                                                     WindowFunction function,
                                                     const EngineType* result, ExprList args) {
  const WindowFunction*& known = windows_[key_of(text, args)];
  if (known != nullptr) return known;
  function.native = store(text, result);
  return known = builder_.arena().make<WindowFunction>(function);
}

}  // namespace sextant::sql
