#include "exec/cache/share.h"

#include "exec/data/integers.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {

Share::Share(const Distribution& distribution, uint32_t segment, uint32_t segments) {
  const bool hashed = distribution.kind == DistributionKind::Hash;
  if (segments == 1 || (!hashed && distribution.kind != DistributionKind::Random)) return;
  segment_ = segment;
  segments_ = segments;
  if (hashed) columns_ = distribution.columns;
}

Selection Share::select(Columns keys, uint64_t first_position, Selection rows, uint32_t* out) {
  if (is_whole()) return rows;
  if (keys.empty()) {
    return select_where(
        rows, out, [&](uint32_t row) { return (first_position + row) % segments_ == segment_; });
  }
  uint64_t* hashes = room_for(hashes_, rows.size());
  hash_column(keys.front().select(rows, scratch_), hashes);
  for (const Vector& key : keys.subspan(1)) add_to_hashes(key.select(rows, scratch_), hashes);
  return select_where(rows, out,
                      [&](uint32_t) { return segment_of(*hashes++, segments_) == segment_; });
}

}  // namespace sextant::exec
