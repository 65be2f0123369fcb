#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "exec/cache/column_source.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

// A data file is Parquet with one row group and checksummed pages. A column is found by its field
// id, which is Column::id.

namespace parquet::arrow {
class FileReader;
}

namespace sextant {

// Writes and syncs a data file, and returns its size in bytes. Throws Unavailable on an I/O error.
uint64_t write_parquet(const std::string& path, std::span<const Column> columns, const Batch& rows);

// An open data file, which threads may share. Opening it takes time in proportion to its number of
// columns. The constructor and read() throw DataLoss if the file is damaged, and read() also if the
// file does not have `rows` rows of the column.
class ParquetFile {
 public:
  ParquetFile(const std::string& path, uint32_t rows);
  ~ParquetFile();

  size_t column_count() const { return places_.size(); }
  exec::DecodedColumn read(const Column& column) const;

 private:
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  absl::flat_hash_map<int64_t, int> places_;  // each field id's column index in the file
  uint32_t rows_;
};

}  // namespace sextant
