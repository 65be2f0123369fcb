#include "exec/storage/formats/input_paths.h"

#include <absl/strings/str_cat.h>
#include <arrow/util/uri.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "exec/storage/formats/table_formats.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

namespace fs = std::filesystem;

std::vector<PartitionValue> partition_of(const fs::path& file, const fs::path& given_folder) {
  const fs::path normal = (given_folder / "").lexically_normal().parent_path();
  std::vector<PartitionValue> partition;
  for (const fs::path& folder :
       normal.filename() / file.lexically_relative(given_folder).parent_path()) {
    const std::string& name = folder.native();
    const size_t equals = name.find('=');
    if (equals == 0 || equals == std::string::npos) continue;
    PartitionValue part{.key = arrow::util::UriUnescape(name.substr(0, equals)),
                        .value = arrow::util::UriUnescape(name.substr(equals + 1))};
    if (part.value == "__HIVE_DEFAULT_PARTITION__") part.value.reset();
    partition.push_back(std::move(part));
  }
  return partition;
}

// The rows behind a link that stays within the folder are read under their own name.
void check_linked_folder(const fs::path& link, const fs::path& folder) {
  const fs::path way = fs::canonical(link).lexically_relative(fs::canonical(folder));
  if (*way.begin() != "..") return;
  throw Error(ErrorCode::FailedPrecondition,
              absl::StrCat(link.string(),
                           " is a link to a folder elsewhere, which is not "
                           "followed; remove it, and read that folder by its name"));
}

InputPath describe_path(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw fs::filesystem_error("", file, std::error_code(errno, std::system_category()));
  std::string magic(4, '\0');
  stream.read(magic.data(), std::ssize(magic));
  return {.path = file,
          .bytes = fs::file_size(file),
          .is_parquet = magic == "PAR1" || file.extension() == ".parquet"};
}

std::vector<fs::path> files_below(const fs::path& folder) {
  refuse_if_within_table_format(folder);
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || (name.starts_with('_') && !name.contains('='))) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory()) {
      if (entry->file_size() > 0) files.push_back(entry->path());
    } else {
      refuse_if_table_format(entry->path());
      if (entry->is_symlink()) check_linked_folder(entry->path(), folder);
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
    if (fs::is_directory(path)) {
      for (const fs::path& file : files_below(path)) {
        inputs.push_back(describe_path(file));
        inputs.back().partition = partition_of(file, path);
      }
    } else if (inputs.emplace_back(describe_path(path)).is_parquet) {
      refuse_if_within_table_format(fs::canonical(path).parent_path());
    }
  }
  if (inputs.empty()) throw Error(ErrorCode::NotFound, "no files are named");
  return inputs;
} catch (const fs::filesystem_error& error) {
  throw Error(ErrorCode::NotFound,
              absl::StrCat(error.path1().string(), ": ", error.code().message()));
}

}  // namespace sextant
