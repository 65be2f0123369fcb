#include "exec/operators/exchange.h"

#include <optional>

#include "exec/operators/merge.h"
#include "exec/operators/projection.h"

namespace sextant::exec {
namespace {

const std::shared_ptr<Chunks>& add_part(const Builder& builder, FragmentOutput& output) {
  return output.parts.emplace_back(make_chunks(builder, builder.types(output.layout)));
}

}  // namespace

void Exchanges::send(Builder& builder, const Fragment& fragment, Stream stream) {
  const PlanNode& node = fragment.consumer != nullptr ? *fragment.consumer : *fragment.root;
  const auto* motion = node.as<Motion>();
  auto& output = motion != nullptr ? motions_[motion] : spools_[std::get<Spool>(node.op).cte];
  if (!output) {
    const ColumnSet merged = motion != nullptr ? columns_of(motion->merge) : ColumnSet();
    output = std::make_shared<FragmentOutput>(fragment.id, layout_of(node.columns | merged));
  }
  Positions columns = positions_in(stream.layout, output->layout);
  if (motion == nullptr || motion->kind != MotionKind::Redistribute) {
    collect(builder, node, std::move(stream), std::move(columns), add_part(builder, *output));
    return;
  }
  Partitioner::Rules rules{.columns = std::move(columns),
                           .keys = compute_columns(builder, stream, node, motion->keys),
                           .to_segments = true,
                           .first_turn = builder.instance()};
  builder.drain(std::move(stream), {node.id, [output, rules = std::move(rules)] {
                                      return std::make_unique<Partitioner>(output->parts, rules);
                                    }});
}

Stream build_op(Builder& builder, const PlanNode& node, const Motion& op) {
  const std::shared_ptr<FragmentOutput>& input = builder.exchanges().of(op);
  builder.depend_on(input->fragment);
  if (!op.merge.empty()) {
    return Stream::from(
        node, merge_runs(builder.context(), {input, &input->parts}, input->layout, op.merge),
        input->layout);
  }
  ChunkLists lists =
      op.kind == MotionKind::Redistribute ? ChunkLists{add_part(builder, *input)} : input->parts;
  return Stream::from(
      node, read_chunks(builder.context(), std::move(lists), first_positions(input->layout.size())),
      input->layout);
}

Stream build_op(Builder& builder, const PlanNode& node, const CteScan& op) {
  const FragmentOutput& input = *builder.exchanges().of(op);
  builder.depend_on(input.fragment);
  Layout layout;
  Positions columns;
  for (size_t i = 0; i < op.columns.size(); ++i) {
    if (!node.columns.contains(op.columns[i])) continue;
    layout.push_back(op.columns[i]);
    columns.push_back(position_in(input.layout, op.sources[i]));
  }
  // Each instance reads what the same instance of the spool wrote. If the spool ran only once, its
  // rows are the same on every segment, so all instances read that one list.
  ChunkLists lists{input.parts[builder.instance() % input.parts.size()]};
  return Stream::from(node, read_chunks(builder.context(), std::move(lists), std::move(columns)),
                      std::move(layout));
}

}  // namespace sextant::exec
