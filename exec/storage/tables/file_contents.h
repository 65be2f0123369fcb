#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "optimizer/catalog/table.h"

// Functions that inspect a data file's bytes directly. They throw DataLoss if the file is missing
// or damaged.

namespace sextant {

uint64_t checksum_of(const std::filesystem::path& path);

// Verifies the file's size and checksum. A file written in format 1, that of the first release, has
// no checksum, so `columns` are decoded instead.
void check_contents(const std::filesystem::path& path, const DataFile& file,
                    std::span<const Column> columns);

// Whether the file was completely written, judged by Parquet's closing magic bytes. A file that
// cannot be opened counts as finished. Never throws.
bool is_finished(const std::filesystem::path& path);

struct FileShape {
  std::vector<Column> columns;  // only their names, types and ids are set
  uint32_t rows = 0;
};

FileShape shape_of(const std::filesystem::path& path);

}  // namespace sextant
