#include "optimizer/functions/comparison_kernels.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "optimizer/functions/kernel_loops.h"
#include "optimizer/types/hash.h"
#include "optimizer/types/ordering.h"

namespace sextant {
namespace {

// Every comparison is equality or "less", with the arguments swapped or the result inverted.
template <typename T>
void compare_values(Comparison op, Arguments args, uint8_t* __restrict out) {
  using enum Comparison;
  const bool swapped = op == Greater || op == LessOrEqual;
  const auto invert = static_cast<uint8_t>(!satisfies(std::weak_ordering::equivalent, op));
  const T* __restrict a = args[swapped ? 1 : 0].values<T>();
  const T* __restrict b = args[swapped ? 0 : 1].values<T>();
  const size_t size = args[0].size();
  if (mirrored(op) == op) {
    for (size_t i = 0; i < size; ++i) out[i] = static_cast<uint8_t>(is_equal(a[i], b[i])) ^ invert;
  } else {
    for (size_t i = 0; i < size; ++i) out[i] = static_cast<uint8_t>(!is_less(a[i], b[i])) ^ invert;
  }
}

void compare_nulls(Comparison op, Arguments args, uint8_t* out) {
  if (!args[0].may_have_nulls() && !args[1].may_have_nulls()) return;
  for (size_t i = 0; i < args[0].size(); ++i) {
    const bool a = args[0].is_null(i);
    const bool b = args[1].is_null(i);
    if (a || b) out[i] = static_cast<uint8_t>(satisfies(a <=> b, op));
  }
}

// A few candidates are each compared with the whole batch; more are put in a hash table.
template <typename T>
class InListKernel final : public ScalarKernel {
 public:
  InListKernel(DataType type, Constants candidates) : candidates_(type) {
    for (const Value* candidate : candidates) {
      has_null_ = has_null_ || candidate->is_null();
      if (!candidate->is_null()) candidates_.append(*candidate);
    }
    if (candidates_.size() <= kMaxScanned) return;
    slots_.assign(std::bit_ceil(4 * candidates_.size()), nullptr);
    for (const T& candidate : this->candidates()) slots_[find_slot(candidate)] = &candidate;
  }

  void run(Arguments args, VectorBuffer& result) override {
    const T* __restrict values = args[0].values<T>();
    uint8_t* __restrict out = result.values<uint8_t>();
    const size_t size = result.size();
    if (slots_.empty()) {
      std::fill_n(out, size, 0);
      for (const T candidate : candidates()) {
        for (size_t i = 0; i < size; ++i)
          out[i] |= static_cast<uint8_t>(is_equal(values[i], candidate));
      }
    } else {
      for (size_t i = 0; i < size; ++i) out[i] = slots_[find_slot(values[i])] != nullptr ? 1 : 0;
    }
    if (!has_null_) return;
    uint8_t* valid = result.validity();
    for (size_t i = 0; i < size; ++i) valid[i] &= out[i];
  }

 private:
  static constexpr size_t kMaxScanned = 64 / std::max(sizeof(T), size_t{4});

  std::span<const T> candidates() { return {candidates_.values<T>(), candidates_.size()}; }

  size_t find_slot(const T& value) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = hash_of(value) & mask;
    while (slots_[slot] != nullptr && !is_equal(*slots_[slot], value)) slot = (slot + 1) & mask;
    return slot;
  }

  VectorBuffer candidates_;
  std::vector<const T*> slots_;
  bool has_null_ = false;
};

}  // namespace

KernelPointer make_comparison_kernel(Comparison op, DataType type) {
  const auto loop = visit_representation(
      type.representation(), []<typename T>(std::type_identity<T>) { return &compare_values<T>; });
  return batch_kernel([op, loop](Arguments args, VectorBuffer& result) {
    loop(op, args, result.values<uint8_t>());
    if (!is_strict(op)) compare_nulls(op, args, result.values<uint8_t>());
  });
}

KernelPointer make_in_list_kernel(DataType type, Constants candidates) {
  return visit_representation(type.representation(),
                              [&]<typename T>(std::type_identity<T>) -> KernelPointer {
                                return std::make_unique<InListKernel<T>>(type, candidates);
                              });
}

KernelPointer make_is_null_kernel() {
  return batch_kernel([](Arguments args, VectorBuffer& result) {
    const std::span out(result.values<uint8_t>(), result.size());
    if (const uint8_t* valid = args[0].validity()) {
      std::transform(valid, valid + out.size(), out.begin(), [](uint8_t bit) { return bit ^ 1; });
    } else {
      std::ranges::fill(out, 0);
    }
  });
}

KernelPointer make_not_kernel() {
  return total_kernel<uint8_t, uint8_t>([](uint8_t value) { return value ^ 1; });
}

}  // namespace sextant
