#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "exec/storage/tables/file_names.h"
#include "optimizer/catalog/snapshot.h"

namespace sextant::server {

// The folders of a data directory, or of a backup.
struct DataFolders {
  explicit DataFolders(const std::filesystem::path& root)
      : catalog(root / "catalog"),
        witness(root / "witness"),
        tables(root / "tables"),
        history(root / "history"),
        spill(root / "spill") {}

  std::filesystem::path catalog;
  std::filesystem::path witness;
  std::filesystem::path tables;
  std::filesystem::path history;
  std::filesystem::path spill;
};

// Locks a data directory against other processes, creating it if it is missing. Throws
// FailedPrecondition if another process holds the lock.
class DirectoryLock {
 public:
  explicit DirectoryLock(const std::filesystem::path& data_dir);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

 private:
  int descriptor_ = -1;
};

// The data files that none of the tables lists, apart from those that a repair has set aside.
std::vector<FoundFile> unlisted_files(const std::filesystem::path& folder, const Snapshot& tables);

// Checks that the catalog is sound and has every acknowledged write, which makes it safe to remove
// the data files that it does not list. Returns the greatest file id that the catalog has ever
// listed. Throws DataLoss, naming the damage. Nothing on disk is changed.
uint64_t prove_current(const DataFolders& folders);

}  // namespace sextant::server
