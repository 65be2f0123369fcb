#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <mutex>

#include "optimizer/catalog/snapshot.h"
#include "statsstore/store/store.h"

namespace sextant::server {

// The catalog for callers whose estimates may not rest on single rows: the store's, with each
// table's statistics coarsened (statsstore/sketch/coarse.h). No plan, trace, dump or error that is
// made from it can tell what it does not hold. Any thread may call this.
class CoarseCatalog {
 public:
  // Only the tables that have changed since the last call are coarsened again. They serve planning
  // alone: their files may be gone from the disk.
  Snapshot of(const Store& store);

 private:
  void update_relations(const Snapshot& source);
  void update_functions_and_profiles(const Snapshot& source);

  std::mutex mutex_;
  Snapshot coarse_;
  // By table id. To hold a table itself would keep its replaced files on the disk.
  absl::flat_hash_map<uint64_t, std::weak_ptr<const Table>> sources_;
};

}  // namespace sextant::server
