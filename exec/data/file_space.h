#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <cstdint>
#include <utility>

namespace sextant::exec {

// Allocates byte ranges within a file. It reuses the smallest freed gap that is large enough, and
// grows the file only if there is none.
class FileSpace {
 public:
  uint64_t size() const { return size_; }

  // How much take() would grow the file.
  uint64_t growth_for(uint64_t bytes) const {
    return by_bytes_.lower_bound({bytes, 0}) == by_bytes_.end() ? bytes : 0;
  }
  // Allocates a range of that size, and returns its offset.
  uint64_t take(uint64_t bytes);
  void give_back(uint64_t offset, uint64_t bytes);

 private:
  // Maps each gap's offset to its size. Adjacent gaps are merged.
  using Gaps = absl::btree_map<uint64_t, uint64_t>;

  void remove(Gaps::iterator gap);

  uint64_t size_ = 0;
  Gaps gaps_;
  absl::btree_set<std::pair<uint64_t, uint64_t>> by_bytes_;  // the same gaps, as (size, offset)
};

}  // namespace sextant::exec
