#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <cstdint>
#include <utility>

namespace sextant::exec {

// Hands out ranges of a file, and those that come back again before the file grows.
class FileSpace {
 public:
  uint64_t size() const { return size_; }

  // Gives the offset of the range.
  uint64_t take(uint64_t bytes);
  void give_back(uint64_t offset, uint64_t bytes);

 private:
  using Gaps = absl::btree_map<uint64_t, uint64_t>;  // bytes by offset; none touch

  void remove(Gaps::iterator gap);

  uint64_t size_ = 0;
  Gaps gaps_;
  absl::btree_set<std::pair<uint64_t, uint64_t>> by_bytes_;  // the gaps' bytes, then their offsets
};

}  // namespace sextant::exec
