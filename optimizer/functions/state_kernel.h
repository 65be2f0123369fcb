#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <utility>

#include "optimizer/functions/kernel.h"
#include "optimizer/functions/kernel_loops.h"
#include "optimizer/types/work_meter.h"

namespace sextant {

using AggregatePointer = std::unique_ptr<AggregateKernel>;

// Holds a value that would otherwise need more alignment than a state has.
template <typename T>
class alignas(8) Unaligned {
 public:
  T get() const { return std::bit_cast<T>(held_); }
  void set(T value) { held_ = std::bit_cast<Held>(value); }

 private:
  using Held = std::conditional_t<sizeof(T) == 16, std::array<uint64_t, 2>, T>;

  Held held_;
};

// Makes a kernel of an `Op` that describes one state:
//
//   using Input;     the C++ type of the first argument
//   struct State;    all zeros at first
//   void add(State&, const Input&, StringHeap&), or for two arguments
//   void add(State&, const Input&, const Vector& second, size_t row, StringHeap&)
//   void merge(State&, const State&, StringHeap&)
//   void finish(const State&, VectorBuffer& result, size_t row)
template <typename Op>
class StateKernel final : public AggregateKernel {
 public:
  using State = Op::State;
  using Input = Op::Input;
  static_assert(std::is_trivially_copyable_v<State> && alignof(State) == 8);

  explicit StateKernel(Op op) : op_(std::move(op)) {}

  size_t state_size() const override { return sizeof(State); }

  void update(AggregateStates states, std::span<const uint32_t> groups, Arguments args,
              StringHeap& heap) const override {
    for_each_valid<Input>(args[0], [&, states, groups](size_t row, const Input& value) {
      add(state_at(states[groups[row]]), value, args, row, heap);
    });
  }

  void update_one(std::byte* state, size_t /*size*/, Arguments args,
                  StringHeap& heap) const override {
    State local = state_at(state);
    for_each_valid<Input>(
        args[0], [&](size_t row, const Input& value) { add(local, value, args, row, heap); });
    state_at(state) = local;
  }

  void merge(AggregateStates targets, Selection target_groups, AggregateStates sources,
             Selection source_groups, StringHeap& heap) const override {
    for (size_t i = 0; i < target_groups.size(); ++i) {
      op_.merge(state_at(targets[target_groups[i]]), state_at(sources[source_groups[i]]), heap);
    }
  }

  void finish(AggregateStates states, Selection groups, VectorBuffer& result) const override {
    result.reset(groups.size());
    for (size_t i = 0; i < groups.size(); ++i) op_.finish(state_at(states[groups[i]]), result, i);
  }

 private:
  static State& state_at(std::byte* bytes) {
    return *static_cast<State*>(static_cast<void*>(bytes));
  }

  void add(State& state, const Input& value, Arguments args, size_t row, StringHeap& heap) const {
    if constexpr (std::is_same_v<Input, StringRef>) count_work(value.size());
    if constexpr (requires { op_.add(state, value, heap); }) {
      op_.add(state, value, heap);
    } else {
      op_.add(state, value, args.back(), row, heap);
    }
  }

  Op op_;
};

template <typename Op>
AggregatePointer state_kernel(Op op = {}) {
  return std::make_unique<StateKernel<Op>>(std::move(op));
}

// A growable byte string for an aggregate's state, stored in a StringHeap. Its capacity doubles as
// it grows, so that it wastes at most as much of the heap as it uses.
class HeapBytes {
 public:
  std::string_view view() const { return {data_, size_}; }
  void clear() { size_ = 0; }
  void append(std::string_view bytes, StringHeap& heap) {
    const size_t needed = size_ + bytes.size();
    if (needed > capacity_) {
      check_string_size(needed);
      capacity_ = std::min(std::max(needed, 2 * size_t{capacity_}), kMaxStringBytes);
      char* larger = heap.allocate(capacity_);
      view().copy(larger, size_);
      data_ = larger;
    }
    bytes.copy(data_ + size_, bytes.size());
    size_ = needed;
  }

 private:
  char* data_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace sextant
