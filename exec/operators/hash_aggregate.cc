// Hash aggregation has two phases. First each thread pre-aggregates its rows, by all the keys, in a
// table of its own. Then the tables are merged, each thread taking one hash partition of the
// groups. A grouping set is the same merge on fewer keys.
//
// When memory runs out, the tables accept no new groups, and the rows of such groups are spilled
// unaggregated. Each partition is then merged, updated with its spilled rows and emitted before the
// next one.

#include <algorithm>
#include <mutex>

#include "exec/data/integers.h"
#include "exec/operators/group_table.h"
#include "exec/operators/parts.h"

namespace sextant::exec {
namespace {

// The result of the first phase: each thread's hash table, and the rows that were spilled because
// the tables were full.
class EarlyGroups {
 public:
  EarlyGroups(const Builder& builder, std::shared_ptr<Aggregation> shared)
      : aggregation(std::move(shared)),
        overflow_layout(layout_of(aggregation->plan.keys | columns_read(aggregation->plan.calls))),
        overflow(make_chunks(builder, builder.types(overflow_layout),
                             2 * (aggregation->calls.state_size() + kSlotBytes))),
        instances_(builder.instances()) {
    overflow->spill_from_the_start();
  }

  // The threads of a later pipeline reuse the tables of an earlier one, so there are never more
  // tables than threads.
  std::unique_ptr<GroupTable> borrow_table() {
    const std::scoped_lock lock(mutex_);
    if (tables.empty()) {
      return std::make_unique<GroupTable>(aggregation->calls, aggregation->key_types,
                                          aggregation->context.memory());
    }
    std::unique_ptr<GroupTable> table = std::move(tables.back());
    tables.pop_back();
    return table;
  }

  void return_table(std::unique_ptr<GroupTable> table) {
    const std::scoped_lock lock(mutex_);
    tables.push_back(std::move(table));
  }

  // Whether the tables must stop growing. It asks for twice their present size, because the next
  // batch may double them, and the merge needs as much memory again.
  bool is_full() {
    if (!is_full_ && !aggregation->keys.empty() &&
        aggregation->context.must_spill(2 * table_bytes, instances_)) {
      is_full_ = true;
    }
    return is_full_;
  }

  std::span<const ColumnSet> sets() const {
    const Aggregate& plan = aggregation->plan;
    return plan.grouping_sets.empty() ? std::span(&plan.keys, 1) : plan.grouping_sets;
  }
  Positions keys_of(size_t set) const {
    return positions_in(layout_of(aggregation->plan.keys), layout_of(sets()[set]));
  }

  std::shared_ptr<Aggregation> aggregation;
  std::vector<std::unique_ptr<GroupTable>> tables;
  std::atomic<size_t> table_bytes = 0;
  Layout overflow_layout;
  std::shared_ptr<Chunks> overflow;

 private:
  static constexpr size_t kSlotBytes = 32;

  uint32_t instances_;
  std::mutex mutex_;
  std::atomic<bool> is_full_ = false;
};

class GroupWriter final : public Writer {
 public:
  explicit GroupWriter(EarlyGroups& groups)
      : groups_(groups),
        aggregation_(*groups.aggregation),
        key_selector_(aggregation_.keys),
        inputs_(aggregation_.calls, aggregation_.input, aggregation_.context.now()),
        ranker_(aggregation_) {}

  void write(const Batch& batch) override {
    if (!table_) table_ = groups_.borrow_table();
    const size_t known = table_->states.size();
    if (known > 0 && groups_.is_full()) return write_without_growing(batch);
    const size_t bytes_before = table_->memory.used();
    const uint32_t* groups = table_->place(key_selector_.pick(batch));
    ranker_.add(table_->keys(), known);
    inputs_.evaluate(batch);
    table_->states.update(inputs_, groups);
    if (const size_t bytes = table_->memory.used(); bytes != bytes_before)
      groups_.table_bytes += bytes - bytes_before;
  }

  void close() override {
    if (table_) groups_.return_table(std::move(table_));
    if (spilling_) spilling_->partitioner.close();
  }

 private:
  struct Spilling {
    Partitioner partitioner;
    Selector all_columns;
    KeyTable::Scratch scratch;
    std::vector<uint32_t> found;
    std::vector<uint32_t> rows;
  };

  void write_without_growing(const Batch& batch) {
    if (!spilling_) {
      const Positions columns = positions_in(aggregation_.input, groups_.overflow_layout);
      spilling_.emplace(Partitioner({groups_.overflow}, {.columns = columns}),
                        Selector(first_positions(aggregation_.input.size())));
    }
    auto& [partitioner, all_columns, scratch, found, rows] = *spilling_;
    if (table_->states.grows_with_rows()) return partitioner.write(batch);

    uint32_t* groups = room_for(found, batch.size);
    table_->finder.table().find(key_selector_.pick(batch), groups, scratch);
    const auto rows_whose_group_is = [&](bool known) {
      return select_where(Selection::all(batch.size), room_for(rows, batch.size),
                          [=](uint32_t row) { return (groups[row] != kNoRow) == known; });
    };
    if (const Selection others = rows_whose_group_is(false); !others.empty()) {
      partitioner.write(all_columns.select(batch.columns, others));
    }
    const Selection known = rows_whose_group_is(true);
    if (known.empty()) return;
    for (size_t i = 0; i < known.size(); ++i) groups[i] = groups[known[i]];
    inputs_.evaluate(all_columns.select(batch.columns, known));
    table_->states.update(inputs_, groups);
  }

  EarlyGroups& groups_;
  Aggregation& aggregation_;
  Selector key_selector_;
  CallInputs inputs_;
  GroupRanker ranker_;
  std::unique_ptr<GroupTable> table_;
  std::optional<Spilling> spilling_;
};

std::vector<GroupPart> plan_merge(EarlyGroups& early) {
  constexpr size_t kGroupsWorthSplitting = 1U << 14U;
  size_t groups = 0;
  for (const auto& table : early.tables) groups += table->states.size();
  const uint32_t partitions =
      groups < kGroupsWorthSplitting ? 1 : early.aggregation->context.threads();
  std::vector<GroupPart> parts;
  if (early.aggregation->plan.grouping_sets.empty() &&
      (early.tables.size() == 1 || (partitions == 1 && groups > 0))) {
    parts.push_back({.keys = early.keys_of(0), .table = early.borrow_table()});
    return parts;
  }
  const std::span<const ColumnSet> sets = early.sets();
  for (size_t set = 0; set < sets.size(); ++set) {
    const uint32_t count = sets[set].empty() || sets.size() > partitions ? 1 : partitions;
    for (uint32_t partition = 0; partition < count; ++partition) {
      parts.push_back({set, early.keys_of(set), partition, count});
    }
  }
  return parts;
}

std::shared_ptr<Source> merge_in_memory(Builder& builder, const PlanNode& node,
                                        const std::shared_ptr<EarlyGroups>& early) {
  const auto parts = std::make_shared<std::vector<GroupPart>>(plan_merge(*early));
  builder.add_work(
      node, [parts] { return parts->size(); },
      [early, parts](size_t index) {
        GroupPart& part = (*parts)[index];
        part.merge(*early->aggregation, early->tables);
        part.table->states.settle();
      });
  return read_groups(early->aggregation, parts);
}

struct SpilledPartition {
  size_t set;
  uint32_t partition;
  uint32_t partitions;
  std::shared_ptr<Chunks> rows;
};

std::shared_ptr<Source> aggregate_partition(const EarlyGroups& early,
                                            const SpilledPartition& partition) {
  const Aggregation& aggregation = *early.aggregation;
  const auto parts = std::make_shared<std::vector<GroupPart>>();
  GroupPart& part = parts->emplace_back(partition.set, early.keys_of(partition.set),
                                        partition.partition, partition.partitions);
  part.merge(aggregation, early.tables);

  const Layout& layout = early.overflow_layout;
  Selector keys(positions_in(layout, layout_of(early.sets()[partition.set])));
  CallInputs inputs(aggregation.calls, layout, aggregation.context.now());
  WholeReader rows(
      read_chunks(aggregation.context, {partition.rows}, first_positions(layout.size())));
  while (const Batch* batch = rows.next()) {
    aggregation.context.check_stopped();
    const uint32_t* groups = part.table->place(keys.pick(*batch));
    inputs.evaluate(*batch);
    part.table->states.update(inputs, groups);
  }
  part.table->states.settle();
  return read_groups(early.aggregation, parts);
}

std::shared_ptr<Source> merge_spilled_partitions(Builder& builder, const PlanNode& node,
                                                 const std::shared_ptr<EarlyGroups>& early) {
  const QueryContext& context = builder.context();
  const uint32_t count = count_parts(context, *early->overflow, early->table_bytes);
  std::vector<SpilledPartition> partitions;
  for (size_t set = 0; set < early->sets().size(); ++set) {
    const Layout keys = layout_of(early->sets()[set]);
    const ChunkLists lists = make_parts(*early->overflow, keys.empty() ? 1 : count);
    partition_rows(builder, node, early->overflow, positions_in(early->overflow_layout, keys),
                   lists);
    for (uint32_t partition = 0; partition < lists.size(); ++partition) {
      partitions.push_back({set, partition, static_cast<uint32_t>(lists.size()), lists[partition]});
    }
  }
  builder.add_work(node, [early] { early->overflow->clear(); });
  return part_by_part(partitions.size(), [early, partitions](size_t i) {
    return aggregate_partition(*early, partitions[i]);
  });
}

}  // namespace

Stream hash_aggregate(Builder& builder, const PlanNode& node,
                      const std::shared_ptr<Aggregation>& aggregation, Stream input) {
  const auto early = std::make_shared<EarlyGroups>(builder, aggregation);
  builder.drain(std::move(input),
                {node.id, [early] { return std::make_unique<GroupWriter>(*early); }});
  return {{builder.when_due(node,
                            [&node, early](Builder& late) {
                              return early->overflow->has_spilled()
                                         ? merge_spilled_partitions(late, node, early)
                                         : merge_in_memory(late, node, early);
                            })},
          aggregation->output_layout()};
}

}  // namespace sextant::exec
