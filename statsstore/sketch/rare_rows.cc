#include "statsstore/sketch/rare_rows.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "statsstore/sketch/row_sampler.h"
#include "statsstore/sketch/size_limits.h"
#include "statsstore/sketch/value_counter.h"

namespace sextant {

RareRows::RareRows(const Table& table, std::vector<Ordinal> columns)
    : columns_(std::move(columns)) {
  rows_.columns.resize(table.columns.size());
  for (const Ordinal i : columns_) rows_.columns[i] = VectorBuffer(table.columns[i].type);
}

void RareRows::add(const Batch& batch, std::span<const ColumnSketch> sketches) {
  constexpr size_t kMostWorkingBytes = 16 << 20;
  size_t bytes = 0;
  for (const VectorBuffer& column : rows_.columns) bytes += column.memory_bytes();
  if (bytes > kMostWorkingBytes) return;

  const size_t before = candidates_.size();
  for (uint32_t position = 0; position < sketches.size(); ++position) {
    const ValueCounter& counter = sketches[position].counter();
    if (!counter.has_few_values()) continue;
    for (const auto [row, entry, rank] : counter.early_rows())
      candidates_.push_back({rank, row, position, entry});
  }
  // Each candidate's row is renumbered from its place in the batch to its place in `rows_`.
  const auto added = std::span(candidates_).subspan(before);
  std::ranges::sort(added, {}, &Candidate::row);
  std::vector<uint32_t> rows;
  for (Candidate& candidate : added) {
    if (rows.empty() || rows.back() != candidate.row) rows.push_back(candidate.row);
    candidate.row = rows_.size + rows.size() - 1;
  }
  for (const Ordinal i : columns_)
    append_clipped(rows_.columns[i], batch.columns[i], Selection(rows), kMostListedCharacters);
  rows_.size += rows.size();
}

std::shared_ptr<const RowSample> RareRows::with_fewer_than(
    double rows, std::span<const ColumnSketch> sketches) const {
  std::vector<std::pair<uint32_t, uint32_t>> ranked;
  for (const auto& [rank, row, position, entry] : candidates_) {
    const ValueCounter& counter = sketches[position].counter();
    if (counter.has_few_values() && static_cast<double>(counter.entries()[entry].rows) < rows)
      ranked.emplace_back(rank, row);
  }
  std::ranges::sort(ranked);
  absl::flat_hash_set<uint32_t> taken;
  std::vector<uint32_t> order;
  for (const auto [rank, row] : ranked) {
    if (order.size() < kMostRareRows && taken.insert(row).second) order.push_back(row);
  }
  return order.empty() ? nullptr : std::make_shared<RowSample>(rows_of(rows_, Selection(order)));
}

}  // namespace sextant
