#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "optimizer/catalog/snapshot.h"
#include "statsstore/store/disk_file.h"

// A catalog whose log has lost its end looks just like one whose last write was torn by a crash,
// and an old copy of a catalog looks sound. Only something outside it can tell them apart. The
// witness is a folder that holds
//
//   version     the last version that was acknowledged, synced after the catalog has it
//   ID.table    a copy of each owned table's record, for a repair
//
// So a catalog at version 7 is current if the witness says 7, or 6 after a crash between the two
// syncs. If the witness says 8, an acknowledged write is lost.

namespace sextant {

struct Acknowledged {
  uint64_t store_id = 0;
  uint64_t version = 0;

  friend bool operator==(Acknowledged, Acknowledged) = default;
};

struct TableCopy {
  uint64_t version = 0;  // the catalog version at which the copy was made
  Table table;
};

// Returns nothing if the version file is missing or damaged.
std::optional<Acknowledged> read_witness(const std::filesystem::path& folder);
// Returns the intact copies, oldest first. Copies are not synced, so one may be stale after a loss
// of power.
std::vector<TableCopy> read_table_copies(const std::filesystem::path& folder);

// Keeps a witness up to date. A failure of the disk throws Unavailable.
class Witness {
 public:
  // Makes the folder agree with the catalog.
  Witness(std::filesystem::path folder, uint64_t store_id, const Snapshot& catalog);

  // Atomically writes the version file, without the copies of tables. The folder must exist.
  static void start(const std::filesystem::path& folder, Acknowledged acknowledged);

  // Records `version` as acknowledged. `tables` holds, by id, the owned tables that this version
  // changed, with null for each that it dropped.
  void record(uint64_t version, const std::map<uint64_t, std::shared_ptr<const Table>>& tables);

 private:
  void renew_copies(const Snapshot& catalog) const;

  std::filesystem::path folder_;
  uint64_t store_id_;
  std::optional<DiskFile> version_file_;
};

}  // namespace sextant
