#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "exec/operators/group_states.h"

namespace sextant::exec {

// The state that the threads of one instance of an aggregation share.
struct Aggregation {
  Aggregation(const Builder& builder, const PhysicalAggregate& op, Layout input_layout);

  // The output columns: the keys, then the index of the grouping set if there are grouping sets,
  // and then the results of the calls.
  Layout output_layout() const;

  const QueryContext& context;
  const Aggregate& plan;
  Layout input;
  Positions keys;  // the positions of the grouping keys in `input`
  Types key_types;
  CallSet calls;

  // These are set only if the aggregation has a top-k bound.
  std::optional<BestRanks> best;
  SortKey bound_key;
  size_t bound_column = 0;  // the position of `bound_key` among the keys
};

// Tightens the aggregation's top-k bound, if it has one, as one thread creates groups. In `GROUP BY
// day ORDER BY day LIMIT 10`, once ten days have been seen, the scan can drop rows of any day later
// than the tenth.
class GroupRanker {
 public:
  explicit GroupRanker(Aggregation& aggregation)
      : aggregation_(aggregation), selector_(first_positions(aggregation.keys.size())) {}

  // The new groups are the rows of `keys` from `first` on.
  void add(const Batch& keys, size_t first);

 private:
  Aggregation& aggregation_;
  Selector selector_;
  std::vector<int64_t> ranks_;
  std::vector<uint32_t> rows_;
  std::vector<uint64_t> hashes_;
  std::vector<BestRanks::Entry> entries_;
};

Stream hash_aggregate(Builder& builder, const PlanNode& node,
                      const std::shared_ptr<Aggregation>& aggregation, Stream input);
Stream stream_aggregate(const PlanNode& node, const std::shared_ptr<Aggregation>& aggregation,
                        Stream input);

}  // namespace sextant::exec
