#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "optimizer/types/vector.h"

namespace sextant {

// Computes one overload of a scalar function over a batch. It may keep scratch state, so each
// thread has its own.
class ScalarKernel {
 public:
  virtual ~ScalarKernel() = default;

  // The arguments are flat and as long as `result`, which has just been reset. For a strict
  // function, `result` is already NULL wherever an argument is. The kernel must set every value,
  // and may fail only for a row that is not NULL. Long strings of the result may point into the
  // arguments.
  virtual void run(std::span<const Vector> args, VectorBuffer& result) = 0;
};

// The states of one aggregate: that of group g is at `first + g * stride`. They may be an array of
// their own or a field of wider rows, and need no more than 8-byte alignment.
struct AggregateStates {
  std::byte* first = nullptr;
  size_t stride = 0;

  std::byte* operator[](size_t group) const { return first + (group * stride); }
};

// Computes one overload of an aggregate. It keeps nothing itself, so threads may share it.
//
// A state is plain bytes: it starts as all zeros, may be moved with memcpy, and is never destroyed.
// What does not fit in it lives in the heap that is passed along, which must outlive the state.
//
// Arguments may have any encoding. The kernel skips NULLs. The caller handles DISTINCT, FILTER and
// ORDER BY.
class AggregateKernel {
 public:
  virtual ~AggregateKernel() = default;

  // The bytes of one state, which must be a multiple of 8.
  virtual size_t state_size() const = 0;

  // Adds row i of the arguments to the state of `groups[i]`.
  virtual void update(AggregateStates states, std::span<const uint32_t> groups,
                      std::span<const Vector> args, StringHeap& heap) const = 0;
  // Adds all `size` rows to one state.
  virtual void update_one(std::byte* state, size_t size, std::span<const Vector> args,
                          StringHeap& heap) const = 0;
  // Merges the state of `source_groups[i]` into that of `target_groups[i]`, as if its rows came
  // later. The sources are left as they were, and the targets do not depend on the sources' heap.
  virtual void merge(AggregateStates targets, Selection target_groups, AggregateStates sources,
                     Selection source_groups, StringHeap& heap) const = 0;
  // Replaces the contents of `result` with a row for each of `groups`. `result` owns its strings.
  // The states are left as they were, and may take more rows.
  virtual void finish(AggregateStates states, Selection groups, VectorBuffer& result) const = 0;
};

}  // namespace sextant
