#pragma once

#include <parquet/file_reader.h>

#include <cstdint>
#include <span>

namespace sextant {

// Chooses how many rows of a row group to decode at once, so that the given leaf columns take a few
// megabytes. The sizes in the footer are not enough to tell, since a dictionary stores a long
// string once however many rows repeat it.
int64_t parquet_batch_rows(parquet::RowGroupReader& group, std::span<const int> leaves);

}  // namespace sextant
