#pragma once

#include <absl/container/flat_hash_set.h>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "exec/cache/column_source.h"
#include "optimizer/catalog/snapshot.h"

namespace sextant {

class ParquetFile;

using FilePtr = std::shared_ptr<const DataFile>;
using FileSpan = std::span<const FilePtr>;

uint64_t count_rows(FileSpan files);

// Calls fsync on a file or a folder, so that its contents or its entries survive a crash.
void sync_to_disk(const std::filesystem::path& path);

// Manages the folder that holds the data files of all owned tables. Threads may share it.
class DataFiles final : public exec::ColumnSource {
 public:
  // Makes the folder if it is missing, and removes the data files that the catalog does not list,
  // so the catalog must have been proven current. New files get ids above `last_id`.
  DataFiles(std::filesystem::path folder, const Snapshot& catalog, uint64_t last_id = 0);
  // Opens the folder only for reading, and changes nothing in it.
  explicit DataFiles(std::filesystem::path folder);
  ~DataFiles() override;

  // The first read of a file verifies its size, and its whole-file checksum if it has one.
  exec::DecodedColumn read(const DataFile& file, const Column& column) const override;

  // Writes a new, pending file. It is sure to survive a crash only after a later sync().
  FilePtr write(std::span<const Column> columns, const Batch& rows);
  void sync() const;
  // Renames a pending file to its settled name, once the stored catalog lists it. See FileState.
  void settle(const DataFile& file);

  // Both throw DataLoss if the file is missing or damaged. A copy is checked once it is made.
  void verify(const DataFile& file, const Table& table) const;
  void copy(const DataFile& file, const Table& table, const std::filesystem::path& to_folder) const;

  // Marks for deletion a file that the stored catalog does not list. The first sweep() after the
  // last FilePtr to it is gone deletes it.
  void retire(const FilePtr& file);
  void sweep();

 private:
  std::filesystem::path path_of(uint64_t id) const;
  template <typename Work>
  auto with_path(const DataFile& file, const Work& work) const;
  bool is_verified(uint64_t id) const;
  std::shared_ptr<const ParquetFile> open_file(const DataFile& file,
                                               const std::filesystem::path& path) const;
  void remove(uint64_t id);

  std::filesystem::path folder_;
  std::atomic<uint64_t> last_id_ = 0;
  mutable std::mutex mutex_;
  absl::flat_hash_set<uint64_t> pending_;
  mutable absl::flat_hash_set<uint64_t> verified_;
  // The most recently opened files that have many columns, with their ids. See open_file().
  mutable std::vector<std::pair<uint64_t, std::shared_ptr<const ParquetFile>>> open_;
  std::vector<std::pair<uint64_t, std::weak_ptr<const DataFile>>> retired_;
};

}  // namespace sextant
