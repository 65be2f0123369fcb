#include "statsstore/sketch/table_sketch.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "optimizer/catalog/sketch_hash.h"
#include "statsstore/sketch/column_sketch.h"
#include "statsstore/sketch/rare_rows.h"
#include "statsstore/sketch/row_sampler.h"
#include "statsstore/sketch/size_limits.h"
#include "statsstore/sketch/value_lists.h"

namespace sextant {
namespace {

constexpr size_t kSliceRows = 4096;
// Sets how many rows are picked to count towards frequent values (see Picks). Every row is picked
// until there have been twice this many. After that, about this many are picked each time the
// number of rows doubles.
constexpr uint64_t kPickedRows = 1 << 17;
constexpr size_t kCountedValues = 1 << 19;  // in all the columns together

std::vector<Ordinal> summarised_columns(const Table& table) {
  const StatisticsPolicy& policy = table.statistics_policy;
  std::vector<Ordinal> columns;
  for (Ordinal i = 0; i < table.columns.size(); ++i) {
    const auto has_it = [&](const auto& list) { return std::ranges::contains(list, i); };
    const bool wanted = (policy.columns.empty() && !policy.no_columns) || has_it(policy.columns) ||
                        std::ranges::any_of(policy.groups, has_it);
    if (wanted && table.columns[i].type != kOpaque && !table.columns[i].row_position) {
      columns.push_back(i);
    }
  }
  return columns;
}

std::optional<Ordinal> sole_primary_key(const Table& table) {
  for (const UniqueKey& key : table.keys) {
    if (key.primary && key.enforced && key.columns.size() == 1) return key.columns[0];
  }
  return {};
}

struct GroupSketch {
  std::vector<Ordinal> columns;
  ValueCounter counter;
  std::vector<uint64_t> hashes;
};

}  // namespace

struct TableSketch::State {
  explicit State(const Table& source)
      : table(source),
        ordinals(summarised_columns(source)),
        key(sole_primary_key(source)),
        sampler(source, ordinals),
        rare_rows(source, ordinals) {
    const size_t capacity = std::clamp(kCountedValues / (ordinals.size() + 1),
                                       4 * kMostSketchHashes, 32 * kMostSketchHashes);
    for (const Ordinal i : ordinals) columns.emplace_back(table.columns[i].type, capacity);
    for (std::vector<Ordinal> group : table.statistics_policy.groups) {
      std::ranges::sort(group);
      if (std::ranges::includes(ordinals, group)) groups.push_back({group, ValueCounter(capacity)});
    }
  }

  void add_slice(const Batch& batch) {
    hashes.resize(batch.size);
    lots.resize(batch.size);
    picked.resize(batch.size);
    const Picks picks{picked, std::bit_floor((rows / kPickedRows) | 1)};
    for (size_t row = 0; row < batch.size; ++row) {
      lots[row] = sketch_hash(rows + row, 0);
      picked[row] = (lots[row] & (picks.weight - 1)) == 0 ? 1 : 0;
    }
    for (GroupSketch& group : groups) group.hashes.assign(batch.size, 0);

    for (size_t i = 0; i < ordinals.size(); ++i) {
      const Vector& values = batch.columns[ordinals[i]];
      if (values.may_have_nulls()) std::ranges::fill(hashes, 0);
      sketch_hashes(values, hashes);
      columns[i].add(values, hashes, picks);
      // The primary key's hashes serve as the lots. Distinct sketches also keep the lowest hashes,
      // so the sample then holds the rows that other tables' sketches of this key refer to.
      if (ordinals[i] == key) lots = hashes;
      for (GroupSketch& group : groups) {
        if (!std::ranges::contains(group.columns, ordinals[i])) continue;
        std::ranges::transform(group.hashes, hashes, group.hashes.begin(),
                               [](uint64_t a, uint64_t b) { return sketch_hash(a, b); });
      }
    }
    std::ranges::fill(picked, 0);
    for (GroupSketch& group : groups) group.counter.add(group.hashes, nullptr, picks);
    sampler.add(batch, lots);
    rare_rows.add(batch, columns);
    rows += batch.size;
  }

  const Table& table;
  std::vector<Ordinal> ordinals;
  std::optional<Ordinal> key;
  std::vector<ColumnSketch> columns;  // one for each of `ordinals`
  std::vector<GroupSketch> groups;
  RowSampler sampler;
  RareRows rare_rows;
  uint64_t rows = 0;

  // Scratch space, with an element for each row of the current slice.
  std::vector<uint64_t> hashes;
  std::vector<uint64_t> lots;
  std::vector<uint8_t> picked;
};

TableSketch::TableSketch(const Table& table) : state_(std::make_unique<State>(table)) {}
TableSketch::TableSketch(TableSketch&&) noexcept = default;
TableSketch& TableSketch::operator=(TableSketch&&) noexcept = default;
TableSketch::~TableSketch() = default;

void TableSketch::add(const Batch& batch) {
  Batch slice{std::vector<Vector>(batch.columns.size())};
  for (size_t first = 0; first < batch.size; first += kSliceRows) {
    slice.size = std::min(kSliceRows, batch.size - first);
    for (const Ordinal i : state_->ordinals)
      slice.columns[i] = batch.columns[i].slice(first, slice.size);
    state_->add_slice(slice);
  }
}

TableStatistics TableSketch::summary() const {
  const State& state = *state_;
  const auto rows = static_cast<double>(state.rows);
  TableStatistics result{.rows = rows, .row_width = 0};
  result.columns.resize(state.table.columns.size());
  RowSample sample = state.sampler.sample();
  if (state.rows > kMostSampleRows)
    sample.rare =
        state.rare_rows.with_fewer_than(kRareSampledRows * rows / kMostSampleRows, state.columns);
  for (size_t i = 0; i < state.ordinals.size(); ++i) {
    const Ordinal ordinal = state.ordinals[i];
    result.columns[ordinal] = state.columns[i].summary(sample.columns[ordinal].vector());
  }
  for (size_t i = 0; i < result.columns.size(); ++i) {
    *result.row_width +=
        result.columns[i].width.value_or(state.table.columns[i].type.typical_width());
  }
  for (const GroupSketch& group : state.groups) {
    DistinctSketch sketch = group.counter.sketch();
    const double distinct = std::max(1.0, std::min(sketch.distinct(), rows));
    trim(sketch);
    result.groups.push_back({group.columns, distinct, std::move(sketch)});
  }
  if (state.table.statistics_policy.samples) result.sample = fit_sample(sample);
  return result;
}

}  // namespace sextant
