#include <gtest/gtest.h>
#include <sys/resource.h>

#include <chrono>
#include <ctime>
#include <deque>
#include <random>
#include <set>
#include <string>

#include "optimizer/functions/cast.h"
#include "optimizer/functions/kernel.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/expr_factory.h"
#include "optimizer/types/error.h"
#include "optimizer/types/work_meter.h"
#include "tests/unit/functions/samples.h"

// Every function gets a batch of huge arguments, under a small limit and a short deadline. Left to
// run, most of these calls would take minutes or gigabytes.

namespace sextant {
namespace {

using namespace std::chrono_literals;
using WallClock = std::chrono::steady_clock;
using ArgumentTypes = absl::InlinedVector<DataType, 4>;

constexpr size_t kBatchRows = 16'384;
constexpr size_t kMemoryLimit = size_t{16} << 20U;

class TightMeter final : public WorkMeter {
 public:
  void check(uint64_t /*steps*/) override {
    if (WallClock::now() > deadline_) throw Error(ErrorCode::DeadlineExceeded, "too late");
  }
  void charge(size_t bytes) override {
    if (held + bytes > kMemoryLimit) throw Error(ErrorCode::ResourceExhausted, "too much");
    held += bytes;
  }
  void release(size_t bytes) override { held -= bytes; }

  size_t held = 0;

 private:
  WallClock::time_point deadline_ = WallClock::now() + 2ms;
};

std::string repeated(std::string_view piece, size_t times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

std::string coin_tosses(size_t count) {
  std::minstd_rand random(count);
  std::string text;
  while (text.size() < count) text += (random() & 256U) == 0 ? 'a' : 'b';
  return text;
}

// One row for each value.
const VectorBuffer& huge_values(DataType type) {
  static std::deque<VectorBuffer> known;
  if (const auto found = std::ranges::find(known, type, &VectorBuffer::type); found != known.end())
    return *found;
  VectorBuffer& values = known.emplace_back(type);
  if (type == kString) {
    constexpr size_t kLong = size_t{1} << 20U;
    // Texts, then patterns that are hard to match in them.
    for (std::string text : {repeated("a", kLong), coin_tosses(kLong), repeated("%_", kLong / 2),
                             std::string("a*b|a"), std::string("([ab]*a[ab]{900}c)")}) {
      values.append(Value::string(std::move(text)));
    }
  } else if (type.is_integer()) {
    for (const int64_t count : {int64_t{200}, int64_t{100'000'000}}) {
      values.append(Value::integer(type, type == kInt16 ? 200 : count));
    }
  } else {
    values.append(sample_values(type).back());
  }
  return values;
}

std::vector<ArgumentTypes> overloads_of(Resolver resolve) {
  constexpr size_t kMostArguments = 4;
  std::vector<ArgumentTypes> lists{{}};
  std::vector<ArgumentTypes> overloads;
  for (size_t i = 0; i < lists.size(); ++i) {
    const std::optional<Signature> signature = resolve(lists[i]);
    if (signature && !std::ranges::contains(overloads, signature->arguments)) {
      overloads.push_back(signature->arguments);
    }
    if (lists[i].size() == kMostArguments) continue;
    for (const DataType type : {kString, kInt32, kInt64, kFloat64, kTimestamp, kInterval}) {
      ArgumentTypes longer = lists[i];
      longer.push_back(type);
      lists.push_back(std::move(longer));
    }
  }
  return overloads;
}

// Every combination of the huge values; past two arguments, a seeded few.
std::vector<Batch> huge_batches(const ArgumentTypes& types) {
  constexpr size_t kMostBatches = 40;
  std::vector<Batch> batches{{.size = kBatchRows}};
  for (const DataType type : types) {
    const Vector values = huge_values(type).vector();
    std::vector<Batch> wider;
    for (const Batch& batch : batches) {
      for (size_t row = 0; row < values.size(); ++row) {
        wider.emplace_back(batch).columns.push_back(Vector::constant(values, row, kBatchRows));
      }
    }
    batches = std::move(wider);
  }
  std::ranges::shuffle(batches, std::minstd_rand(batches.size()));
  batches.resize(std::min(batches.size(), kMostBatches));
  return batches;
}

size_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<size_t>(usage.ru_maxrss) << 10U;
}

// The bounds are far from both outcomes: they tell a call that stops from one that runs away.
template <typename Work>
void expect_bounded(std::string_view name, const Work& work) {
  const size_t resident_before = peak_resident_bytes();
  const std::clock_t start = std::clock();
  TightMeter meter;
  try {
    const MeterScope metered(meter);
    work();
  } catch (const Error& error) {
    EXPECT_NE(error.code(), ErrorCode::Internal) << name;
  }
  EXPECT_EQ(meter.held, 0U) << name;
  EXPECT_LT(std::clock() - start, 3 * CLOCKS_PER_SEC) << name;
  EXPECT_LT(peak_resident_bytes() - resident_before, 4 * kMemoryLimit) << name;
}

class HugeArguments : public testing::Test {
 protected:
  // `make` gives an expression over columns of these types.
  template <typename Make>
  void try_expression(std::string_view name, const ArgumentTypes& types, const Make& make) {
    std::vector<ColumnId> layout;
    ExprVector args;
    for (const DataType type : types) {
      args.push_back(exprs_.column(layout.emplace_back(exprs_.add_column({.type = type}))));
    }
    const Expr* expr = make(args);
    for (Batch& batch : huge_batches(types)) {
      // A constant would be computed only once.
      std::vector<VectorBuffer> copies(types.begin(), types.end());
      for (size_t i = 0; i < copies.size(); ++i) {
        batch.columns[i] = flatten(batch.columns[i], copies[i]);
      }
      expect_bounded(name, [&] { Evaluator({&expr, 1}, layout, 0).evaluate(batch); });
      ++calls_;
    }
  }

  Arena arena_;
  ExprFactory exprs_{arena_};
  size_t calls_ = 0;
};

TEST_F(HugeArguments, EveryScalarFunctionStops) {
  std::set<const ScalarFunction*> seen{nullptr};
  for (const std::string_view name : function_names()) {
    const ScalarFunction* function = find_scalar_function(name);
    if (!seen.insert(function).second) continue;
    const size_t calls_before = calls_;
    for (const ArgumentTypes& types : overloads_of(function->resolve)) {
      try_expression(name, types, [&](ExprList args) { return exprs_.call(*function, args); });
    }
    // Only these take more arguments than are tried here, and all of theirs are numbers.
    EXPECT_TRUE(calls_ > calls_before || name.starts_with("make_")) << name;
  }
}

TEST_F(HugeArguments, CastsAndComparisonsStop) {
  for (const DataType type : kSampleTypes) {
    if (!can_cast(kString, type)) continue;
    try_expression(type.name(), {kString},
                   [&](ExprList args) { return exprs_.cast(args[0], type); });
  }
  try_expression("<", {kString, kString},
                 [&](ExprList args) { return exprs_.compare(Comparison::Less, args[0], args[1]); });
  try_expression("IN", {kString, kString, kString},
                 [&](ExprList args) { return exprs_.in_list(args); });
}

TEST_F(HugeArguments, EveryAggregateStops) {
  for (const std::string_view name : function_names()) {
    const AggregateFunction* function = find_aggregate_function(name);
    if (function == nullptr) continue;
    for (const ArgumentTypes& types : overloads_of(function->resolve)) {
      const auto kernel = function->make_kernel(function->resolve(types).value_or(Signature{}));
      for (const Batch& batch : huge_batches(types)) {
        expect_bounded(name, [&] {
          std::vector<uint64_t> state(kernel->state_size() / sizeof(uint64_t));
          StringHeap heap;
          const HeapGuard guard;
          kernel->update_one(std::as_writable_bytes(std::span(state)).data(), batch.size,
                             batch.columns, heap);
        });
      }
    }
  }
}

}  // namespace
}  // namespace sextant
