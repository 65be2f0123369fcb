#pragma once

#include <absl/container/flat_hash_map.h>
#include <cstdint>
#include <mutex>

#include "exec/pool/executor.h"
#include "exec/storage/tables/data_files.h"
#include "server/catalog/write_locks.h"
#include "statsstore/store/store.h"

namespace sextant::server {

// Counts, by table id, the rows written since the table's statistics were collected. Any thread may
// call this.
class UnseenRows {
 public:
  uint64_t get(uint64_t table_id) const;
  void set(uint64_t table_id, uint64_t rows);

 private:
  mutable std::mutex mutex_;
  absl::flat_hash_map<uint64_t, uint64_t> rows_;
};

// The parts of the server that are needed to change owned tables, whose rows it stores itself.
struct OwnedTables {
  Store& store;
  DataFiles& files;
  exec::Executor& executor;
  WriteLocks& write_locks;
  UnseenRows& unseen_rows;
};

}  // namespace sextant::server
