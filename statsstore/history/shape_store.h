#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "statsstore/history/history_file.h"

namespace sextant::store::v1 {
class Shape;
}  // namespace sextant::store::v1

namespace sextant {

// Holds all the shapes of the plan history in memory, and writes each change to the history file.
// Beyond `most_bytes`, the least recently used shapes are evicted, unless they are pinned. It is
// thread-safe, and readers never wait for the disk.
class ShapeStore {
 public:
  struct Size {
    size_t shapes = 0;
    size_t bytes = 0;
  };

  ShapeStore(HistoryFile& file, size_t most_bytes);

  // Returns false if there is no such shape.
  bool read(uint64_t id, store::v1::Shape& shape) const;
  // A shape that is missing starts empty. If `edit` throws, nothing changes.
  void change(uint64_t id, absl::FunctionRef<void(store::v1::Shape&)> edit);
  // Removes the shapes, and returns how many of them existed.
  size_t forget(std::span<const uint64_t> ids);

  // The lowest `limit` ids from `least` to `greatest`, both included.
  std::vector<uint64_t> ids_between(uint64_t least, uint64_t greatest, size_t limit) const;
  // The ids of the shapes that have used the most time, or saved the most, in descending order.
  std::vector<uint64_t> top(size_t limit, bool by_time_saved) const;
  Size size() const;

 private:
  struct Entry {
    std::string record;
    int64_t last_used = 0;
    float used_seconds = 0;
    float saved_seconds = 0;
  };
  using Changes = std::vector<HistoryFile::Change>;

  void put(uint64_t id, const store::v1::Shape& shape, std::string record);
  bool erase(uint64_t id);
  void make_room(Changes& changes);

  HistoryFile& file_;
  size_t most_bytes_;
  std::mutex writer_;         // held across a change, and its write to the file
  mutable std::mutex mutex_;  // guards the members below
  absl::btree_map<uint64_t, Entry> entries_;
  absl::btree_set<std::pair<int64_t, uint64_t>> unpinned_by_age_;
  size_t bytes_ = 0;
};

}  // namespace sextant
