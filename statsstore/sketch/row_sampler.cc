#include "statsstore/sketch/row_sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "optimizer/catalog/sketch_hash.h"
#include "statsstore/sketch/size_limits.h"
#include "statsstore/sketch/value_counter.h"

namespace sextant {
namespace {

constexpr size_t kFewestSampleRows = 512;
constexpr size_t kMostWorkingBytes = 32 << 20;
// Only a few rows of long texts fit in a finished sample, so the sampler need not hold many.
constexpr size_t kLongTextBytes = 512;
constexpr size_t kMostLongTextBytes = 2 << 20;

bool has_null(const Vector& column) {
  return column.may_have_nulls() &&
         std::ranges::any_of(std::views::iota(size_t{0}, column.size()),
                             [&](size_t row) { return column.is_null(row); });
}

// An upper bound on the mean bytes that a row of this column takes in a stored sample.
double bytes_per_row(const Vector& column) {
  const double flag = has_null(column) ? 1 : 0;
  switch (column.type().representation()) {
    case Representation::Int128:
    case Representation::Interval: return flag + 42;  // as text
    case Representation::String: break;
    default: return flag + (1.25 * static_cast<double>(slot_width(column.type())));
  }
  size_t bytes = 0;
  for_each_valid<StringRef>(column,
                            [&](size_t /*row*/, const StringRef& text) { bytes += text.size(); });
  return flag + 3 + (static_cast<double>(bytes) / static_cast<double>(column.size()));
}

// Returns as many of the first rare rows as fit, with only the columns that `sample` has.
std::shared_ptr<const RowSample> fit_rare_rows(const RowSample& rare, const RowSample& sample) {
  constexpr double kRoom = 32'000;
  double row_bytes = 1;
  for (Ordinal i = 0; i < rare.columns.size(); ++i) {
    if (rare.has(i) && sample.has(i)) row_bytes += bytes_per_row(rare.columns[i].vector());
  }
  auto result = std::make_shared<RowSample>();
  result->size = std::min({rare.size, kMostRareRows, static_cast<size_t>(kRoom / row_bytes)});
  result->columns.resize(rare.columns.size());
  for (Ordinal i = 0; i < rare.columns.size(); ++i) {
    if (!rare.has(i) || !sample.has(i)) continue;
    result->columns[i] = VectorBuffer(rare.columns[i].type());
    result->columns[i].append(rare.columns[i].vector().slice(0, result->size));
  }
  return result->size > 0 ? result : nullptr;
}

RowSample concatenated(const RowSample& a, const RowSample& b) {
  RowSample both{.size = a.size + b.size};
  both.columns.resize(a.columns.size());
  for (Ordinal i = 0; i < a.columns.size(); ++i) {
    if (!a.has(i) || !b.has(i)) continue;
    both.columns[i] = VectorBuffer(a.columns[i].type());
    both.columns[i].append(a.columns[i].vector());
    both.columns[i].append(b.columns[i].vector());
  }
  return both;
}

// Interleaves the two samples' rare rows, so that both are still represented if the list is cut.
std::shared_ptr<const RowSample> merge_rare_rows(const RowSample& a, const RowSample& b) {
  if (!a.rare || !b.rare) return a.rare ? a.rare : b.rare;
  std::vector<uint32_t> order;
  for (uint32_t i = 0; i < std::max(a.rare->size, b.rare->size); ++i) {
    if (i < a.rare->size) order.push_back(i);
    if (i < b.rare->size) order.push_back(a.rare->size + i);
  }
  return std::make_shared<RowSample>(rows_of(concatenated(*a.rare, *b.rare), Selection(order)));
}

// A pseudo-random number from 0 to 1 that depends only on the arguments.
double draw(double a, double b) {
  return static_cast<double>(sketch_hash(std::bit_cast<uint64_t>(a), std::bit_cast<uint64_t>(b)) >>
                             11) /
         0x1p53;
}

}  // namespace

RowSample rows_of(const RowSample& sample, Selection rows) {
  RowSample result{.size = rows.size()};
  result.columns.resize(sample.columns.size());
  for (Ordinal i = 0; i < sample.columns.size(); ++i) {
    if (sample.columns[i].size() == 0 && sample.size > 0) continue;
    result.columns[i] = VectorBuffer(sample.columns[i].type());
    if (!rows.empty()) result.columns[i].append(sample.columns[i].vector(), rows);
  }
  return result;
}

RowSampler::RowSampler(const Table& table, std::vector<Ordinal> columns)
    : columns_(std::move(columns)), capacity_(kMostSampleRows) {
  rows_.columns.resize(table.columns.size());
  for (const Ordinal i : columns_) rows_.columns[i] = VectorBuffer(table.columns[i].type);
}

void RowSampler::add(const Batch& batch, std::span<const uint64_t> lots) {
  std::vector<uint32_t> admitted;
  for (uint32_t row = 0; row < lots.size(); ++row) {
    if (lots[row] > highest_lot_) continue;
    admitted.push_back(row);
    lots_.push_back(lots[row]);
  }
  if (admitted.empty()) return;
  size_t bytes = 0;
  size_t long_text_bytes = 0;
  for (const Ordinal i : columns_) {
    append_clipped(rows_.columns[i], batch.columns[i], Selection(admitted), kMostSampledCharacters);
    const size_t column_bytes = rows_.columns[i].memory_bytes();
    bytes += column_bytes;
    if (column_bytes > kLongTextBytes * std::max(lots_.size(), kFewestSampleRows))
      long_text_bytes += column_bytes;
  }
  rows_.size = lots_.size();
  if (bytes > kMostWorkingBytes || long_text_bytes > kMostLongTextBytes) {
    capacity_ = std::clamp(rows_.size / 2, kFewestSampleRows, capacity_);
  }
  if (rows_.size >= 2 * capacity_) shrink();
}

std::vector<uint32_t> RowSampler::lowest_rows(size_t count) const {
  std::vector<std::pair<uint64_t, uint32_t>> ranked(lots_.size());
  for (uint32_t row = 0; row < lots_.size(); ++row) ranked[row] = {lots_[row], row};
  if (count < ranked.size()) {
    std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
    ranked.resize(count);
  }
  std::ranges::sort(ranked);
  return ranked | std::views::values | std::ranges::to<std::vector>();
}

void RowSampler::shrink() {
  const std::vector<uint32_t> kept = lowest_rows(capacity_);
  rows_ = rows_of(rows_, Selection(kept));
  lots_ = kept | std::views::transform([&](uint32_t row) { return lots_[row]; }) |
          std::ranges::to<std::vector>();
  highest_lot_ = lots_.back() - 1;
}

RowSample RowSampler::sample() const {
  const std::vector<uint32_t> rows = lowest_rows(capacity_);
  return rows_of(rows_, Selection(rows));
}

std::shared_ptr<const RowSample> fit_sample(const RowSample& sample, size_t most_rows) {
  std::vector<std::pair<double, Ordinal>> widths;
  for (Ordinal i = 0; i < sample.columns.size(); ++i) {
    if (sample.has(i)) widths.emplace_back(bytes_per_row(sample.columns[i].vector()), i);
  }
  std::ranges::sort(widths);
  const auto room = static_cast<double>(most_sample_bytes(widths.size()));
  const auto fewest = static_cast<double>(std::min(sample.size, kFewestSampleRows));
  double row_bytes = 0;
  size_t fitting = 0;
  while (fitting < widths.size() && (row_bytes + widths[fitting].first) * fewest <= room) {
    row_bytes += widths[fitting++].first;
  }
  if (fitting == 0) return nullptr;

  auto result = std::make_shared<RowSample>();
  result->size =
      std::min({sample.size, most_rows, kMostSampleRows, static_cast<size_t>(room / row_bytes)});
  result->columns.resize(sample.columns.size());
  for (const auto& [width, i] : std::span(widths).first(fitting)) {
    result->columns[i] = VectorBuffer(sample.columns[i].type());
    result->columns[i].append(sample.columns[i].vector().slice(0, result->size));
  }
  if (sample.rare) result->rare = fit_rare_rows(*sample.rare, *result);
  return result;
}

// A sample does not keep its lots, but row i of a sample drawn from n rows had a lot of about i /
// n. The two samples are interleaved in order of that estimate, up to the lot at which one of them
// runs out.
std::shared_ptr<const RowSample> merge_samples(const RowSample& a, double a_rows,
                                               const RowSample& b, double b_rows) {
  const double rate =
      std::min(static_cast<double>(a.size) / a_rows, static_cast<double>(b.size) / b_rows);
  std::vector<std::pair<double, uint32_t>> lots;
  const auto enter = [&](size_t size, double rows, size_t first, double offset) {
    for (size_t i = 0; i < size; ++i) {
      const double lot = (static_cast<double>(i) + offset) / rows;
      if (lot < rate) lots.emplace_back(lot, first + i);
    }
  };
  enter(a.size, a_rows, 0, draw(a_rows, b_rows));
  enter(b.size, b_rows, a.size, draw(b_rows, a_rows + 1));
  std::ranges::sort(lots);

  const auto order = lots | std::views::values | std::ranges::to<std::vector>();
  RowSample both = rows_of(concatenated(a, b), Selection(order));
  both.rare = merge_rare_rows(a, b);
  return fit_sample(both);
}

}  // namespace sextant
