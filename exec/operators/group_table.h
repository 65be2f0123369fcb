#pragma once

#include <memory>
#include <vector>

#include "exec/data/group_finder.h"
#include "exec/operators/aggregation.h"
#include "exec/operators/group_states.h"

namespace sextant::exec {

// The hash table of a hash aggregation. It numbers the distinct keys and keeps the aggregate states
// of each. Given the keys 'a', 'b', 'a', place() returns two group numbers, the first of them
// twice, and the caller updates `states` with them.
struct GroupTable {
  GroupTable(const CallSet& calls, const Types& key_types, MemoryBudget& budget);

  const Batch& keys() { return finder.table().keys(); }

  // Returns the group of each row, creating groups for new keys. Returns null if there are no keys.
  const uint32_t* place(const Batch& keys);

  MemoryBudget memory;
  GroupFinder finder;
  GroupStates states;
  std::vector<uint32_t> placed;
};

// One hash partition of the groups of one grouping set, which one thread merges. `GROUP BY ROLLUP
// (a, b)` has the sets (a, b), (a) and (), and each set has one or more of these parts.
struct GroupPart {
  size_t set = 0;
  Positions keys;  // the positions of this set's keys among all the aggregation's keys
  uint32_t partition = 0;
  uint32_t partitions = 1;
  std::unique_ptr<GroupTable> table;

  // Merges in this partition's groups from tables that are grouped by all the keys. Creates `table`
  // if it is null.
  void merge(const Aggregation& aggregation, std::span<const std::unique_ptr<GroupTable>> sources);
};

// Returns a source of the aggregation's result. `parts` need not be filled until the source is
// prepared.
std::shared_ptr<Source> read_groups(std::shared_ptr<Aggregation> aggregation,
                                    std::shared_ptr<std::vector<GroupPart>> parts);

}  // namespace sextant::exec
