#include <gtest/gtest.h>

#include <set>
#include <string>

#include "optimizer/functions/cast.h"
#include "optimizer/functions/kernel.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/expr_factory.h"
#include "tests/unit/functions/samples.h"

// What rules rely on, checked for every function. The values of functions are tested in tests/sql.

namespace sextant {
namespace {

using TypeList = absl::InlinedVector<DataType, 4>;

// The overloads of up to two arguments.
std::vector<Signature> signatures_of(Resolver resolve) {
  std::vector<TypeList> lists{{}};
  for (const DataType a : kSampleTypes) {
    lists.push_back({a});
    for (const DataType b : kSampleTypes) lists.push_back({a, b});
  }
  std::vector<Signature> signatures;
  for (const TypeList& list : lists) {
    const std::optional<Signature> signature = resolve(list);
    if (!signature) continue;
    const Signature again = resolve(signature->arguments).value_or(Signature{});
    EXPECT_TRUE(again.arguments == signature->arguments && again.result == signature->result);
    if (signature->arguments == list) signatures.push_back(*signature);
  }
  return signatures;
}

std::vector<std::vector<Value>> argument_samples(const TypeList& types) {
  std::vector<std::vector<Value>> rows{{}};
  for (const DataType type : types) {
    std::vector<std::vector<Value>> longer;
    for (const Value& value : sample_values(type)) {
      for (const std::vector<Value>& row : rows) longer.emplace_back(row).push_back(value);
    }
    rows = std::move(longer);
  }
  return rows;
}

void check_call(ExprFactory& exprs, const ScalarFunction& function,
                const std::vector<Value>& values) {
  std::vector<const Expr*> args;
  std::string text(function.name);
  for (const Value& value : values) {
    args.push_back(exprs.literal(value));
    text += " " + value.to_string();
  }
  const Expr* call = exprs.call(function, args);
  const std::optional<Value> result = try_evaluate(call, 0);
  if (!result) {
    EXPECT_TRUE(call->can_fail || call->is_volatile()) << text;
  } else if (result->is_null()) {
    EXPECT_TRUE(function.creates_null || std::ranges::any_of(values, &Value::is_null)) << text;
  } else if (call->type.id == TypeId::Decimal) {
    EXPECT_TRUE(exact_range(call->type).contains(result->as_unscaled())) << text;
  }
}

TEST(Contract, FunctionsFailAndGiveNullOnlyIfTheySaySo) {
  Arena arena;
  ExprFactory exprs(arena);
  std::set<const ScalarFunction*> seen{nullptr};
  for (const std::string_view name : function_names()) {
    const ScalarFunction* function = find_scalar_function(name);
    if (!seen.insert(function).second) continue;
    for (const Signature& signature : signatures_of(function->resolve)) {
      for (const auto& values : argument_samples(signature.arguments))
        check_call(exprs, *function, values);
    }
  }
}

TEST(Contract, CastsFailOnlyIfTheySaySoAndLosslessOnesComeBack) {
  Arena arena;
  ExprFactory exprs(arena);
  for (const DataType from : kSampleTypes) {
    for (const DataType to : kSampleTypes) {
      if (!can_cast(from, to)) continue;
      for (const Value& value : sample_values(from)) {
        SCOPED_TRACE(value.to_string() + " as " + to.name());
        const Expr* cast = exprs.cast(exprs.literal(value), to);
        EXPECT_TRUE(try_evaluate(cast) || cast_can_fail(from, to));
        EXPECT_TRUE(!is_lossless_cast(from, to) || try_evaluate(exprs.cast(cast, from)) == value);
      }
    }
  }
}

// Aggregates rows [0, cut) into group 0 and the rest into group 1, then merges both into group 2.
VectorBuffer aggregate_in_parts(const AggregateFunction& function, const Vector& input,
                                size_t cut) {
  const Signature signature = function.resolve(std::array{input.type()}).value_or(Signature{});
  const auto kernel = function.make_kernel(signature);
  std::vector<std::byte> bytes(3 * kernel->state_size());
  const AggregateStates states{bytes.data(), kernel->state_size()};
  StringHeap heap;
  kernel->update_one(states[0], cut, std::array{input.slice(0, cut)}, heap);
  const std::vector<uint32_t> second(input.size() - cut, 1);
  kernel->update(states, second, std::array{input.slice(cut, second.size())}, heap);
  const std::array<uint32_t, 2> last{2, 2};
  kernel->merge(states, Selection(last), states, Selection::all(2), heap);
  VectorBuffer results(signature.result);
  kernel->finish(states, Selection::all(3), results);
  return results;
}

void check_parts(const AggregateFunction& function, DataType type) {
  VectorBuffer input(type);
  const std::vector<Value> samples = sample_values(type);
  for (const size_t sample : {1, 0, 2, 2}) input.append(samples[sample]);
  const Value whole = aggregate_in_parts(function, input.vector(), input.size()).vector().value(0);
  for (size_t cut = 0; cut <= input.size(); ++cut) {
    const VectorBuffer parts = aggregate_in_parts(function, input.vector(), cut);
    EXPECT_NEAR(parts.vector().value(2).to_double(), whole.to_double(), 1e-12);
    if (cut == 0) {
      EXPECT_NE(parts.vector().is_null(0), function.zero_over_no_rows);
    }
    if (function.combiner == nullptr) continue;
    EXPECT_EQ(
        aggregate_in_parts(*function.combiner, parts.vector().slice(0, 2), 2).vector().value(0),
        whole);
  }
}

TEST(Contract, AggregatesGiveTheSameWholeMergedOrCombined) {
  for (const std::string_view name : function_names()) {
    const AggregateFunction* function = find_aggregate_function(name);
    if (function == nullptr) continue;
    SCOPED_TRACE(name);
    for (const Signature& signature : signatures_of(function->resolve)) {
      if (signature.arguments.size() == 1) check_parts(*function, signature.arguments[0]);
    }
  }
}

TEST(Contract, AverageIsSumOverCount) {
  Arena arena;
  ExprFactory exprs(arena);
  for (const DataType type : {kInt32, kInt64, DataType::decimal(4, 2), DataType::decimal(38, 30)}) {
    VectorBuffer input(type);
    for (const char* text : {"-1", "-1", "0"}) input.append(Value::parse(type, text));
    const auto over_input = [&](std::string_view name) {
      return aggregate_in_parts(*find_aggregate_function(name), input.vector(), 1)
          .vector()
          .value(2);
    };
    const Value average = over_input("avg");
    const Expr* sum = exprs.literal(over_input("sum"));
    const Expr* quotient = exprs.call(builtin::kDivide, {exprs.cast(sum, as_decimal(sum->type)),
                                                         exprs.literal(over_input("count"))});
    EXPECT_EQ(try_evaluate(exprs.cast(quotient, average.type())), average);
    EXPECT_EQ(average, Value::parse(average.type(), "-0." + std::string(37, '6')));
  }
}

}  // namespace
}  // namespace sextant
