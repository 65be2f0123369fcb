#include "exec/storage/tables/file_names.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

namespace sextant {

std::string data_file_name(uint64_t id, FileState state) {
  if (state == FileState::Settled) return absl::StrCat(id, ".parquet");
  return absl::StrCat(id, state == FileState::Pending ? ".pending" : ".damaged", ".parquet");
}

std::vector<FoundFile> find_data_files(const std::filesystem::path& folder) {
  std::vector<FoundFile> found;
  if (!std::filesystem::is_directory(folder)) return found;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    uint64_t id = 0;
    if (!absl::SimpleAtoi(name.substr(0, name.find('.')), &id)) continue;
    for (const FileState state : {FileState::Pending, FileState::Settled, FileState::Damaged}) {
      if (name == data_file_name(id, state)) found.push_back({id, state, entry.path()});
    }
  }
  std::ranges::sort(found, {},
                    [](const FoundFile& file) { return std::pair(file.id, file.state); });
  return found;
}

}  // namespace sextant
