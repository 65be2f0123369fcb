#pragma once

#include <filesystem>

#include <string_view>

// A Delta Lake, Iceberg or Hudi table keeps the Parquet files of deleted and replaced rows, and
// only its log says which files count. These throw FailedPrecondition, naming the format.

namespace sextant {

void refuse_if_table_format(const std::filesystem::path& folder);
// Also checks the folders above, since one partition of such a table may hold deleted rows too.
void refuse_if_within_table_format(const std::filesystem::path& folder);

// For a store without folders: throws if the file is part of such a table's log.
void refuse_if_log_of_table_format(std::string_view path);

}  // namespace sextant
