#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "exec/cache/column_source.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

// A data file is Parquet with one row group and checksummed pages. A column is found by its field
// id, which is Column::id.

namespace sextant {

// Makes the file, syncs it and gives its size. Throws Unavailable if the disk refuses.
uint64_t write_parquet(const std::string& path, std::span<const Column> columns, const Batch& rows);

// Throws DataLoss unless the file soundly holds that many rows of the column.
exec::DecodedColumn read_parquet_column(const std::string& path, const Column& column,
                                        uint32_t rows);

}  // namespace sextant
