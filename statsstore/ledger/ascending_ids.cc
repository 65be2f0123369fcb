#include "statsstore/ledger/ascending_ids.h"

#include <algorithm>

#include "optimizer/catalog/row_sample.h"
#include "optimizer/estimate/time_coding.h"

namespace sextant {
namespace {

constexpr size_t kPairs = 128;
constexpr size_t kMostLeaders = 4;

// Whether the two columns put at least 95% of pairs of sampled rows in the same order.
bool rises_with(const Vector& ids, const Vector& leader) {
  size_t agreeing = 0;
  size_t compared = 0;
  for (size_t row = 0; row + 1 < std::min(2 * kPairs, ids.size()); row += 2) {
    if (ids.is_null(row) || ids.is_null(row + 1) || leader.is_null(row) || leader.is_null(row + 1))
      continue;
    const auto order = compare(ids.value(row), ids.value(row + 1));
    const auto leaders_order = compare(leader.value(row), leader.value(row + 1));
    if (order == 0 || leaders_order == 0) continue;
    ++compared;
    agreeing += order == leaders_order ? 1 : 0;
  }
  return compared >= kPairs / 2 && 20 * agreeing >= 19 * compared;
}

}  // namespace

void find_ascending_ids(const Table& table, TableStatistics& statistics) {
  const RowSample* sample = statistics.sample.get();
  if (sample == nullptr) return;
  std::vector<Ordinal> leaders;
  std::vector<Ordinal> candidates;
  for (Ordinal i = 0; i < table.columns.size(); ++i) {
    const ColumnStatistics& column = statistics.columns[i];
    if (!sample->has(i) || !column.min || !column.max || column.trend == Trend::Still) continue;
    const bool is_time = TimeCoding::of(column, table.columns[i].type).has_value();
    const bool is_id = !is_time && table.columns[i].type.is_integer();
    const bool is_unique = is_id && column.distinct >= 0.95 * statistics.rows.value_or(0);
    if ((is_time || is_unique) && leaders.size() < kMostLeaders) leaders.push_back(i);
    // Small values may be cyclic. A month number also rises with time while the table is less than
    // a year old, but it will wrap around.
    const bool may_be_cycle = is_id && column.max->to_double() <= 60;
    if (is_id && !may_be_cycle && column.trend == Trend::Unknown) candidates.push_back(i);
  }
  for (const Ordinal i : candidates) {
    const auto leads = [&](Ordinal leader) {
      return leader != i &&
             rises_with(sample->columns[i].vector(), sample->columns[leader].vector());
    };
    if (std::ranges::any_of(leaders, leads)) statistics.columns[i].trend = Trend::Advancing;
  }
}

}  // namespace sextant
