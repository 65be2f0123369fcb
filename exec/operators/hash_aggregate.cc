#include <algorithm>
#include <mutex>
#include <numeric>

#include "exec/data/group_finder.h"
#include "exec/data/integers.h"
#include "exec/operators/aggregation.h"
#include "exec/operators/range_source.h"
#include "optimizer/types/vector_ops.h"

// Each thread groups its rows by all the keys in a table of its own. The tables are then merged,
// each thread taking the groups of some hashes. A grouping set is the same merge on fewer keys.

namespace sextant::exec {
namespace {

struct GroupTable {
  GroupTable(const Aggregation& aggregation, const Types& key_types)
      : finder(key_types, aggregation.context.memory()),
        states(aggregation.calls, aggregation.context.memory()) {
    if (!key_types.empty()) return;
    uint32_t group = 0;  // without keys there is one, even over no rows
    finder.table().insert(Batch{.size = 1}, Selection::all(1), &group);
    states.resize(1);
  }

  const Batch& keys() { return finder.table().keys(); }

  GroupFinder finder;
  GroupStates states;
};

class GroupedRows final : public RangeSource {
 public:
  explicit GroupedRows(std::shared_ptr<Aggregation> aggregation)
      : RangeSource(aggregation->context), aggregation_(std::move(aggregation)) {}

  Aggregation& aggregation() const { return *aggregation_; }

  // Tables pass from one pipeline's threads to the next's, so there are no more than threads.
  std::unique_ptr<GroupTable> borrow_table() {
    const std::scoped_lock lock(mutex_);
    if (local_.empty()) return std::make_unique<GroupTable>(*aggregation_, aggregation_->key_types);
    std::unique_ptr<GroupTable> table = std::move(local_.back());
    local_.pop_back();
    return table;
  }
  void return_table(std::unique_ptr<GroupTable> table) {
    const std::scoped_lock lock(mutex_);
    local_.push_back(std::move(table));
  }

  // Gives the count of parts to merge.
  size_t plan_merge() {
    constexpr size_t kGroupsWorthSplitting = 1U << 14U;
    const Aggregate& plan = aggregation_->plan;
    size_t groups = 0;
    for (const auto& table : local_) groups += table->states.size();
    const uint32_t shares = groups < kGroupsWorthSplitting ? 1 : context().threads();
    if (plan.grouping_sets.empty() && (local_.size() == 1 || (shares == 1 && groups > 0))) {
      parts_.push_back({0, first_positions(plan.keys.size()), 0, 1, borrow_table()});
      return 1;
    }
    const Layout all_keys = layout_of(plan.keys);
    const auto sets = plan.grouping_sets.empty() ? std::span(&plan.keys, 1) : plan.grouping_sets;
    for (size_t set = 0; set < sets.size(); ++set) {
      const uint32_t count = sets[set].empty() || sets.size() > shares ? 1 : shares;
      for (uint32_t share = 0; share < count; ++share) {
        parts_.push_back({set, positions_in(all_keys, layout_of(sets[set])), share, count});
      }
    }
    return parts_.size();
  }

  void merge_part(size_t index) {
    Part& part = parts_[index];
    if (!part.table) {
      Types types;
      for (const size_t key : part.keys) types.push_back(aggregation_->key_types[key]);
      part.table = std::make_unique<GroupTable>(*aggregation_, types);
    }
    for (const auto& local : local_) merge(*local, part);
    part.table->states.settle();
  }

 private:
  // One share of the groups of one grouping set.
  struct Part {
    size_t set;
    Positions keys;  // among all the keys
    uint32_t share;
    uint32_t shares;
    std::unique_ptr<GroupTable> table;
  };

  void merge(GroupTable& source, Part& part) const {
    GroupTable& target = *part.table;
    const size_t size = source.states.size();
    if (part.keys.size() == aggregation_->keys.size()) {
      target.finder.table().reserve(size / part.shares);
    }
    const size_t room = std::min(size, kStrideRows);
    std::vector<uint32_t> target_of(target.states.has_deferred() ? size : 0, kNoRow);
    std::vector<uint64_t> hashes(room);
    std::vector<uint32_t> own(room);
    std::vector<uint32_t> ids(room);
    Selector selector(part.keys);
    for (size_t first = 0; first < size; first += kStrideRows) {
      context().check_stopped();
      const Batch& keys =
          selector.slice(source.keys().columns, first, std::min(room, size - first));
      hash_columns(keys.columns, keys.size, hashes.data());
      // Slots are placed by the high bits of a hash, so shares go by the low ones.
      const Selection rows = select_where(Selection::all(keys.size), own.data(), [&](uint32_t row) {
        return ((hashes[row] & 0xffff'ffff) * part.shares) >> 32U == part.share;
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

  std::vector<uint64_t> measure_parts() override {
    local_.clear();
    for (const DataType type : aggregation_->key_types) nulls_.emplace_back(type).append_nulls(1);
    std::vector<uint64_t> sizes;
    for (const Part& part : parts_) {
      sizes.push_back(part.table->states.size());
      set_indexes_.append(Value::integer(kInt32, static_cast<int64_t>(part.set)));
    }
    return sizes;
  }

  Produce make_producer() override {
    return [this, results = std::vector<VectorBuffer>(), batch = Batch()](
               size_t index, uint64_t first, size_t count) mutable -> const Batch& {
      const Part& part = parts_[index];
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
  std::mutex mutex_;
  std::vector<std::unique_ptr<GroupTable>> local_;
  std::vector<Part> parts_;
  std::vector<VectorBuffer> nulls_;   // by key
  VectorBuffer set_indexes_{kInt32};  // by part
};

class GroupWriter final : public Writer {
 public:
  explicit GroupWriter(GroupedRows& output)
      : output_(output),
        key_selector_(output.aggregation().keys),
        inputs_(output.aggregation().calls, output.aggregation().input,
                output.aggregation().context.now()),
        ranker_(output.aggregation()) {}

  void write(const Batch& batch) override {
    if (!table_) table_ = output_.borrow_table();
    uint32_t* groups = nullptr;
    if (key_selector_.width() > 0) {
      groups = room_for(groups_, batch.size);
      table_->finder.find(key_selector_.pick(batch), groups);
      ranker_.add(table_->keys(), table_->states.size());
      table_->states.resize(table_->keys().size);
    }
    inputs_.evaluate(batch);
    table_->states.update(inputs_, groups);
  }

  void close() override {
    if (table_) output_.return_table(std::move(table_));
  }

 private:
  GroupedRows& output_;
  Selector key_selector_;
  CallInputs inputs_;
  GroupRanker ranker_;
  std::unique_ptr<GroupTable> table_;
  std::vector<uint32_t> groups_;
};

}  // namespace

Stream hash_aggregate(Builder& builder, const PlanNode& node,
                      const std::shared_ptr<Aggregation>& aggregation, Stream input) {
  const auto rows = std::make_shared<GroupedRows>(aggregation);
  builder.drain(std::move(input),
                {node.id, [rows] { return std::make_unique<GroupWriter>(*rows); }});
  builder.add_work(
      node, [rows] { return rows->plan_merge(); }, [rows](size_t part) { rows->merge_part(part); });
  return Stream::from(node, rows, aggregation->output_layout());
}

}  // namespace sextant::exec
