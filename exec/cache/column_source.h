#pragma once

#include <cstdint>
#include <memory_resource>
#include <vector>

#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant::exec {

// All the rows of one column of one data file. It owns its strings, and has validity bytes only if
// some row is NULL.
struct DecodedColumn {
  VectorBuffer entries;
  // For a dictionary-encoded column, the index of each row's entry. Empty if row i is entry i.
  // Strings with few distinct values should be encoded this way, since they are then filtered and
  // grouped once for each value rather than each row.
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
