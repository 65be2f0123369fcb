#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace sextant {

// A data file's name records whether its write was committed. So a pending file that the catalog
// does not list is only a leftover, while an unlisted settled file can show that the catalog is out
// of date.
enum class FileState : uint8_t {
  Pending,  // 7.pending.parquet: its write is under way, or was interrupted by a crash
  Settled,  // 7.parquet: the catalog has listed it
  Damaged,  // 7.damaged.parquet: a repair has set it aside
};

struct FoundFile {
  uint64_t id = 0;
  FileState state = FileState::Settled;
  std::filesystem::path path;
};

std::string data_file_name(uint64_t id, FileState state);

// Lists the data files in a folder, in order of id. A missing folder has none.
std::vector<FoundFile> find_data_files(const std::filesystem::path& folder);

}  // namespace sextant
