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

  // The arguments are flat and as long as `result`, which has just been reset; for a strict
  // function its validity is already that of the arguments together. Sets every value, and fails
  // only for a row that is valid. Long strings of the result may point into the arguments.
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
// Arguments have any encoding. NULLs are skipped here; DISTINCT, FILTER and ORDER BY are the
// caller's.
class AggregateKernel {
 public:
  virtual ~AggregateKernel() = default;

  // A multiple of 8.
  virtual size_t state_size() const = 0;

  // Adds row i of the arguments to the state of `groups[i]`.
  virtual void update(AggregateStates states, std::span<const uint32_t> groups,
                      std::span<const Vector> args, StringHeap& heap) const = 0;
  // Adds all `size` rows to one state.
  virtual void update_one(std::byte* state, size_t size, std::span<const Vector> args,
                          StringHeap& heap) const = 0;
  // Adds the state of `source_groups[i]`, as later rows, to that of `target_groups[i]`. The sources
  // are left as they were, and the targets do not depend on the sources' heap.
  virtual void merge(AggregateStates targets, Selection target_groups, AggregateStates sources,
                     Selection source_groups, StringHeap& heap) const = 0;
  // Replaces the contents of `result` with a row for each of `groups`, which owns its strings. The
  // states are left as they were, and may take more rows.
  virtual void finish(AggregateStates states, Selection groups, VectorBuffer& result) const = 0;
};

}  // namespace sextant
