#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include "exec/cache/column_source.h"
#include "exec/data/memory.h"

namespace sextant::exec {

using FileSpan = std::span<const std::shared_ptr<const DataFile>>;

// Caches data derived from data files, such as decoded columns and indexes. An entry is kept until
// its memory is needed or one of its files is gone. Threads may share the cache.
class TableCache {
 public:
  using Key = absl::InlinedVector<uint64_t, 8>;
  enum class IfBusy : uint8_t { Wait, Skip };

  TableCache(const ColumnSource& source, MemoryBudget& total);

  const ColumnSource& source() const { return source_; }
  // The budget that entries charge their memory to.
  MemoryBudget& budget() { return budget_; }

  // Returns the entry under `key`. It calls `make` unless the cache has an entry that was made from
  // exactly these files. If another thread is making the entry, IfBusy::Skip returns null rather
  // than waiting.
  template <typename T>
  std::shared_ptr<const T> get(const Key& key, FileSpan files, absl::FunctionRef<T()> make,
                               IfBusy if_busy = IfBusy::Wait) {
    const auto make_shared = [&] { return std::make_shared<const T>(make()); };
    return std::static_pointer_cast<const T>(get_entry(key, files, make_shared, if_busy));
  }

  // Drops entries that are not in use, least recently used first, until `bytes` have been freed.
  // Returns whether it dropped any.
  bool evict(size_t bytes);

 private:
  struct Slot;

  std::shared_ptr<const void> get_entry(const Key& key, FileSpan files,
                                        absl::FunctionRef<std::shared_ptr<const void>()> make,
                                        IfBusy if_busy);
  std::shared_ptr<Slot> find_slot(const Key& key, FileSpan files);
  void drop_orphans();

  const ColumnSource& source_;
  MemoryBudget budget_;
  std::mutex mutex_;
  absl::flat_hash_map<Key, std::shared_ptr<Slot>> slots_;
  uint64_t clock_ = 0;
  size_t added_since_sweep_ = 0;
};

}  // namespace sextant::exec
