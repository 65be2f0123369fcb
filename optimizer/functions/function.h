#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "optimizer/types/data_type.h"
#include "optimizer/types/value.h"

namespace sextant {

class ScalarKernel;
class AggregateKernel;
struct NativeCall;

enum class Volatility : uint8_t {
  Immutable,
  Stable,    // one value throughout a statement, like now()
  Volatile,  // a new value at each call, like random()
};

// The overload that fits a call. The caller casts each argument to the type given here.
struct Signature {
  absl::InlinedVector<DataType, 4> arguments;
  DataType result;
  bool can_fail = false;
};

// Finds the overload for the argument types, or returns nothing if none fits. Resolving a
// signature's own argument types must give the same signature.
using Resolver = std::optional<Signature> (*)(std::span<const DataType> arguments);

// What the estimator may assume about a function.
enum class ScalarTrait : uint8_t {
  None,
  PatternMatch,  // LIKE; its arguments are the text and the pattern
  Sum,
  Difference,
  Truncation,  // rounds its last argument, and preserves that argument's order
  DatePart,    // its arguments are a field's name and a date or timestamp
  CurrentTime,
};

struct ScalarFunction {
  std::string_view name;
  std::string_view infix;  // the operator that spells it, if any
  std::string_view substrait_name;
  Resolver resolve = nullptr;
  // `constants` has a value for each argument that is a literal, else nullptr.
  std::unique_ptr<ScalarKernel> (*make_kernel)(const Signature& signature,
                                               std::span<const Value* const> constants) = nullptr;
  // Whether these literals rule out the failure that the signature allows, as in x % 10. Optional.
  bool (*is_safe_with)(const Signature& signature,
                       std::span<const Value* const> constants) = nullptr;
  Volatility volatility = Volatility::Immutable;
  bool strict = true;         // NULL in any argument gives NULL
  bool creates_null = false;  // may give NULL when no argument is NULL
  ScalarTrait trait = ScalarTrait::None;
  float cost = 1;  // the cost of one call, in integer additions
  // The signature of a declared function, which only an engine can run. Such a function has no
  // `resolve` and no kernel.
  const Signature* declared = nullptr;
  const NativeCall* native = nullptr;  // set for an engine's own call, as the query wrote it
};

// What rules and the estimator may assume about an aggregate.
enum class AggregateTrait : uint8_t {
  None,
  Count,  // counts rows, or an argument's non-NULL values; 0 over no rows
  Sum,
  Average,  // the quotient of the Sum and the Count of its argument
  Pick,     // gives one of its inputs: min, max, any_value
};

struct AggregateFunction {
  std::string_view name;
  std::string_view substrait_name;
  Resolver resolve = nullptr;
  std::unique_ptr<AggregateKernel> (*make_kernel)(const Signature& signature) = nullptr;
  // The aggregate that merges results over parts of a group into the result over the whole, as a
  // sum merges counts. Its result has the same type, so the state that travels between two phases
  // is an ordinary value. An aggregate without a combiner runs in one phase.
  const AggregateFunction* combiner = nullptr;
  AggregateTrait trait = AggregateTrait::None;
  bool zero_over_no_rows = false;  // like count and its combiner; any other gives NULL
  bool ignores_duplicates = false;
  bool depends_on_order = false;  // the result depends on the order of the input rows
  bool creates_null = false;      // may give NULL over rows without NULLs
  // Set for an engine's own aggregate that may give a value other than NULL over no rows.
  bool unknown_over_no_rows = false;
  const NativeCall* native = nullptr;
};

enum class WindowKind : uint8_t {
  RowNumber,
  Rank,
  DenseRank,
  PercentRank,
  CumeDist,
  Ntile,
  Lag,
  Lead,
  FirstValue,
  LastValue,
  NthValue,
};

// A function that exists only over a window. Any aggregate may be used over one as well.
struct WindowFunction {
  std::string_view name;
  Resolver resolve = nullptr;
  WindowKind kind = WindowKind::RowNumber;
  const NativeCall* native = nullptr;
};

}  // namespace sextant
