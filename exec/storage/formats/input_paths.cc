#include "exec/storage/formats/input_paths.h"

#include <absl/strings/str_cat.h>
#include <arrow/util/uri.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "optimizer/types/error.h"

namespace sextant {
namespace {

namespace fs = std::filesystem;

std::vector<PartitionValue> partition_of(const fs::path& file) {
  std::vector<PartitionValue> partition;
  for (fs::path folder = file.lexically_normal().parent_path();; folder = folder.parent_path()) {
    const std::string name = folder.filename();
    const size_t equals = name.find('=');
    if (equals == 0 || equals == std::string::npos) break;
    PartitionValue part{.key = arrow::util::UriUnescape(name.substr(0, equals)),
                        .value = arrow::util::UriUnescape(name.substr(equals + 1))};
    if (part.value == "__HIVE_DEFAULT_PARTITION__" || part.value == "NULL") part.value.reset();
    partition.insert(partition.begin(), std::move(part));
  }
  return partition;
}

InputPath describe_path(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw fs::filesystem_error("", file, std::error_code(errno, std::system_category()));
  std::string magic(4, '\0');
  stream.read(magic.data(), std::ssize(magic));
  return {.path = file,
          .bytes = fs::file_size(file),
          .is_parquet = magic == "PAR1" || file.extension() == ".parquet",
          .partition = partition_of(file)};
}

std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || (name.starts_with('_') && !name.contains('='))) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && entry->file_size() > 0) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) {
    throw Error(ErrorCode::NotFound, absl::StrCat(folder.string(), ": the folder has no files"));
  }
  std::ranges::sort(files, [](auto& a, auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

}  // namespace

std::vector<InputPath> list_input_paths(std::span<const std::string> paths) try {
  std::vector<InputPath> inputs;
  for (const std::string& path : paths) {
    if (fs::is_other(path)) {
      throw Error(ErrorCode::InvalidArgument,
                  absl::StrCat(path, ": a pipe or a device cannot be read; save it as a file"));
    }
    for (const auto& file :
         fs::is_directory(path) ? files_below(path) : std::vector<fs::path>{path}) {
      inputs.push_back(describe_path(file));
    }
  }
  if (inputs.empty()) throw Error(ErrorCode::NotFound, "no files are named");
  return inputs;
} catch (const fs::filesystem_error& error) {
  throw Error(ErrorCode::NotFound,
              absl::StrCat(error.path1().string(), ": ", error.code().message()));
}

}  // namespace sextant
