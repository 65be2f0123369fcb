#include "exec/cache/table_cache.h"

#include <algorithm>
#include <limits>
#include <vector>

namespace sextant::exec {

// Every pointer to an entry shares ownership of its slot. So a slot whose only owner is `slots_` is
// not in use.
struct TableCache::Slot {
  struct File {
    uint64_t id;
    std::weak_ptr<const DataFile> pointer;
  };

  std::vector<File> files;
  uint64_t last_use = 0;
  std::mutex making;
  std::shared_ptr<const void> entry;
};

TableCache::TableCache(const ColumnSource& source, MemoryBudget& total)
    : source_(source), budget_("cache's", std::numeric_limits<size_t>::max(), &total) {}

std::shared_ptr<const void> TableCache::get_entry(
    const Key& key, FileSpan files, absl::FunctionRef<std::shared_ptr<const void>()> make,
    IfBusy if_busy) {
  const std::shared_ptr<Slot> slot = find_slot(key, files);
  std::unique_lock lock(slot->making, std::try_to_lock);
  if (!lock.owns_lock()) {
    if (if_busy == IfBusy::Skip) return nullptr;
    lock.lock();
  }
  if (!slot->entry) slot->entry = make();
  return {slot, slot->entry.get()};
}

std::shared_ptr<TableCache::Slot> TableCache::find_slot(const Key& key, FileSpan files) {
  const std::scoped_lock lock(mutex_);
  if (added_since_sweep_ * 16 > slots_.size()) drop_orphans();
  std::shared_ptr<Slot>& slot = slots_[key];
  if (!slot || !std::ranges::equal(slot->files, files, {}, &Slot::File::id, &DataFile::id)) {
    slot = std::make_shared<Slot>();
    for (const auto& file : files) slot->files.push_back({file->id, file});
    ++added_since_sweep_;
  }
  slot->last_use = ++clock_;
  return slot;
}

void TableCache::drop_orphans() {
  added_since_sweep_ = 0;
  absl::erase_if(slots_, [](const auto& item) {
    return std::ranges::any_of(item.second->files,
                               [](const Slot::File& file) { return file.pointer.expired(); });
  });
}

bool TableCache::evict(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  // Free a little more than was asked for, so that a growing query does not have to evict again at
  // once.
  const size_t used = budget_.used();
  const size_t target = used - std::min(used, bytes + (used / 32));
  drop_orphans();
  std::vector<std::pair<uint64_t, Key>> idle;
  for (const auto& [key, slot] : slots_) {
    if (slot.use_count() == 1) idle.emplace_back(slot->last_use, key);
  }
  std::ranges::sort(idle, {}, &std::pair<uint64_t, Key>::first);
  for (const auto& [last_use, key] : idle) {
    slots_.erase(key);
    if (budget_.used() <= target) break;
  }
  return !idle.empty();
}

}  // namespace sextant::exec
