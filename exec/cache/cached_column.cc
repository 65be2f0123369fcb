#include "exec/cache/cached_column.h"

#include <algorithm>
#include <array>

#include "optimizer/types/vector_ops.h"

namespace sextant::exec {

CachedColumn::CachedColumn(DecodedColumn decoded, MemoryBudget& budget)
    : decoded_(std::move(decoded)),
      reservation_(budget, decoded_.entries.memory_bytes() +
                               (decoded_.indices.capacity() * sizeof(uint32_t))),
      rows_(decoded_.vector()) {
  std::array<uint32_t, kBlockRows> valid{};
  for (size_t first = 0; first < rows_.size(); first += kBlockRows) {
    const Vector block = rows_.slice(first, std::min(kBlockRows, rows_.size() - first));
    const Selection all = Selection::all(block.size());
    const bool has_nulls =
        block.may_have_nulls() && select_valid(block, all, valid.data()).size() < block.size();
    blocks_.push_back({code_range(block), has_nulls});
    whole_ = {whole_.range | blocks_.back().range, whole_.has_nulls || has_nulls};
  }
}

std::vector<Vector> vectors_of(std::span<const PinnedColumn> columns) {
  std::vector<Vector> vectors;
  vectors.reserve(columns.size());
  for (const PinnedColumn& column : columns) vectors.push_back(column->rows());
  return vectors;
}

}  // namespace sextant::exec
