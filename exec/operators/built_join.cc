#include <algorithm>

#include "exec/operators/built_rows.h"
#include "exec/operators/collector.h"
#include "exec/operators/range_source.h"

// Hash, merge and nested-loop joins: one input is collected, and the other streams past it.

namespace sextant::exec {
namespace {

// The built rows that a join emits when its probes have ended: those with a match for Semi, and
// otherwise those without, with NULLs for the other side.
class LeftoverSource final : public RangeSource {
 public:
  LeftoverSource(const Builder& builder, const PhysicalJoin& join, std::shared_ptr<BuiltRows> built,
                 const Layout& built_layout, const Layout& output)
      : RangeSource(builder.context()), join_(join), built_(std::move(built)) {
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

// Adds the steps that collect and index the built side, and gives its layout in `layout`.
std::shared_ptr<BuiltRows> build_side(Builder& builder, const PlanNode& node,
                                      const PhysicalJoin& join, Layout& layout) {
  QueryContext& context = builder.context();
  const bool left = join.build == JoinSide::Left;
  const PlanNode& input = *node.inputs[left ? 0 : 1];
  ColumnSet needed = node.columns | columns_of(join.residual);
  if (join.test != nullptr) needed |= join.test->columns;

  Stream stream = builder.build(input);
  layout = layout_of(needed & input.columns);
  Positions columns = positions_in(stream.layout, layout);
  Types types = builder.types(layout);
  const std::vector<const Expr*> key_exprs = keys_of_side(join, left);
  Positions keys = builder.compute(stream, node, key_exprs);
  for (size_t k = 0; k < keys.size(); ++k) {
    if (!std::ranges::contains(columns, keys[k])) {
      columns.push_back(keys[k]);
      types.push_back(key_exprs[k]->type);
    }
    keys[k] = std::ranges::find(columns, keys[k]) - columns.begin();
  }

  const auto chunks = std::make_shared<Chunks>(std::move(types), context.memory());
  auto built = std::make_shared<BuiltRows>(join, chunks->new_chunk(), keys, context.memory());
  collect(builder, node, std::move(stream), std::move(columns), chunks);
  builder.add_work(node, [built, chunks] { built->set_rows(chunks->take_all()); });
  builder.add_work(
      node, [&join] { return 1 + join.runtime_filters.size(); },
      [&context, &join, built, instances = builder.instances()](size_t item) {
        if (item == 0) {
          built->index();
        } else {
          publish_keys(context, join.runtime_filters[item - 1], built->keys(), instances);
        }
      });
  return built;
}

}  // namespace

Stream build_op(Builder& builder, const PlanNode& node, const PhysicalJoin& op) {
  Layout built_layout;
  const std::shared_ptr<BuiltRows> built = build_side(builder, node, op, built_layout);
  const bool probes_are_left = op.build == JoinSide::Right;
  Stream stream = builder.build(*node.inputs[probes_are_left ? 0 : 1]);
  Positions keys = builder.compute(stream, node, keys_of_side(op, probes_are_left));
  add_probe(builder, node,
            {.kind = op.kind,
             .probes_are_left = probes_are_left,
             .sides = {stream.layout, built_layout},
             .keys = std::move(keys),
             .residual = {op.residual.begin(), op.residual.end()},
             .test = op.test,
             .null_aware = op.null_aware,
             .mark = op.mark,
             .make_inner = [built] { return built->make_inner(); },
             .marks = built->marks()},
            stream);
  if (built->marks() == nullptr) return stream;

  const auto leftovers =
      std::make_shared<LeftoverSource>(builder, op, built, built_layout, stream.layout);
  if (emits_right(op.kind)) {
    stream.pipelines.push_back({node.id, leftovers});
    return stream;
  }
  // These probes give no rows, so their pipelines end here.
  class NoRows final : public Writer {
    void write(const Batch&) override {}
  };
  Layout layout = stream.layout;
  builder.drain(std::move(stream), {node.id, [] { return std::make_unique<NoRows>(); }});
  return Stream::from(node, leftovers, std::move(layout));
}

}  // namespace sextant::exec
