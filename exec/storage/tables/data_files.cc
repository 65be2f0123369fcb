#include "exec/storage/tables/data_files.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "exec/storage/tables/file_contents.h"
#include "exec/storage/tables/file_names.h"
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

DataFiles::DataFiles(std::filesystem::path folder) : folder_(std::move(folder)) {
  for (const FoundFile& file : find_data_files(folder_)) {
    if (file.state == FileState::Pending) pending_.insert(file.id);
    // A copy that was brought up to date, as by rsync, can hold a file under both names.
    if (file.state == FileState::Settled) pending_.erase(file.id);
    last_id_ = file.id;
  }
}

DataFiles::DataFiles(std::filesystem::path folder, const Snapshot& catalog, uint64_t last_id)
    : DataFiles(std::move(folder)) {
  if (std::filesystem::create_directories(folder_)) sync_to_disk(folder_ / "..");
  absl::flat_hash_set<uint64_t> listed;
  catalog.for_each([&](const Relation& relation) {
    if (!relation.table) return;
    for (const FilePtr& file : relation.table->files) {
      listed.insert(file->id);
      last_id = std::max(last_id, file->id);
      settle(*file);
    }
  });
  last_id_ = std::max(last_id_.load(), last_id);
  for (const FoundFile& file : find_data_files(folder_)) {
    if (file.state == FileState::Damaged) continue;
    if (listed.contains(file.id) && file.path == path_of(file.id)) continue;
    std::error_code ignored;
    std::filesystem::remove(file.path, ignored);
  }
}

DataFiles::~DataFiles() { sweep(); }

std::filesystem::path DataFiles::path_of(uint64_t id) const {
  const std::scoped_lock lock(mutex_);
  return folder_ /
         data_file_name(id, pending_.contains(id) ? FileState::Pending : FileState::Settled);
}

// Calls `work` with the file's path, and tries again if it fails because the file was renamed
// meanwhile. That happens when a reader finds a file in the catalog just before it is settled.
template <typename Work>
auto DataFiles::with_path(const DataFile& file, const Work& work) const {
  for (;;) {
    const std::filesystem::path path = path_of(file.id);
    try {
      return work(path);
    } catch (const Error& error) {
      if (path_of(file.id) != path) continue;
      // Parquet's messages can run on for several lines.
      const std::string_view reason = error.what();
      throw Error(error.code(), absl::StrCat("cannot read the data file ", path.string(), ": ",
                                             reason.substr(0, reason.find('\n'))));
    }
  }
}

bool DataFiles::is_verified(uint64_t id) const {
  const std::scoped_lock lock(mutex_);
  return verified_.contains(id);
}

// Errors are ignored, because the next start removes every file that the catalog does not list.
void DataFiles::remove(uint64_t id) {
  std::error_code ignored;
  std::filesystem::remove(path_of(id), ignored);
  const std::scoped_lock lock(mutex_);
  pending_.erase(id);
  verified_.erase(id);
  std::erase_if(open_, [id](const auto& file) { return file.first == id; });
}

// Opens a file, or reuses one that is open. A file's footer grows with its columns, so parsing it
// again to read each column would take quadratic time. A file with few columns is cheap to open,
// and is not kept open.
std::shared_ptr<const ParquetFile> DataFiles::open_file(const DataFile& file,
                                                        const std::filesystem::path& path) const {
  constexpr size_t kMostNarrowColumns = 32;
  constexpr size_t kMostOpenFiles = 16;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, opened] : open_) {
      if (id == file.id) return opened;
    }
  }
  auto opened = std::make_shared<const ParquetFile>(path, file.rows);
  if (opened->column_count() > kMostNarrowColumns) {
    const std::scoped_lock lock(mutex_);
    if (open_.size() == kMostOpenFiles) open_.erase(open_.begin());
    open_.emplace_back(file.id, opened);
  }
  return opened;
}

exec::DecodedColumn DataFiles::read(const DataFile& file, const Column& column) const {
  return with_path(file, [&](const std::filesystem::path& path) {
    // Parquet's own checksums leave out the footer, which says which column is which.
    if (!is_verified(file.id)) {
      check_contents(path, file, {});
      const std::scoped_lock lock(mutex_);
      verified_.insert(file.id);
    }
    return open_file(file, path)->read(column);
  });
}

FilePtr DataFiles::write(std::span<const Column> columns, const Batch& rows) {
  DataFile file{.id = ++last_id_, .rows = static_cast<uint32_t>(rows.size)};
  {
    const std::scoped_lock lock(mutex_);
    pending_.insert(file.id);
  }
  const std::string path = path_of(file.id);
  try {
    file.bytes = write_parquet(path, columns, rows);
    file.checksum = checksum_of(path);
  } catch (const Error& error) {
    remove(file.id);
    throw Error(error.code(),
                absl::StrCat("cannot write the data file ", path, ": ", error.what()));
  }
  return std::make_shared<const DataFile>(file);
}

void DataFiles::sync() const { sync_to_disk(folder_); }

// If a failure or a crash leaves the file with its pending name, the next start settles it.
void DataFiles::settle(const DataFile& file) {
  const std::scoped_lock lock(mutex_);
  if (!pending_.contains(file.id)) return;
  std::error_code failure;
  std::filesystem::rename(folder_ / data_file_name(file.id, FileState::Pending),
                          folder_ / data_file_name(file.id, FileState::Settled), failure);
  if (!failure) pending_.erase(file.id);
}

void DataFiles::verify(const DataFile& file, const Table& table) const {
  with_path(file,
            [&](const std::filesystem::path& path) { check_contents(path, file, table.columns); });
}

void DataFiles::copy(const DataFile& file, const Table& table,
                     const std::filesystem::path& to_folder) const {
  const std::filesystem::path target = to_folder / data_file_name(file.id, FileState::Settled);
  with_path(file, [&](const std::filesystem::path& path) {
    std::error_code failure;
    std::filesystem::copy_file(path, target, failure);
    if (!failure) {
      check_contents(target, file, table.columns);
      return;
    }
    // Report a damaged original as such. Only if it is intact did the copying itself fail.
    check_contents(path, file, table.columns);
    throw std::filesystem::filesystem_error("cannot copy", path, target, failure);
  });
  sync_to_disk(target);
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
