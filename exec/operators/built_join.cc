#include <algorithm>

#include "exec/operators/built_rows.h"
#include "exec/operators/collector.h"
#include "exec/operators/leftovers.h"
#include "exec/operators/projection.h"
#include "exec/operators/spilled_join.h"

// Hash, merge and nested-loop joins: one input is collected, and the other streams past it.

namespace sextant::exec {
namespace {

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

// Chooses the stream's columns that the join reads or emits, and the join keys. Keys that are
// expressions are computed and added to the stream.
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
  const Positions places = compute_columns(builder, stream, node, keys);
  for (size_t k = 0; k < keys.size(); ++k) {
    kept.keys.push_back(std::ranges::find(kept.sources, places[k]) - kept.sources.begin());
    if (kept.keys.back() < kept.sources.size()) continue;
    kept.sources.push_back(places[k]);
    kept.types.push_back(keys[k]->type);
  }
  return kept;
}

// The state that the steps of one instance of a join share.
struct JoinState {
  SpilledJoin::Spec spec;
  std::shared_ptr<BuiltRows> built;
  ProbeSpec probe;
  std::shared_ptr<SpilledJoin> spilled;  // null if the built side is in memory
};

// Estimates the hash table's bytes per build row: its slots, its lists of rows, and a copy of the
// keys, counted twice because their buffers grow by doubling.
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
  concatenate_chunks(builder, node, chunks);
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
    // A semi or anti join whose left side is built emits nothing while it probes: it only marks
    // build rows. So the probe pipelines end here, and the result is read from the marks.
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
