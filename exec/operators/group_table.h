#pragma once

#include <memory>
#include <vector>

#include "exec/data/group_finder.h"
#include "exec/operators/aggregation.h"
#include "exec/operators/group_states.h"

namespace sextant::exec {

struct GroupTable {
  GroupTable(const CallSet& calls, const Types& key_types, MemoryBudget& budget);

  const Batch& keys() { return finder.table().keys(); }

  // Gives the group of each row, which it adds if it is new; null if there are no keys.
  const uint32_t* place(const Batch& keys);

  MemoryBudget memory;
  GroupFinder finder;
  GroupStates states;
  std::vector<uint32_t> placed;
};

// One share of the groups of one grouping set.
struct GroupPart {
  size_t set = 0;
  Positions keys;  // among all the keys
  uint32_t share = 0;
  uint32_t shares = 1;
  std::unique_ptr<GroupTable> table;

  // Takes in its share of tables that have all the keys. It makes its own table if it has none.
  void merge(const Aggregation& aggregation, std::span<const std::unique_ptr<GroupTable>> sources);
};

// The aggregation's result. The parts are read only when the source is prepared.
std::shared_ptr<Source> read_groups(std::shared_ptr<Aggregation> aggregation,
                                    std::shared_ptr<std::vector<GroupPart>> parts);

}  // namespace sextant::exec
