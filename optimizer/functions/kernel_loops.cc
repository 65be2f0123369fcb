#include "optimizer/functions/kernel_loops.h"

#include "optimizer/types/decimal.h"
#include "optimizer/types/error.h"
#include "optimizer/types/work_meter.h"

namespace sextant {

KernelPointer row_kernel(std::function<void(Arguments, size_t, VectorBuffer&)> body) {
  constexpr uint64_t kStepsOfOneCall = 16;
  return batch_kernel([body = std::move(body)](Arguments args, VectorBuffer& result) {
    const Vector rows = result.vector();
    for (size_t row = 0; row < rows.size(); ++row) {
      if (rows.is_null(row)) {
        result.set_null(row);
      } else {
        count_work(kStepsOfOneCall);
        body(args, row, result);
      }
    }
  });
}

void set_exact(VectorBuffer& result, size_t row, std::optional<Int128> value) {
  if (!value || !exact_range(result.type()).contains(*value)) fail_out_of_range(result.type());
  switch (result.type().representation()) {
    case Representation::Int32: result.values<int32_t>()[row] = static_cast<int32_t>(*value); break;
    case Representation::Int64: result.values<int64_t>()[row] = static_cast<int64_t>(*value); break;
    default: result.values<Int128>()[row] = *value;
  }
}

void fail_division_by_zero() { throw Error(ErrorCode::InvalidArgument, "division by zero"); }

void fail_argument(const std::string& message) { throw Error(ErrorCode::InvalidArgument, message); }

}  // namespace sextant
