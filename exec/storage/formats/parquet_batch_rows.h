#pragma once

#include <parquet/file_reader.h>

#include <cstdint>
#include <span>

namespace sextant {

// How many rows of a row group to decode at once, so that these leaf columns take a few megabytes.
// The footer's sizes are not enough: a dictionary lets one long text stand for any number.
int64_t parquet_batch_rows(parquet::RowGroupReader& group, std::span<const int> leaves);

}  // namespace sextant
