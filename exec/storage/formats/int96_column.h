#pragma once

#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "exec/storage/formats/arrow_import.h"
#include "optimizer/types/vector.h"

namespace sextant {

// Reads Parquet's INT96 timestamps, which Spark, Hive and Impala write as a Julian day and
// nanoseconds. Arrow's reader treats both parts as unsigned, which garbles the extreme values that
// have overflowed in Spark.
class Int96Column {
 public:
  // The column must not be nested.
  Int96Column(parquet::ParquetFileReader& file, int column) : file_(&file), column_(column) {}

  // Replaces the contents of `out` with the next rows. See import_array.
  Losses read(size_t rows, VectorBuffer& out);
  // Formats a row of the last read() with all nine digits of its fraction of a second.
  std::string exact_text(size_t row) const;

 private:
  parquet::ParquetFileReader* file_;
  int column_;
  int next_group_ = 0;
  std::shared_ptr<parquet::Int96Reader> reader_;
  std::vector<std::pair<int64_t, int64_t>> micros_and_nanos_;  // for each row of the last read
};

}  // namespace sextant
