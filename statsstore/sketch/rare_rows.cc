#include "statsstore/sketch/rare_rows.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "statsstore/sketch/row_sampler.h"
#include "statsstore/sketch/size_limits.h"
#include "statsstore/sketch/value_counter.h"

namespace sextant {

RareRows::RareRows(const Table& table, std::vector<Ordinal> columns)
    : columns_(std::move(columns)), counts_(columns_.size()) {
  rows_.columns.resize(table.columns.size());
  for (const Ordinal i : columns_) rows_.columns[i] = VectorBuffer(table.columns[i].type);
}

void RareRows::look_at(size_t position, const Vector& values, std::span<const uint64_t> hashes) {
  auto& counts = counts_[position];
  const size_t before = candidates_.size();
  for (uint32_t row = 0; row < hashes.size() && counts.size() <= kFewValues; ++row) {
    if (values.is_null(row)) continue;
    if (const uint64_t rank = counts[hashes[row]]++; rank < kRareRowsPerValue)
      candidates_.push_back(
          {static_cast<uint32_t>(rank), row, static_cast<uint32_t>(position), hashes[row]});
  }
  if (counts.size() > kFewValues) candidates_.resize(before);
}

void RareRows::keep(const Batch& batch) {
  constexpr size_t kMostWorkingBytes = 16 << 20;
  if (settled_ == candidates_.size()) return;
  size_t bytes = 0;
  for (const VectorBuffer& column : rows_.columns) bytes += column.memory_bytes();
  if (bytes > kMostWorkingBytes) candidates_.resize(settled_);

  const auto added = std::span(candidates_).subspan(settled_);
  std::ranges::sort(added, {}, &Candidate::row);
  std::vector<uint32_t> rows;
  for (Candidate& candidate : added) {
    if (rows.empty() || rows.back() != candidate.row) rows.push_back(candidate.row);
    candidate.row = rows_.size + rows.size() - 1;
  }
  for (const Ordinal i : columns_)
    append_clipped(rows_.columns[i], batch.columns[i], Selection(rows), kMostListedCharacters);
  rows_.size += rows.size();
  settled_ = candidates_.size();
}

std::shared_ptr<const RowSample> RareRows::with_fewer_than(double rows) const {
  std::vector<std::pair<uint32_t, uint32_t>> ranked;
  for (const auto& [rank, row, position, hash] : candidates_) {
    const auto& counts = counts_[position];
    if (counts.size() <= kFewValues && static_cast<double>(counts.at(hash)) < rows)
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
