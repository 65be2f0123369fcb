#pragma once

#include <functional>
#include <memory>

#include "exec/operators/collector.h"

// An operator whose rows have spilled cuts them into parts by the hash of its keys, and works on
// one part at a time on each thread.

namespace sextant::exec {

// So that each part fits in a thread's share of the memory, if the keys are even.
uint32_t count_parts(const QueryContext& context, const Chunks& rows, size_t other_bytes = 0);

// Empty lists for rows like these.
ChunkLists make_parts(const Chunks& rows, uint32_t count);

// Adds the steps that copy the rows to the parts.
void deal_out(Builder& builder, const PlanNode& node, const std::shared_ptr<Chunks>& rows,
              Positions keys, const ChunkLists& parts);

// Each morsel is all the rows of the source that `open` gives for it.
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
