#pragma once

#include <cstdint>
#include <memory_resource>
#include <vector>

#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant::exec {

// All the rows of one column of one data file. It owns its strings, and has validity only if some
// row is NULL.
struct DecodedColumn {
  VectorBuffer entries;
  // The entry of each row; empty if row i is entry i. Strings with few distinct values are best
  // given this way: they are then filtered and grouped once for each value.
  std::pmr::vector<uint32_t> indices;

  Vector vector() const {
    if (indices.empty()) return entries.vector();
    return Vector::dictionary(entries.vector(), indices.data(), indices.size());
  }
};

// Where the executor gets the rows of owned tables.
class ColumnSource {
 public:
  virtual ~ColumnSource() = default;

  // Called from many threads at once. Throws if the file cannot be read.
  virtual DecodedColumn read(const DataFile& file, const Column& column) const = 0;
};

}  // namespace sextant::exec
