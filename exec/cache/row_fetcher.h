#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "exec/cache/stored_table.h"

namespace sextant::exec {

// Reads rows of a table by position, for one thread. It decodes only the files that hold those
// rows.
class RowFetcher {
 public:
  RowFetcher(const StoredTable& table, std::vector<Ordinal> ordinals);

  // Writes to `out` a vector for each of `columns`, which are indexes into the constructor's
  // `ordinals`. The vectors are valid until the next call. With `has_missing`, a position may be
  // kNoRow, which gives NULLs.
  void fetch(std::span<const size_t> columns, Selection positions, bool has_missing, Vector* out);

 private:
  struct FetchedColumn {
    std::vector<PinnedColumn> files;
    VectorBuffer copied;
    std::vector<uint32_t> scratch;
  };

  void locate(Selection positions, bool has_missing);
  const Vector& pin(size_t column, size_t file);
  Vector copy_values(size_t column, size_t size);

  const StoredTable& table_;
  std::vector<Ordinal> ordinals_;
  std::vector<FetchedColumn> columns_;
  size_t pinned_ = 0;
  bool in_one_file_ = false;     // whether all the positions are in the file files_[0]
  std::vector<uint32_t> files_;  // the file of each position
  std::vector<uint32_t> rows_;   // the row number of each position within its file
};

}  // namespace sextant::exec
