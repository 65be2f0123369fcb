#include "exec/storage/formats/input_paths.h"

#include <absl/strings/str_cat.h>
#include <arrow/util/uri.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>

#include <absl/strings/str_split.h>
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include "exec/storage/formats/arrow_status.h"
#include "exec/storage/formats/object_store.h"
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

// Links to folders are not followed. That loses nothing if the target is inside `folder`, since its
// files are listed under their real path. Any other link is an error.
void check_linked_folder(const fs::path& link, const fs::path& folder) {
  const fs::path way = fs::canonical(link).lexically_relative(fs::canonical(folder));
  if (*way.begin() != "..") return;
  throw Error(ErrorCode::FailedPrecondition,
              absl::StrCat(link.string(),
                           " is a link to a folder elsewhere, which is not "
                           "followed; remove it, and read that folder by its name"));
}

bool is_hidden(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && !name.contains('='));
}

ListedFile listed_file(const fs::directory_entry& entry) {
  const auto modified = std::chrono::clock_cast<std::chrono::system_clock>(entry.last_write_time());
  return {entry.path(), entry.file_size(),
          std::chrono::nanoseconds(modified.time_since_epoch()).count(), entry.is_symlink()};
}

std::vector<ListedFile> local_files(const fs::path& path) try {
  if (fs::is_other(path)) {
    throw Error(
        ErrorCode::InvalidArgument,
        absl::StrCat(path.string(), ": a pipe or a device cannot be read; save it as a file"));
  }
  if (!fs::is_directory(path)) {
    const ListedFile file = listed_file(fs::directory_entry(path));
    if (describe_file(file, path).is_parquet)
      refuse_if_within_table_format(fs::canonical(path).parent_path());
    return {file};
  }
  refuse_if_within_table_format(path);
  std::vector<ListedFile> files;
  for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
    if (is_hidden(entry->path().filename().native())) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory()) {
      if (ListedFile file = listed_file(*entry); file.bytes > 0) files.push_back(std::move(file));
    } else {
      refuse_if_table_format(entry->path());
      if (entry->is_symlink()) check_linked_folder(entry->path(), path);
    }
  }
  return files;
} catch (const fs::filesystem_error& error) {
  throw Error(ErrorCode::NotFound,
              absl::StrCat(error.path1().string(), ": ", error.code().message()));
}

std::vector<ListedFile> visible_objects(const std::string& address) {
  std::vector<ListedFile> files = list_objects(address);
  std::erase_if(files, [&](const ListedFile& file) {
    const std::string_view below =
        std::string_view(file.path).substr(std::min(address.size(), file.path.size()));
    const std::vector<std::string_view> names = absl::StrSplit(below, '/');
    return !below.empty() && (file.bytes == 0 || std::ranges::any_of(names, is_hidden));
  });
  return files;
}

constexpr std::string_view kParquetMagic = "PAR1";

bool has_magic(const std::string& path, std::string_view magic, bool at_end) try {
  const auto file = open_input(path);
  const int64_t last = check(file->GetSize()) - std::ssize(magic);
  if (last < (at_end ? 1 : 0)) return false;
  const auto bytes =
      check(file->ReadAt(at_end ? last : 0, std::ssize(magic)), ErrorCode::Unavailable);
  return std::string_view(*bytes) == magic;
} catch (const Error& error) {
  throw Error(error.code(), absl::StrCat(path, ": ", error.what()));
}

}  // namespace

std::vector<ListedFile> list_files(const std::string& path) {
  std::vector<ListedFile> files =
      is_object_address(path) ? visible_objects(path) : local_files(path);
  std::ranges::sort(files, [](const ListedFile& a, const ListedFile& b) {
    return strverscmp(a.path.c_str(), b.path.c_str()) < 0;
  });
  return files;
}

InputPath describe_file(const ListedFile& file, const std::string& listed) {
  InputPath input{file.path, file.bytes,
                  file.path.ends_with(".parquet") || has_magic(file.path, kParquetMagic, false)};
  if (file.path != listed) input.partition = partition_of(file.path, listed);
  return input;
}

std::vector<InputPath> list_input_paths(std::span<const std::string> paths) {
  std::vector<InputPath> inputs;
  for (const std::string& path : paths) {
    const std::vector<ListedFile> files = list_files(path);
    if (files.empty())
      throw Error(ErrorCode::NotFound, absl::StrCat(path, ": the folder has no files"));
    for (const ListedFile& file : files) inputs.push_back(describe_file(file, path));
  }
  if (inputs.empty()) throw Error(ErrorCode::NotFound, "no files are named");
  return inputs;
}

bool has_usual_end(const InputPath& file) {
  return has_magic(file.path, file.is_parquet ? kParquetMagic : "\n", true);
}

}  // namespace sextant
