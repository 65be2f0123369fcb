#include "clients/advisor/layout_search.h"

#include <algorithm>
#include <utility>

namespace sextant::advisor {
namespace {

// A change that saves less than this fraction of the workload's cost is not worth moving a table.
constexpr double kLeastSaving = 1e-4;

// New placements for one or two tables, by their index in the workload.
using Move = std::map<size_t, Placement>;

// The planner assumes that a hashed table is not skewed. That holds only if the key has many
// distinct values and none of them is very frequent.
bool hashes_evenly(const v1::TableStatistics& statistics, const std::string& name,
                   uint32_t segments) {
  constexpr double kValuesASegment = 10;
  const auto found = statistics.columns().find(name);
  if (found == statistics.columns().end()) return true;
  const v1::ColumnStatistics& column = found->second;
  double most_rows = column.nulls();
  for (const auto& frequent : column.frequent_values())
    most_rows = std::max(most_rows, frequent.rows());
  return (!column.has_distinct() || column.distinct() >= kValuesASegment * segments) &&
         most_rows <= statistics.rows() / segments / 2;
}

// Lists the changes to try: replicating a table, giving it back its declared distribution, or
// hashing on a key. A join key moves both of its tables at once, since neither gains alone.
std::vector<Move> possible_moves(const Workload& workload, const StatisticsCall& get_statistics,
                                 uint32_t segments) {
  std::vector<Move> moves;
  std::vector<v1::TableStatistics> statistics;
  for (const Workload::Table& table : workload.tables()) {
    moves.push_back({{statistics.size(), {.replicated = true}}});
    moves.push_back({{statistics.size(), {}}});
    v1::GetStatisticsRequest request;
    *request.mutable_table() = table.name;
    statistics.push_back(get_statistics(request).statistics());
  }
  for (const Workload::Key& key : workload.keys()) {
    Move move;
    for (const auto& [table, column] : key) {
      if (hashes_evenly(statistics[table], column, segments)) move[table] = {column};
    }
    if (!move.empty() && move.size() == key.size()) moves.push_back(move);
  }
  return moves;
}

bool fits_storage(const Workload& workload, const Layout& layout, const Cluster& cluster) {
  double room = 0;
  for (size_t i = 0; i < layout.size(); ++i) {
    const double copies = layout[i].replicated ? cluster.segments - 1 : 0;
    room += workload.tables()[i].bytes * (cluster.extra_storage - copies);
  }
  return room >= 0;
}

// Repeatedly applies the move that saves most, until no move saves enough.
Layout best_layout(Workload& workload, const std::vector<Move>& moves, const Cluster& cluster) {
  Layout layout(workload.tables().size());
  for (bool moved = true; moved;) {
    Layout best = layout;
    double to_beat = workload.cost(layout).total() * (1 - kLeastSaving);
    for (const Move& move : moves) {
      Layout tried = layout;
      for (const auto& [table, placement] : move) tried[table] = placement;
      if (!fits_storage(workload, tried, cluster)) continue;
      if (const double cost = workload.cost(tried).total(); cost < to_beat) {
        best = std::move(tried);
        to_beat = cost;
      }
    }
    moved = std::exchange(layout, best) != best;
  }
  return layout;
}

}  // namespace

Layout recommend_layout(Workload& workload, const StatisticsCall& get_statistics,
                        const Cluster& cluster) {
  return best_layout(workload, possible_moves(workload, get_statistics, cluster.segments), cluster);
}

}  // namespace sextant::advisor
