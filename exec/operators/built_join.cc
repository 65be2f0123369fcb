#include <algorithm>

#include "exec/operators/built_join.h"
#include "exec/operators/built_rows.h"
#include "exec/operators/collector.h"
#include "exec/operators/range_source.h"
#include "exec/operators/spilled_join.h"

// Hash, merge and nested-loop joins: one input is collected, and the other streams past it.

namespace sextant::exec {
namespace {

class LeftoverSource final : public RangeSource {
 public:
  LeftoverSource(const QueryContext& query, const PhysicalJoin& join,
                 std::shared_ptr<BuiltRows> built, const Layout& built_layout, const Layout& output)
      : RangeSource(query), join_(join), built_(std::move(built)) {
    for (const ColumnId column : output) {
      if (std::ranges::contains(built_layout, column)) {
        columns_.push_back(position_in(built_layout, column));
      } else {
        nulls_.emplace_back(context().type_of(column)).append_nulls(1);
      }
    }
  }

 private:
  std::vector<uint64_t> measure_parts() override {
    if (built_->marks()->saw_null_probe) return {};  // NOT IN is then true of no row
    return {built_->rows().size()};
  }

  Produce make_producer() override {
    return [this, selector = Selector(columns_), rows = std::vector<uint32_t>(), batch = Batch()](
               size_t, uint64_t first, size_t count) mutable -> const Batch& {
      const BuiltMarks& marks = *built_->marks();
      const bool wanted = join_.kind == JoinKind::Semi;
      const Vector* null_key = marks.saw_probe ? &built_->keys().columns.front() : nullptr;
      rows.clear();
      for (auto row = static_cast<uint32_t>(first); row < first + count; ++row) {
        if (marks.is_set(row) != wanted || (null_key != nullptr && null_key->is_null(row)))
          continue;
        rows.push_back(row);
      }
      batch.size = rows.size();
      batch.columns.resize(nulls_.size() + selector.width());
      for (size_t c = 0; c < nulls_.size(); ++c) {
        batch.columns[c] = Vector::constant(nulls_[c].vector(), 0, batch.size);
      }
      selector.select(built_->rows().rows().columns, Selection(rows),
                      batch.columns.data() + nulls_.size());
      return batch;
    };
  }

  const PhysicalJoin& join_;
  std::shared_ptr<BuiltRows> built_;
  std::vector<VectorBuffer> nulls_;  // the probe side's columns, which come first
  Positions columns_;
};

std::vector<const Expr*> keys_of_side(const PhysicalJoin& join, bool left) {
  std::vector<const Expr*> keys;
  for (const JoinKey& key : join.keys) keys.push_back(left ? key.left : key.right);
  return keys;
}

void publish_keys(QueryContext& context, RuntimeFilterBuild filter, const Batch& keys,
                  uint32_t instances) {
  RuntimeFilterSlot& slot = context.runtime_filter(filter.filter);
  slot.keys.push_back(keys.columns[filter.key]);
  if (slot.keys.size() == instances) slot.filter.emplace(slot.keys, context.memory());
}

// Of the columns in the stream, those that the join reads or emits; and its keys, which are added
// to the stream.
KeptColumns keep_columns(const Builder& builder, const PlanNode& node, bool left, Stream& stream) {
  const PhysicalJoin& join = *node.as<PhysicalJoin>();
  ColumnSet needed = node.columns | columns_of(join.residual);
  if (join.test != nullptr) needed |= join.test->columns;
  KeptColumns kept;
  std::ranges::copy_if(stream.layout, std::back_inserter(kept.layout), [&](ColumnId column) {
    return column != kNoColumn && needed.contains(column);
  });
  kept.sources = positions_in(stream.layout, kept.layout);
  kept.types = builder.types(kept.layout);
  const std::vector<const Expr*> keys = keys_of_side(join, left);
  const Positions places = builder.compute(stream, node, keys);
  for (size_t k = 0; k < keys.size(); ++k) {
    kept.keys.push_back(std::ranges::find(kept.sources, places[k]) - kept.sources.begin());
    if (kept.keys.back() < kept.sources.size()) continue;
    kept.sources.push_back(places[k]);
    kept.types.push_back(keys[k]->type);
  }
  return kept;
}

// What the steps of one instance of a join share.
struct JoinState {
  SpilledJoin::Spec spec;
  std::shared_ptr<BuiltRows> built;
  ProbeSpec probe;
  std::shared_ptr<SpilledJoin> spilled;  // null if the built side is in memory
};

// For each row: slots, lists of rows, and a copy of the keys in buffers that double.
size_t index_bytes(const KeptColumns& built) {
  constexpr size_t kSlotBytes = 32;
  constexpr size_t kUsualTextBytes = 48;
  size_t bytes = kSlotBytes;
  for (const size_t key : built.keys) {
    const DataType type = built.types[key];
    bytes +=
        2 * (type.representation() == Representation::String ? kUsualTextBytes : slot_width(type));
  }
  return bytes;
}

// Adds the steps that collect and index the built side.
void build_side(Builder& builder, const PlanNode& node, const std::shared_ptr<JoinState>& state) {
  QueryContext& context = builder.context();
  const PhysicalJoin& join = *node.as<PhysicalJoin>();
  const bool left = join.build == JoinSide::Left;
  Stream stream =
      builder.build(*node.inputs[left ? 0 : 1], /*order_matters=*/join.method == JoinMethod::Merge);
  const KeptColumns& kept = state->spec.built = keep_columns(builder, node, left, stream);
  const auto chunks = state->spec.built_rows = make_chunks(builder, kept.types, index_bytes(kept));
  state->built =
      std::make_shared<BuiltRows>(join, chunks->new_chunk(), kept.keys, context.memory());
  collect(builder, node, std::move(stream), kept.sources, chunks);
  put_together(builder, node, chunks);
  builder.add_work(node, [&context, &node, &join, state, chunks] {
    if (chunks->has_spilled() && SpilledJoin::suits(join)) {
      state->spilled = std::make_shared<SpilledJoin>(context, node, state->spec);
    } else {
      state->built->set_rows(chunks->take_all());
    }
  });
  builder.add_work(
      node, [&join, state] { return state->spilled ? 0 : 1 + join.runtime_filters.size(); },
      [&context, &join, built = state->built, instances = builder.instances()](size_t item) {
        if (item == 0) {
          built->index(context.piece_rows());
        } else {
          publish_keys(context, join.runtime_filters[item - 1], built->keys(), instances);
        }
      });
  const auto pieces = [built = state->built]() -> size_t {
    return built->key_map() != nullptr ? built->key_map()->pieces() : 0;
  };
  builder.add_work(node, pieces,
                   [built = state->built](size_t piece) { built->key_map()->add_piece(piece); });
  builder.add_work(
      node, [pieces] { return std::min<size_t>(pieces(), 1); },
      [built = state->built](size_t) { built->key_map()->finish(); });
}

class NoRows final : public Writer {
  void write(const Batch&) override {}
};

}  // namespace

std::shared_ptr<Source> read_leftovers(const QueryContext& context, const PhysicalJoin& join,
                                       std::shared_ptr<BuiltRows> built, const Layout& built_layout,
                                       const Layout& output) {
  return std::make_shared<LeftoverSource>(context, join, std::move(built), built_layout, output);
}

Stream build_op(Builder& builder, const PlanNode& node, const PhysicalJoin& op) {
  const QueryContext& context = builder.context();
  const auto state = std::make_shared<JoinState>();
  build_side(builder, node, state);

  const bool probes_are_left = op.build == JoinSide::Right;
  SpilledJoin::Spec& spec = state->spec;
  spec.keeps_order = builder.order_matters() && !node.order.empty();
  Stream stream = builder.build(*node.inputs[probes_are_left ? 0 : 1],
                                builder.order_matters() || op.method == JoinMethod::Merge);
  spec.probes = keep_columns(builder, node, probes_are_left, stream);
  state->probe =
      probe_spec(op, {stream.layout, spec.built.layout}, spec.probes.keys_in_input(), state->built);
  spec.output = stream.layout = joined_layout(state->probe, node.columns);
  stream.add({node.id, true, [&context, &node, state] {
                return state->spilled ? state->spilled->make_diverter()
                                      : make_probe(context, state->probe, node.columns);
              }});

  if (state->built->marks() != nullptr) {
    // Probes that only mark give no rows, so their pipelines end here.
    if (!emits_right(op.kind)) {
      builder.drain({std::exchange(stream.pipelines, {})},
                    {node.id, [] { return std::make_unique<NoRows>(); }});
    }
    stream.pipelines.push_back(
        {node.id, read_leftovers(context, op, state->built, spec.built.layout, spec.output)});
  }
  if (SpilledJoin::suits(op)) {
    stream.pipelines.push_back(builder.when_due(node, [state](Builder& late) {
      return state->spilled ? state->spilled->finish(late) : nullptr;
    }));
  }
  return stream;
}

}  // namespace sextant::exec
