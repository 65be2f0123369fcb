#pragma once

#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "optimizer/functions/kernel.h"
#include "optimizer/types/text_errors.h"

// The three loops that scalar kernels are made from. From fastest to slowest, they are
// total_kernel, checked_kernel and row_kernel.

namespace sextant {

using KernelPointer = std::unique_ptr<ScalarKernel>;
using Arguments = std::span<const Vector>;
using Constants = std::span<const Value* const>;

// `body(args, result)` does the whole batch.
template <typename Body>
KernelPointer batch_kernel(Body body) {
  class Kernel final : public ScalarKernel {
   public:
    explicit Kernel(Body body) : body_(std::move(body)) {}
    void run(Arguments args, VectorBuffer& result) override { body_(args, result); }

   private:
    Body body_;
  };
  return std::make_unique<Kernel>(std::move(body));
}

// Calls `body(inputs...)` with the values of each argument, as arrays of the types given.
template <typename... Inputs, typename Body>
auto with_values(Arguments args, Body body) {
  return [&]<size_t... Index>(std::index_sequence<Index...>) {
    return body(args[Index].template values<Inputs>()...);
  }(std::index_sequence_for<Inputs...>{});
}

// `op(inputs...)` gives the result and cannot fail, so it runs on NULL slots too, without branches.
template <typename Result, typename... Inputs, typename Op>
KernelPointer total_kernel(Op op) {
  return batch_kernel([op = std::move(op)](Arguments args, VectorBuffer& result) {
    with_values<Inputs...>(args, [&](const Inputs*... inputs) {
      Result* __restrict out = result.values<Result>();
      const size_t size = result.size();
      for (size_t i = 0; i < size; ++i) out[i] = static_cast<Result>(op(inputs[i]...));
    });
  });
}

// Throws the error for a row on which an operation failed.
using FailureReport = void (*)(Arguments args, size_t row, DataType result);

[[noreturn]] inline void report_overflow(Arguments /*args*/, size_t /*row*/, DataType result) {
  fail_out_of_range(result);
}

// `op(inputs..., out)` returns whether it failed. It runs on NULL slots too. Only if it failed
// somewhere is the batch searched for a failing row that is not NULL.
template <typename Result, typename... Inputs, typename Op>
KernelPointer checked_kernel(Op op, FailureReport report = report_overflow) {
  return batch_kernel([op, report](Arguments args, VectorBuffer& result) {
    with_values<Inputs...>(args, [&, op](const Inputs*... inputs) {
      Result* __restrict out = result.values<Result>();
      const Vector rows = result.vector();
      unsigned failed = 0;
      for (size_t i = 0; i < rows.size(); ++i) {
        failed |= static_cast<unsigned>(op(inputs[i]..., out[i]));
      }
      for (size_t i = 0; failed != 0 && i < rows.size(); ++i) {
        if (!op(inputs[i]..., out[i])) continue;
        if (!rows.is_null(i)) report(args, i, rows.type());
        out[i] = Result{};
      }
    });
  });
}

// `body(args, row, result)` sets one valid row, and may throw. Use this where a row's work far
// exceeds the cost of an indirect call.
KernelPointer row_kernel(std::function<void(Arguments, size_t, VectorBuffer&)> body);

// Reads an integer or an unscaled decimal, whatever its representation.
inline Int128 exact_at(const Vector& vector, size_t row) {
  switch (vector.type().representation()) {
    case Representation::Int32: return vector.at<int32_t>(row);
    case Representation::Int64: return vector.at<int64_t>(row);
    default: return vector.at<Int128>(row);
  }
}
// Throws OutOfRange if there is no value, or the result's type does not hold it.
void set_exact(VectorBuffer& result, size_t row, std::optional<Int128> value);

// As visit_representation, for an integer or decimal type.
template <typename Visitor>
KernelPointer visit_exact(DataType type, Visitor visitor) {
  switch (type.representation()) {
    case Representation::Int32: return visitor(std::type_identity<int32_t>{});
    case Representation::Int64: return visitor(std::type_identity<int64_t>{});
    default: return visitor(std::type_identity<Int128>{});
  }
}

[[noreturn]] void fail_division_by_zero();
[[noreturn]] void fail_argument(const std::string& message);

}  // namespace sextant
