#include "exec/storage/tables/data_files.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "exec/storage/tables/parquet_codec.h"
#include "optimizer/types/error.h"

namespace sextant {

void sync_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int failure = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (failure == 0) return;
  throw Error(ErrorCode::Unavailable, absl::StrCat("cannot sync ", path.string(), ": ",
                                                   std::generic_category().message(failure)));
}

uint64_t count_rows(FileSpan files) {
  uint64_t rows = 0;
  for (const FilePtr& file : files) rows += file->rows;
  return rows;
}

DataFiles::DataFiles(std::filesystem::path folder, const Snapshot& catalog)
    : folder_(std::move(folder)) {
  if (std::filesystem::create_directories(folder_)) sync_to_disk(folder_ / "..");
  absl::flat_hash_set<uint64_t> listed;
  catalog.for_each([&](const Relation& relation) {
    if (!relation.table) return;
    for (const FilePtr& file : relation.table->files) listed.insert(file->id);
  });
  if (!listed.empty()) last_id_ = std::ranges::max(listed);
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    uint64_t id = 0;
    if (absl::SimpleAtoi(entry.path().stem().string(), &id) && !listed.contains(id)) remove(id);
  }
}

DataFiles::~DataFiles() { sweep(); }

std::filesystem::path DataFiles::path_of(uint64_t id) const {
  return folder_ / absl::StrCat(id, ".parquet");
}

// What cannot be removed now is a stray at the next start.
void DataFiles::remove(uint64_t id) const {
  std::error_code ignored;
  std::filesystem::remove(path_of(id), ignored);
}

exec::DecodedColumn DataFiles::read(const DataFile& file, const Column& column) const {
  const std::string path = path_of(file.id);
  try {
    return read_parquet_column(path, column, file.rows);
  } catch (const Error& error) {
    throw Error(error.code(), absl::StrCat("cannot read the data file ", path, ": ", error.what()));
  }
}

FilePtr DataFiles::write(std::span<const Column> columns, const Batch& rows) {
  DataFile file{.id = ++last_id_, .rows = static_cast<uint32_t>(rows.size)};
  const std::string path = path_of(file.id);
  try {
    file.bytes = write_parquet(path, columns, rows);
  } catch (const Error& error) {
    remove(file.id);
    throw Error(error.code(),
                absl::StrCat("cannot write the data file ", path, ": ", error.what()));
  }
  return std::make_shared<const DataFile>(file);
}

void DataFiles::sync() const { sync_to_disk(folder_); }

void DataFiles::copy(const DataFile& file, const std::filesystem::path& to_folder) const {
  const std::filesystem::path path = path_of(file.id);
  std::error_code ignored;
  if (std::filesystem::file_size(path, ignored) != file.bytes) {
    throw Error(ErrorCode::DataLoss,
                absl::StrCat("the data file ", path.string(), " is missing or damaged"));
  }
  std::filesystem::copy_file(path, to_folder / path.filename());
  sync_to_disk(to_folder / path.filename());
}

void DataFiles::retire(const FilePtr& file) {
  const std::scoped_lock lock(mutex_);
  retired_.emplace_back(file->id, file);
}

void DataFiles::sweep() {
  std::vector<uint64_t> unheld;
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(retired_, [&](const auto& file) {
      if (!file.second.expired()) return false;
      unheld.push_back(file.first);
      return true;
    });
  }
  for (const uint64_t id : unheld) remove(id);
}

}  // namespace sextant
