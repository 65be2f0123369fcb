#pragma once

#include <functional>
#include <memory>

#include "exec/operators/collector.h"

// An operator whose input has spilled splits it into parts, which are hash partitions on its keys.
// Rows with equal keys land in the same part, so each thread can process one part at a time.

namespace sextant::exec {

// Chooses a number of parts such that each fits in one thread's memory, unless the keys are skewed.
uint32_t count_parts(const QueryContext& context, const Chunks& rows, size_t other_bytes = 0);

// Makes `count` empty lists with the same columns as `rows`. They spill all that is added to them.
ChunkLists make_parts(const Chunks& rows, uint32_t count);

// Adds the steps that copy the rows to the parts.
void partition_rows(Builder& builder, const PlanNode& node, const std::shared_ptr<Chunks>& rows,
                    Positions keys, const ChunkLists& parts);

// Returns a source with one morsel for each part, which holds all the rows of `open(part)`.
std::shared_ptr<Source> part_by_part(size_t count,
                                     std::function<std::shared_ptr<Source>(size_t part)> open);

// Reads all the morsels of a source, in order.
class WholeReader {
 public:
  explicit WholeReader(std::shared_ptr<Source> source)
      : source_(std::move(source)), morsels_(source_->prepare()) {}

  const Batch* next();

 private:
  std::shared_ptr<Source> source_;
  size_t morsels_;
  size_t opened_ = 0;
  std::unique_ptr<Reader> reader_;
};

}  // namespace sextant::exec
