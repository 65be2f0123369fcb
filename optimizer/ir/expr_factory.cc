#include "optimizer/ir/expr_factory.h"

#include <absl/hash/hash.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "optimizer/functions/cast.h"
#include "optimizer/ir/overload.h"
#include "optimizer/types/error.h"
#include "optimizer/types/string_bytes.h"
#include "optimizer/types/work_meter.h"

namespace sextant {
namespace {

[[noreturn]] void refuse_as_too_large(std::string_view what, size_t limit) {
  throw Error(ErrorCode::ResourceExhausted,
              absl::StrCat("the query is too large: it has more than ", limit, " ", what));
}

size_t hash_contents(const Expr& expr) {
  size_t hash = absl::HashOf(expr.kind, expr.type.id, expr.comparison, expr.parameter,
                             expr.function, expr.value != nullptr ? expr.value->hash() : 0);
  for (const Expr* arg : expr.args) hash = absl::HashOf(hash, arg->id);
  return hash;
}

void absorb_arguments(Expr& expr) {
  for (const Expr* arg : expr.args) {
    expr.volatility = std::max(expr.volatility, arg->volatility);
    expr.can_fail |= arg->can_fail;
    expr.depth = std::max(expr.depth, static_cast<uint16_t>(arg->depth + 1));
    // The size saturates instead of throwing. The binder may pass the limit for a while, and then
    // either turns the repeated operands into columns or refuses the query.
    expr.size = std::min(expr.size + arg->size, kMaxExprSize + 1);
    expr.columns |= arg->columns;
  }
  if (expr.depth > kMaxExprDepth) refuse_as_too_large("levels in one expression", kMaxExprDepth);
}

bool is_safe_call(const ScalarFunction& function, const Overload& overload) {
  if (function.is_safe_with == nullptr) return false;
  Signature signature{.result = overload.result};
  absl::InlinedVector<const Value*, 4> literals;
  for (const Expr* arg : overload.args) {
    signature.arguments.push_back(arg->type);
    literals.push_back(arg->value);
  }
  return function.is_safe_with(signature, literals);
}

}  // namespace

bool ExprFactory::Interned::operator==(const Interned& other) const {
  if (hash != other.hash) return false;
  const Expr* a = expr;
  const Expr* b = other.expr;
  return a->kind == b->kind && a->type == b->type && a->comparison == b->comparison &&
         a->parameter == b->parameter && a->function == b->function &&
         a->engine_type == b->engine_type && (a->value == nullptr || *a->value == *b->value) &&
         std::ranges::equal(a->args, b->args);
}

ExprFactory::ExprFactory(Arena& arena) : arena_(arena) {
  constexpr size_t kTypicalCount = 100;
  columns_.reserve(kTypicalCount);
  interned_.reserve(kTypicalCount);
}

ColumnId ExprFactory::add_column(ColumnInfo info) {
  if (columns_.size() >= column_limit_) refuse_as_too_large("columns", column_limit_);
  columns_.push_back({info});
  return static_cast<ColumnId>(columns_.size() - 1);
}

const Expr* ExprFactory::column(ColumnId column) {
  ColumnSlot& slot = columns_[column];
  if (slot.reference == nullptr) {
    slot.reference = arena_.make<Expr>(Expr{.kind = ExprKind::Column,
                                            .type = slot.info.type,
                                            .id = next_id_++,
                                            .column = column,
                                            .engine_type = slot.info.engine_type,
                                            .columns = {column}});
  }
  return slot.reference;
}

const Expr* ExprFactory::literal(const Value& value) {
  return intern({.kind = ExprKind::Literal, .type = value.type(), .value = &value});
}

const Expr* ExprFactory::parameter(uint32_t number, DataType type) {
  return intern({.kind = ExprKind::Parameter,
                 .type = type,
                 .volatility = Volatility::Stable,
                 .parameter = number});
}

const Expr* ExprFactory::call(const ScalarFunction& function, ExprList args) {
  const Overload overload = function.declared != nullptr
                                ? with_signature(*this, *function.declared, args)
                                : resolve_overload(*this, function.name, function.resolve, args);
  return intern({.kind = ExprKind::Call,
                 .type = overload.result,
                 .volatility = function.volatility,
                 .can_fail = overload.can_fail && !is_safe_call(function, overload),
                 .function = &function,
                 .engine_type = function.native != nullptr ? function.native->result : nullptr,
                 .args = overload.args});
}

const Expr* ExprFactory::cast(const Expr* arg, DataType type) {
  if (arg->type == type) return arg;
  if (arg->is_null()) return null(type);
  return intern({.kind = ExprKind::Cast,
                 .type = type,
                 .can_fail = cast_can_fail(arg->type, type),
                 .engine_type = is_native_ ? arg->engine_type : nullptr,
                 .args = {&arg, 1}});
}

const Expr* ExprFactory::compare(Comparison op, const Expr* left, const Expr* right) {
  const std::array args{left, right};
  return intern({.kind = ExprKind::Compare, .type = kBool, .comparison = op, .args = args});
}

const Expr* ExprFactory::in_list(ExprList value_then_candidates) {
  return intern({.kind = ExprKind::InList, .type = kBool, .args = value_then_candidates});
}

const Expr* ExprFactory::is_null(const Expr* arg) {
  return intern({.kind = ExprKind::IsNull, .type = kBool, .args = {&arg, 1}});
}

const Expr* ExprFactory::negation(const Expr* arg) {
  return intern({.kind = ExprKind::Not, .type = kBool, .args = {&arg, 1}});
}

const Expr* ExprFactory::case_when(ExprList branches_then_default) {
  return intern({.kind = ExprKind::Case,
                 .type = branches_then_default.back()->type,
                 .engine_type = branches_then_default[1]->engine_type,
                 .args = branches_then_default});
}

const Expr* ExprFactory::coalesce(ExprList args) {
  if (args.size() == 1) return args[0];
  return intern({.kind = ExprKind::Coalesce,
                 .type = args[0]->type,
                 .engine_type = args[0]->engine_type,
                 .args = args});
}

const Expr* ExprFactory::as_written(const Expr* choice, const EngineType* type) {
  return intern(
      {.kind = choice->kind, .type = choice->type, .engine_type = type, .args = choice->args});
}

const EngineType* ExprFactory::engine_type(const EngineType& type, std::string_view key) {
  const std::string whole_key =
      absl::StrCat(key, "|", type.name, "|", type.collation, "|", std::to_underlying(type.equality),
                   type.is_plain, std::to_underlying(type.certainty));
  const EngineType*& known = engine_types_[whole_key];
  if (known == nullptr) {
    arena_.charge(whole_key.size());
    known = arena_.make<EngineType>(arena_.copy_text(type.name), arena_.copy_text(type.collation),
                                    type.equality, type.is_plain, type.certainty);
  }
  return known;
}

const Expr* ExprFactory::with_args(const Expr* expr, ExprList args) {
  // Work is counted here because every rewrite of expressions calls this, and shared subexpressions
  // can make a rewrite slow.
  constexpr uint64_t kStepsOfOneTerm = 16;
  count_work(kStepsOfOneTerm * args.size());
  if (std::ranges::equal(expr->args, args)) return expr;
  switch (expr->kind) {
    case ExprKind::Call: return call(*expr->function, args);
    case ExprKind::Cast: return cast(args[0], expr->type);
    case ExprKind::And:
    case ExprKind::Or: return connective(expr->kind, args);
    default:
      return intern({.kind = expr->kind,
                     .type = expr->type,
                     .comparison = expr->comparison,
                     .engine_type = expr->engine_type,
                     .args = args});
  }
}

const Expr* ExprFactory::connective(ExprKind kind, ExprList terms) {
  if (terms.empty()) return boolean(kind == ExprKind::And);
  if (terms.size() == 1) return terms[0];
  ExprVector flat;
  for (const Expr* term : terms) {
    if (term->kind == kind) {
      flat.insert(flat.end(), term->args.begin(), term->args.end());
    } else {
      flat.push_back(term);
    }
  }
  return intern({.kind = kind, .type = kBool, .args = flat});
}

const Expr* ExprFactory::intern(Expr draft) {
  draft.hash = hash_contents(draft);
  if (const auto found = interned_.find({draft.hash, &draft}); found != interned_.end())
    return found->expr;

  absorb_arguments(draft);
  if (draft.kind == ExprKind::Literal || draft.kind == ExprKind::Cast ||
      draft.kind == ExprKind::Call) {
    has_used_time_zone_ |= draft.type == kTimestampTz || draft.volatility == Volatility::Stable ||
                           std::ranges::contains(draft.args, kTimestampTz, &Expr::type);
  }
  draft.id = next_id_++;
  draft.args = arena_.copy(draft.args);
  if (draft.value != nullptr) {
    arena_.charge(text_bytes(*draft.value));
    draft.value = arena_.make<Value>(*draft.value);
  }
  Expr* expr = arena_.make<Expr>(std::move(draft));
  if (!expr->is_volatile()) interned_.insert({expr->hash, expr});
  if (is_native_) expr->like = approximate(expr);
  return expr;
}

}  // namespace sextant
