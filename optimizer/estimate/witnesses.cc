#include "optimizer/estimate/witnesses.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "optimizer/catalog/sketch_hash.h"
#include "optimizer/estimate/join_keys.h"
#include "optimizer/estimate/table_estimate.h"
#include "optimizer/estimate/tier_means.h"

namespace sextant {
namespace {

constexpr float kUnknownWitnessRows = -1;
// A column that has less than this fraction of another's values is taken to lack that column's
// witnesses in proportion. With more overlap it is taken to have them, since frequent values are
// the likeliest to be shared.
constexpr double kSlightOverlap = 0.2;

class WitnessLister {
 public:
  WitnessLister(std::span<const ColumnEstimate> keys, Witnesses& out) : keys_(keys), out_(out) {}

  void list() {
    for (size_t i = 0; i < keys_.size(); ++i) {
      for (const FrequentValue& value : statistics(i).frequent_values) {
        if (add(sketch_hash(value.value)) == frequent_.size())
          frequent_.push_back(Point::of(value.value));
      }
    }
    out_.frequent = frequent_.size();
    for (const Witnesses::Column& column : out_.columns) {
      if (column.sketch == nullptr) continue;
      for (const uint64_t hash : column.sketch->hashes) add(hash);
    }
    for (size_t i = 0; i < keys_.size(); ++i) known_.push_back(known_rows(i));
    for (size_t i = 0; i < keys_.size(); ++i) out_.columns[i].rows = with_inferred_rows(i);
  }

 private:
  const ColumnStatistics& statistics(size_t i) const {
    return keys_[i].table->column(keys_[i].ordinal);
  }

  uint32_t add(uint64_t hash) {
    const auto [entry, is_new] = out_.by_hash.try_emplace(hash, out_.hashes.size());
    if (is_new) out_.hashes.push_back(hash);
    return entry->second;
  }

  // The column's rows for each witness, as far as its statistics tell. A witness that is not listed
  // has 0 rows if it would have been listed or is out of bounds, and otherwise an unknown number.
  std::vector<float> known_rows(size_t index) const {
    const Witnesses::Column& column = out_.columns[index];
    std::vector<float> rows;
    rows.reserve(out_.hashes.size());
    for (const uint64_t hash : out_.hashes) {
      const bool would_be_listed =
          column.other_values == 0 || (column.sketch != nullptr && hash <= column.sketch->limit);
      rows.push_back(would_be_listed ? 0 : kUnknownWitnessRows);
    }
    if (const std::optional<ValueRange> bounds = bounds_of(keys_[index])) {
      for (size_t i = 0; i < frequent_.size(); ++i) {
        if ((*bounds & ValueRange::between(frequent_[i], frequent_[i])).empty()) rows[i] = 0;
      }
    }
    for (const FrequentValue& value : statistics(index).frequent_values)
      rows[out_.find(sketch_hash(value.value))] = static_cast<float>(value.rows);
    for (size_t i = 0; column.sketch != nullptr && i < column.sketch->hashes.size(); ++i)
      rows[out_.find(column.sketch->hashes[i])] = static_cast<float>(column.sketch->rows[i]);
    return rows;
  }

  // Fills in the unknown counts. Witnesses are put into tiers by their rows in the other columns,
  // and an unknown one gets the mean of those in its tier that this column's sketch covers. If
  // sketched customers with about 1,000 orders have 200 tickets, so does any other with that many
  // orders.
  std::vector<float> with_inferred_rows(size_t index) const {
    const Witnesses::Column& self = out_.columns[index];
    std::vector<float> rows = known_[index];
    float least_frequent = std::numeric_limits<float>::max();
    for (const FrequentValue& value : statistics(index).frequent_values)
      least_frequent = std::min(least_frequent, static_cast<float>(value.rows));
    std::vector<uint8_t> tiers(rows.size());
    TierMeans seen;
    for (size_t i = 0; i < rows.size(); ++i) {
      float elsewhere = 0;
      for (size_t other = 0; other < known_.size(); ++other) {
        if (other != index) elsewhere = std::max(elsewhere, known_[other][i]);
      }
      tiers[i] = tier_of(elsewhere);
      if (self.sketch != nullptr && out_.hashes[i] <= self.sketch->limit &&
          rows[i] < least_frequent)
        seen.add(tiers[i], rows[i], 1);
    }
    // A tier with few sketched witnesses falls back on the rows of an average infrequent value.
    // That is scaled down if this column has few of the other columns' values.
    double overlap = 1;
    for (size_t other = 0; other < keys_.size(); ++other) {
      if (other != index)
        overlap = std::min(overlap, sketched_containment(keys_[other], keys_[index]).value_or(1));
    }
    const auto means =
        seen.means(self.rows_per_other * (overlap < kSlightOverlap ? overlap : 1), 1);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] == kUnknownWitnessRows) rows[i] = static_cast<float>(means[tiers[i]]);
    }
    return rows;
  }

  std::span<const ColumnEstimate> keys_;
  Witnesses& out_;
  std::vector<Point> frequent_;
  std::vector<std::vector<float>> known_;
};

struct RememberedWitnesses {
  std::shared_ptr<const Witnesses> witnesses;
  std::vector<std::weak_ptr<const TableStatistics>> statistics;  // whose addresses are in its key
};

}  // namespace

std::shared_ptr<const Witnesses> Witnesses::of(std::span<const ColumnEstimate> keys) {
  constexpr size_t kMostRemembered = 128;
  using Key =
      std::vector<std::tuple<const ColumnStatistics*, double, double, std::optional<double>>>;
  thread_local absl::flat_hash_map<Key, RememberedWitnesses> remembered;

  const auto made = std::make_shared<Witnesses>();
  RememberedWitnesses entry{made};
  Key identity;
  bool can_remember = true;
  for (const ColumnEstimate& key : keys) {
    const TableEstimate& table = *key.table;
    const ColumnStatistics& statistics = table.column(key.ordinal);
    const ValueDistribution values = table.distribution(key.ordinal);
    const double each = values.rows_per_other_value();
    const Column& column =
        made->columns.emplace_back(statistics.sketch ? &*statistics.sketch : nullptr,
                                   each > 0 ? values.other_rows() / each : 0, each);
    const Forecast* forecast = table.forecast(key.ordinal);
    identity.emplace_back(
        &statistics, column.other_values, each,
        forecast != nullptr ? std::optional(forecast->latest().value_or(0)) : std::nullopt);
    entry.statistics.push_back(table.source.table->statistics);
    can_remember &= table.source.table->statistics.get() == table.statistics;
  }
  const auto known = can_remember ? remembered.find(identity) : remembered.end();
  if (known != remembered.end() &&
      std::ranges::none_of(known->second.statistics,
                           &std::weak_ptr<const TableStatistics>::expired))
    return known->second.witnesses;

  WitnessLister(keys, *made).list();
  if (remembered.size() >= kMostRemembered) remembered.clear();
  if (can_remember) remembered[std::move(identity)] = std::move(entry);
  return made;
}

uint32_t Witnesses::find(uint64_t hash) const {
  const auto found = by_hash.find(hash);
  return found != by_hash.end() ? found->second : kNone;
}

std::span<const uint32_t> Witnesses::of_rows(const Column& column, const Vector& sample) const {
  std::vector<uint32_t>& result = column.witness_of_sampled_row;
  if (!result.empty()) return result;
  std::vector<uint64_t> sampled(sample.size());
  sketch_hashes(sample, sampled);
  result.reserve(sampled.size());
  for (size_t row = 0; row < sampled.size(); ++row)
    result.push_back(sample.is_null(row) ? kNone : find(sampled[row]));
  return result;
}

}  // namespace sextant
