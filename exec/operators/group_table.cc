#include "exec/operators/group_table.h"

#include <algorithm>

#include "exec/data/integers.h"
#include "exec/operators/collector.h"
#include "exec/operators/range_source.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

void merge_partition(const Aggregation& aggregation, GroupTable& source, const GroupPart& part) {
  GroupTable& target = *part.table;
  const size_t size = source.states.size();
  if (part.keys.size() == aggregation.keys.size()) {
    target.finder.table().reserve(size / part.partitions);
  }
  const size_t room = std::min(size, kStrideRows);
  std::vector<uint32_t> target_of(target.states.has_deferred() ? size : 0, kNoRow);
  std::vector<uint64_t> hashes(room);
  std::vector<uint32_t> own(room);
  std::vector<uint32_t> ids(room);
  Selector selector(part.keys);
  for (size_t first = 0; first < size; first += kStrideRows) {
    aggregation.context.check_stopped();
    const Batch& keys = selector.slice(source.keys().columns, first, std::min(room, size - first));
    hash_columns(keys.columns, keys.size, hashes.data());
    const Selection rows = select_where(Selection::all(keys.size), own.data(), [&](uint32_t row) {
      return part_of(hashes[row], part.partitions) == part.partition;
    });
    target.finder.table().insert(keys, hashes.data(), rows, ids.data());
    target.states.resize(target.keys().size);
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint32_t row = rows[i];
      ids[i] = ids[row];
      own[i] = static_cast<uint32_t>(first + row);
      if (!target_of.empty()) target_of[own[i]] = ids[i];
    }
    target.states.merge(source.states, {own.data(), rows.size()}, {ids.data(), rows.size()});
  }
  target.states.merge_deferred(source.states, target_of);
}

class GroupedRows final : public RangeSource {
 public:
  GroupedRows(std::shared_ptr<Aggregation> aggregation,
              std::shared_ptr<std::vector<GroupPart>> parts)
      : RangeSource(aggregation->context),
        aggregation_(std::move(aggregation)),
        parts_(std::move(parts)) {}

 private:
  std::vector<uint64_t> measure_parts() override {
    for (const DataType type : aggregation_->key_types) nulls_.emplace_back(type).append_nulls(1);
    std::vector<uint64_t> sizes;
    for (const GroupPart& part : *parts_) {
      sizes.push_back(part.table->states.size());
      set_indexes_.append(Value::integer(kInt32, static_cast<int64_t>(part.set)));
    }
    return sizes;
  }

  Produce make_producer() override {
    return [this, results = std::vector<VectorBuffer>(), batch = Batch()](
               size_t index, uint64_t first, size_t count) mutable -> const Batch& {
      const GroupPart& part = (*parts_)[index];
      batch.size = count;
      batch.columns.clear();
      for (const VectorBuffer& null : nulls_) {
        batch.columns.push_back(Vector::constant(null.vector(), 0, count));
      }
      for (size_t k = 0; k < part.keys.size(); ++k) {
        batch.columns[part.keys[k]] = part.table->keys().columns[k].slice(first, count);
      }
      if (!aggregation_->plan.grouping_sets.empty()) {
        batch.columns.push_back(Vector::constant(set_indexes_.vector(), index, count));
      }
      part.table->states.finish(first, count, results, batch.columns);
      return batch;
    };
  }

  std::shared_ptr<Aggregation> aggregation_;
  std::shared_ptr<std::vector<GroupPart>> parts_;
  std::vector<VectorBuffer> nulls_;   // a NULL for each key, for the sets that leave it out
  VectorBuffer set_indexes_{kInt32};  // the grouping set of each part
};

}  // namespace

GroupTable::GroupTable(const CallSet& calls, const Types& key_types, MemoryBudget& budget)
    : memory("table's", SIZE_MAX, &budget), finder(key_types, memory), states(calls, memory) {
  if (!key_types.empty()) return;
  // Without GROUP BY there is exactly one group, even if the input is empty.
  uint32_t group = 0;
  finder.table().insert(Batch{.size = 1}, Selection::all(1), &group);
  states.resize(1);
}

const uint32_t* GroupTable::place(const Batch& keys) {
  if (keys.columns.empty()) return nullptr;
  finder.find(keys, room_for(placed, keys.size));
  states.resize(finder.table().size());
  return placed.data();
}

void GroupPart::merge(const Aggregation& aggregation,
                      std::span<const std::unique_ptr<GroupTable>> sources) {
  if (!table) {
    Types types;
    for (const size_t key : keys) types.push_back(aggregation.key_types[key]);
    table = std::make_unique<GroupTable>(aggregation.calls, types, aggregation.context.memory());
  }
  for (const auto& source : sources) merge_partition(aggregation, *source, *this);
}

std::shared_ptr<Source> read_groups(std::shared_ptr<Aggregation> aggregation,
                                    std::shared_ptr<std::vector<GroupPart>> parts) {
  return std::make_shared<GroupedRows>(std::move(aggregation), std::move(parts));
}

}  // namespace sextant::exec
