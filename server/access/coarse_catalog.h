#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <mutex>

#include "optimizer/catalog/snapshot.h"
#include "statsstore/store/store.h"

namespace sextant::server {

// A copy of the store's catalog with each table's statistics coarsened
// (statsstore/sketch/coarse.h). It serves callers who may not get estimates that reveal single
// rows. Since the copy lacks those details, no plan, trace, dump or error made from it can leak
// them. Any thread may call this.
class CoarseCatalog {
 public:
  // Returns the coarse catalog, coarsening only the tables that have changed since the last call.
  // Its tables are only for planning, since their data files may be gone from the disk.
  Snapshot of(const Store& store);

 private:
  void update_relations(const Snapshot& source);
  void update_functions_and_profiles(const Snapshot& source);

  std::mutex mutex_;
  Snapshot coarse_;
  // The table from which each coarse table was made, by id. The pointers are weak, because holding
  // a table would keep its replaced data files on the disk.
  absl::flat_hash_map<uint64_t, std::weak_ptr<const Table>> sources_;
};

}  // namespace sextant::server
