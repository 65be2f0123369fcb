#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "optimizer/catalog/table.h"

// What can be learned of a data file from its bytes alone. These throw DataLoss if it is missing or
// damaged.

namespace sextant {

uint64_t checksum_of(const std::filesystem::path& path);

// Checks every byte. A file of format 1 has no checksum, so its columns are decoded instead.
void check_contents(const std::filesystem::path& path, const DataFile& file,
                    std::span<const Column> columns);

// Whether the file was completely written, judged by Parquet's closing magic bytes. A file that
// cannot be opened counts as finished. Never throws.
bool is_finished(const std::filesystem::path& path);

struct FileShape {
  std::vector<Column> columns;  // their names, types and ids
  uint32_t rows = 0;
};

FileShape shape_of(const std::filesystem::path& path);

}  // namespace sextant
