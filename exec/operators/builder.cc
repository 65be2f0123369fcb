#include "exec/operators/builder.h"

#include <algorithm>
#include <format>

#include "optimizer/types/error.h"

namespace sextant::exec {

namespace {

class LateSource final : public Source {
 public:
  bool cut_between_groups() override { return true; }
  size_t prepare() override { return chosen ? chosen->prepare() : 0; }
  std::unique_ptr<Reader> make_reader() override { return chosen->make_reader(); }

  std::shared_ptr<Source> chosen;
};

}  // namespace

size_t position_in(const Layout& layout, ColumnId column) {
  const auto found = std::ranges::find(layout, column);
  if (found != layout.end()) return found - layout.begin();
  throw Error(ErrorCode::Internal,
              std::format("the plan reads column #{} where no input gives it", column));
}

Positions positions_in(const Layout& layout, ColumnList columns) {
  Positions positions;
  for (const ColumnId column : columns) positions.push_back(position_in(layout, column));
  return positions;
}

Stream Stream::from(const PlanNode& node, std::shared_ptr<Source> source, Layout layout) {
  return {{Pipeline{node.id, std::move(source)}}, std::move(layout)};
}

void Stream::add(const Stage& stage) {
  for (Pipeline& pipeline : pipelines) pipeline.stages.push_back(stage);
}

Types Builder::types(ColumnList columns) const {
  Types types;
  for (const ColumnId column : columns) types.push_back(context_.type_of(column));
  return types;
}

Stream Builder::build(const PlanNode& node) {
  context_.check_stopped();
  return std::visit([&](const auto& op) { return build_op(*this, node, op); }, node.op);
}

Stream Builder::build(const PlanNode& node, bool order_matters) {
  const bool outer = std::exchange(order_matters_, order_matters);
  Stream stream = build(node);
  order_matters_ = outer;
  return stream;
}

Pipeline Builder::when_due(const PlanNode& node,
                           std::function<std::shared_ptr<Source>(Builder&)> choose) const {
  const auto source = std::make_shared<LateSource>();
  return {.source_node = node.id,
          .source = source,
          .preparations = [&context = context_, instance = instance_, instances = instances_,
                           source, choose = std::move(choose)] {
            Builder late(context, nullptr, instance, instances);
            source->chosen = choose(late);
            return late.take_steps();
          }};
}

std::vector<std::unique_ptr<Step>> Builder::take_steps() {
  std::vector<std::unique_ptr<Step>> steps;
  for (ScheduleItem& item : take_items()) {
    if (auto* step = std::get_if<std::unique_ptr<Step>>(&item)) steps.push_back(std::move(*step));
  }
  return steps;
}

void Builder::drain(Stream stream, const Sink& sink) {
  const auto next_sequence = std::make_shared<uint64_t>(0);
  for (Pipeline& pipeline : stream.pipelines) {
    if (pipeline.preparations) add_step(make_late_step(std::exchange(pipeline.preparations, {})));
    items_.emplace_back(make_pipeline_step(context_, std::move(pipeline), sink, next_sequence));
  }
}

void Builder::add_work(const PlanNode& node, std::function<size_t()> count,
                       std::function<void(size_t)> work) {
  items_.emplace_back(make_parallel_step(context_, node.id, std::move(count), std::move(work)));
}

void Builder::add_work(const PlanNode& node, std::function<void()> work) {
  add_work(node, [] { return 1; }, [work = std::move(work)](size_t) { work(); });
}

Builder Builder::for_round(ColumnId table, std::shared_ptr<RecursiveRows> rows) const {
  Builder round(context_, exchanges_, instance_, instances_);
  round.work_tables_ = work_tables_;
  round.work_tables_[table] = std::move(rows);
  return round;
}

}  // namespace sextant::exec
