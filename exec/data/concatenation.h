#pragma once

#include <cstddef>
#include <vector>

#include "exec/data/row_buffer.h"

namespace sextant::exec {

// Makes one buffer of the rows of several, in order. Long strings stay where they are.
class Concatenation {
 public:
  Concatenation(std::span<const DataType> types, std::vector<RowBuffer> parts,
                MemoryBudget& budget);

  size_t parts() const { return parts_.size(); }
  // Frees the part's columns. Threads may copy different parts at once.
  void copy(size_t part);
  // When every part has been copied.
  RowBuffer finish() &&;

 private:
  std::vector<RowBuffer> parts_;
  std::vector<size_t> firsts_;  // by part
  RowBuffer whole_;
  std::vector<uint8_t*> validities_;  // by column; null if no part has one
};

}  // namespace sextant::exec
