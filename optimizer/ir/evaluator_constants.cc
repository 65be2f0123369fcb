#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <utility>
#include <vector>

#include "optimizer/functions/cast.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/evaluator_nodes.h"
#include "optimizer/types/error.h"
#include "optimizer/types/string_bytes.h"

// Evaluates an expression without columns straight from its tree, which is quicker than compiling.

namespace sextant {
namespace {

template <typename T>
using FewArguments = absl::InlinedVector<T, 4>;

Value run_on_values(ScalarKernel& kernel, std::span<const Value> values, DataType type) {
  const HeapGuard guard;
  FewArguments<VectorBuffer> buffers;
  FewArguments<Vector> args;
  for (const Value& value : values) {
    buffers.emplace_back(value.type()).append(value);
    args.push_back(buffers.back().vector());
  }
  VectorBuffer result(type);
  run_kernel(kernel, false, args, 1, string_bytes(args), result);
  return result.vector().value(0);
}

Value cast_value(const Value& value, DataType type) {
  if (value.is_null()) return Value::null(type);
  if (value.type() == kString) return Value::parse(type, value.as_string());
  return run_on_values(*make_cast_kernel(value.type(), type), {&value, 1}, type);
}

Value compare_constants(Comparison op, const Value& a, const Value& b) {
  if (!a.is_null() && !b.is_null()) return Value::boolean(satisfies(compare(a, b), op));
  if (is_strict(op)) return Value::null(kBool);
  return Value::boolean(satisfies(a.is_null() <=> b.is_null(), op));
}

// Evaluation gives nothing for an expression that Sextant cannot compute: one with a parameter, or
// with a function that only another engine has.
class ConstantEvaluator {
 public:
  using Result = std::optional<Value>;

  explicit ConstantEvaluator(int64_t now) : now_(now) {}

  Result evaluate(const Expr* expr) {
    if (expr->size < kSizeWorthRemembering) return compute(expr);
    if (const auto found = remembered_.find(expr); found != remembered_.end()) return found->second;
    Result value = compute(expr);
    if (value) remembered_charge_.resize(remembered_bytes_ += text_bytes(*value));
    remembered_.emplace(expr, value);
    return value;
  }

 private:
  // The values of large subexpressions are cached, since sharing can make an expression
  // exponentially larger as a tree than it is in memory.
  static constexpr uint32_t kSizeWorthRemembering = 32;
  static constexpr uint64_t kStepsOfOneTerm = 32;

  Result compute(const Expr* expr) {
    switch (expr->kind) {
      case ExprKind::Literal: return *expr->value;
      case ExprKind::Column:
      case ExprKind::Parameter: return std::nullopt;
      case ExprKind::And: return connective(expr->args, false);
      case ExprKind::Or: return connective(expr->args, true);
      case ExprKind::Case: return first_branch(expr->args);
      case ExprKind::Coalesce: return first_present(expr);
      default: break;
    }
    std::vector<Value> args;
    args.reserve(expr->args.size());
    size_t held_bytes = 0;
    MemoryCharge charge;
    for (const Expr* arg : expr->args) {
      Result value = evaluate(arg);
      if (!value) return value;
      count_work(kStepsOfOneTerm + text_bytes(*value));
      charge.resize(held_bytes += text_bytes(*value));
      args.push_back(std::move(*value));
    }
    switch (expr->kind) {
      case ExprKind::Cast: return cast_value(args[0], expr->type);
      case ExprKind::Compare: return compare_constants(expr->comparison, args[0], args[1]);
      case ExprKind::InList: return in_list(args[0], std::span(args).subspan(1));
      case ExprKind::IsNull: return Value::boolean(args[0].is_null());
      case ExprKind::Not: return args[0].is_null() ? args[0] : Value::boolean(!args[0].as_bool());
      default: return call(*expr->function, args, expr->type);
    }
  }

  Result call(const ScalarFunction& function, std::span<const Value> args, DataType type) const {
    if (function.trait == ScalarTrait::CurrentTime)
      return cast_value(Value::integer(kTimestampTz, now_), type);
    if (function.make_kernel == nullptr) return std::nullopt;
    Signature signature{.result = type};
    FewArguments<const Value*> constants;
    for (const Value& arg : args) {
      if (function.strict && arg.is_null()) return Value::null(type);
      signature.arguments.push_back(arg.type());
      constants.push_back(&arg);
    }
    return run_on_values(*function.make_kernel(signature, constants), args, type);
  }

  static Value in_list(const Value& tested, std::span<const Value> candidates) {
    Value result = Value::boolean(false);
    for (const Value& candidate : candidates) {
      Value equal = compare_constants(Comparison::Equal, tested, candidate);
      if (equal.is_null()) {
        result = std::move(equal);
      } else if (equal.as_bool()) {
        return equal;
      }
    }
    return result;
  }

  Result connective(ExprList terms, bool decisive) {
    bool unknown = false;
    for (const Expr* term : terms) {
      Result value = evaluate(term);
      if (!value || (!value->is_null() && value->as_bool() == decisive)) return value;
      unknown = unknown || value->is_null();
    }
    return unknown ? Value::null(kBool) : Value::boolean(!decisive);
  }

  Result first_branch(ExprList args) {
    for (; args.size() > 1; args = args.subspan(2)) {
      const Result condition = evaluate(args[0]);
      if (!condition) return std::nullopt;
      if (!condition->is_null() && condition->as_bool()) return evaluate(args[1]);
    }
    return evaluate(args[0]);
  }

  Result first_present(const Expr* expr) {
    for (const Expr* term : expr->args) {
      Result value = evaluate(term);
      if (!value || !value->is_null()) return value;
    }
    return Value::null(expr->type);
  }

  int64_t now_;
  absl::flat_hash_map<const Expr*, Result> remembered_;
  size_t remembered_bytes_ = 0;
  MemoryCharge remembered_charge_;
};

}  // namespace

std::optional<Value> try_evaluate(const Expr* expr) {
  return expr->volatility == Volatility::Immutable ? try_evaluate(expr, 0) : std::nullopt;
}

std::optional<Value> try_evaluate(const Expr* expr, int64_t now) {
  if (!expr->is_constant()) return std::nullopt;
  try {
    return ConstantEvaluator(now).evaluate(expr);
  } catch (const Error&) {
    // Throws again if the error came from the work meter.
    check_work();
    return std::nullopt;
  }
}

}  // namespace sextant
