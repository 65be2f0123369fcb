#pragma once

#include <cstddef>
#include <vector>

#include "exec/data/row_buffer.h"

namespace sextant::exec {

// Concatenates several RowBuffers, the parts, into one. The bytes of long strings are not copied:
// the result takes over the heaps that hold them.
class Concatenation {
 public:
  Concatenation(std::span<const DataType> types, std::vector<RowBuffer> parts,
                MemoryBudget& budget);

  size_t parts() const { return parts_.size(); }
  // Copies one part into the result, and frees that part's columns. Threads may copy different
  // parts at once.
  void copy(size_t part);
  // Returns the result. Every part must have been copied.
  RowBuffer finish() &&;

 private:
  std::vector<RowBuffer> parts_;
  std::vector<size_t> firsts_;  // for each part, its first row in the result
  RowBuffer whole_;
  std::vector<uint8_t*> validities_;  // for each column; null if no part may have NULLs in it
};

}  // namespace sextant::exec
