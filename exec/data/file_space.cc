#include "exec/data/file_space.h"

#include <iterator>

namespace sextant::exec {

uint64_t FileSpace::take(uint64_t bytes) {
  const auto best = by_bytes_.lower_bound({bytes, 0});
  if (best == by_bytes_.end()) return std::exchange(size_, size_ + bytes);
  const auto [room, offset] = *best;
  remove(gaps_.find(offset));
  give_back(offset + bytes, room - bytes);
  return offset;
}

void FileSpace::give_back(uint64_t offset, uint64_t bytes) {
  if (bytes == 0) return;
  if (const auto after = gaps_.find(offset + bytes); after != gaps_.end()) {
    bytes += after->second;
    remove(after);
  }
  if (const auto after = gaps_.lower_bound(offset); after != gaps_.begin()) {
    if (const auto before = std::prev(after); before->first + before->second == offset) {
      offset = before->first;
      bytes += before->second;
      remove(before);
    }
  }
  gaps_.emplace(offset, bytes);
  by_bytes_.emplace(bytes, offset);
}

void FileSpace::remove(Gaps::iterator gap) {
  by_bytes_.erase({gap->second, gap->first});
  gaps_.erase(gap);
}

}  // namespace sextant::exec
