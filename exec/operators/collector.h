#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "exec/operators/builder.h"

namespace sextant::exec {

// Rows that threads set down in chunks, to be read when all have finished.
class Chunks {
 public:
  // Small enough to grow in cache.
  static constexpr size_t kChunkRows = size_t{1} << 15U;

  Chunks(Types types, MemoryBudget& budget) : types_(std::move(types)), budget_(budget) {}

  RowBuffer new_chunk() const { return {types_, budget_}; }
  void add(uint64_t sequence, RowBuffer chunk);

  // These give the rows in order of sequence.
  std::vector<const RowBuffer*> list();
  RowBuffer take_all();
  RowBuffer copy_all();

 private:
  Types types_;
  MemoryBudget& budget_;
  std::mutex mutex_;
  std::vector<std::pair<uint64_t, RowBuffer>> chunks_;
  bool in_order_ = true;
};

// Adds the steps that copy those columns of the stream's rows, in order.
void collect(Builder& builder, const PlanNode& node, Stream stream, Positions columns,
             std::shared_ptr<Chunks> chunks);

}  // namespace sextant::exec
