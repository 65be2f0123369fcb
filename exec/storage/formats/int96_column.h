#pragma once

#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include <cstddef>
#include <memory>

#include "optimizer/types/vector.h"

namespace sextant {

// Reads the timestamps of Spark, Hive and Impala. Arrow takes their two parts for unsigned, which
// garbles those that Spark has let wrap round.
class Int96Column {
 public:
  // The column is not nested.
  Int96Column(parquet::ParquetFileReader& file, int column) : file_(&file), column_(column) {}

  // Replaces the contents of `out` with the next rows. Gives whether any lost nanoseconds.
  bool read(size_t rows, VectorBuffer& out);

 private:
  parquet::ParquetFileReader* file_;
  int column_;
  int next_group_ = 0;
  std::shared_ptr<parquet::Int96Reader> reader_;
};

}  // namespace sextant
