#include "optimizer/wire/plan_message.h"

#include <variant>

#include <map>
#include "optimizer/estimate/learnable.h"
#include "optimizer/explain/trace_text.h"
#include "optimizer/ir/dispatch.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/wire/facts_message.h"
#include "optimizer/wire/scalar_writer.h"
#include "optimizer/wire/value_message.h"

namespace sextant {
namespace {

static_assert(wire_enum<v1::Locus::Kind>(LocusKind::Strewn) == v1::Locus::KIND_STREWN);
static_assert(wire_enum<v1::JoinKind>(JoinKind::Single) == v1::JOIN_KIND_SINGLE);
static_assert(wire_enum<v1::Join::Method>(JoinMethod::NestedLoop) == v1::Join::METHOD_NESTED_LOOP);
static_assert(wire_enum<v1::Aggregate::Method>(AggregateMethod::Stream) ==
              v1::Aggregate::METHOD_STREAM);
static_assert(wire_enum<v1::Aggregate::Phase>(AggregatePhase::Final) == v1::Aggregate::PHASE_FINAL);
static_assert(wire_enum<v1::Window::Unit>(FrameUnit::Groups) == v1::Window::UNIT_GROUPS);
static_assert(wire_enum<v1::Window::Edge>(FrameEdge::UnboundedFollowing) ==
              v1::Window::EDGE_UNBOUNDED_FOLLOWING);
static_assert(wire_enum<v1::Motion::Kind>(MotionKind::Broadcast) == v1::Motion::KIND_BROADCAST);

// Writes the operator of one node.
class OperatorWriter {
 public:
  OperatorWriter(ScalarWriter& scalars, const PlanNode& node, v1::Node& out)
      : scalars_(scalars), node_(node), out_(out) {}

  void operator()(const TableScan& scan) {
    v1::TableScan& message = *out_.mutable_table_scan();
    ColumnSet read = columns_of(scan.filters);
    scalars_.write(scan.filters, message.mutable_filters());
    for (const RuntimeFilterProbe& probe : scan.runtime_filters) {
      v1::TableScan::RuntimeFilter& filter = *message.add_runtime_filters();
      filter.set_id(probe.filter);
      filter.set_column(scalars_.column(probe.column));
      filter.set_prunes_partitions(scan.source.is_partitioned_by(probe.column));
      read.insert(probe.column);
    }
    if (const auto& partitioning = scan.source.table->partitioning) {
      v1::Partitions& names = *message.mutable_partitions();
      for (const uint32_t position : scan.partitions)
        names.add_names(partitioning->partitions[position].name);
    }
    if (scan.bound) {
      write_bound({scan.bound->bound, scan.bound->key}, *message.mutable_bound());
      read.insert(scan.bound->key.column);
    }
    write_source(scan.source, read, *message.mutable_source());
  }

  void operator()(const IndexScan& scan) {
    v1::IndexScan& message = *out_.mutable_index_scan();
    write_source(scan.source, columns_of(scan.filters), *message.mutable_source());
    message.set_index(scan.index->name);
    scalars_.write(scan.equal, message.mutable_equal());
    if (scan.lower.value != nullptr) write_index_bound(scan.lower, *message.mutable_lower());
    if (scan.upper.value != nullptr) write_index_bound(scan.upper, *message.mutable_upper());
    scalars_.write(scan.filters, message.mutable_filters());
  }

  void operator()(const Values& values) {
    v1::Values& message = *out_.mutable_values();
    scalars_.write(values.columns, message.mutable_columns());
    message.set_rows(values.row_count);
    scalars_.write(values.cells, message.mutable_cells());
  }

  void operator()(const Series& series) {
    v1::Series& message = *out_.mutable_series();
    message.set_column(scalars_.column(series.column));
    message.set_start(scalars_.expr(series.start));
    message.set_stop(scalars_.expr(series.stop));
    message.set_step(scalars_.expr(series.step));
  }

  void operator()(const TableFunction& function) {
    v1::TableFunction& message = *out_.mutable_table_function();
    scalars_.write(function.calls, message.mutable_calls());
    scalars_.write(function.columns, message.mutable_columns());
    message.set_keeps_rows(function.place == CallPlace::OuterLateralView);
  }

  void operator()(const CteScan& scan) {
    v1::SpoolScan& message = *out_.mutable_spool_scan();
    message.set_spool(scan.cte);
    scalars_.write(scan.columns, message.mutable_columns());
    scalars_.write(scan.sources, message.mutable_sources());
  }

  void operator()(const Filter& filter) {
    scalars_.write(filter.conjuncts, out_.mutable_filter()->mutable_conditions());
  }

  void operator()(const Project& project) {
    v1::Project& message = *out_.mutable_project();
    for (const Assignment& assignment : project.computed) {
      v1::Project::Assignment& computed = *message.add_computed();
      computed.set_column(scalars_.column(assignment.column));
      computed.set_expression(scalars_.expr(assignment.expr));
    }
  }

  void operator()(const PhysicalJoin& join) {
    v1::Join& message = *out_.mutable_join();
    message.set_method(wire_enum<v1::Join::Method>(join.method));
    message.set_kind(wire_enum<v1::JoinKind>(join.kind));
    message.set_builds_left(join.build == JoinSide::Left);
    for (const JoinKey& key : join.keys) {
      v1::Join::Key& pair = *message.add_keys();
      pair.set_left(scalars_.expr(key.left));
      pair.set_right(scalars_.expr(key.right));
      pair.set_nulls_match(key.nulls_match);
    }
    scalars_.write(join.residual, message.mutable_residual());
    if (join.test != nullptr) message.set_test(scalars_.expr(join.test));
    message.set_null_aware(join.null_aware);
    if (join.mark != kNoColumn) message.set_mark(scalars_.column(join.mark));
    for (const RuntimeFilterBuild& build : join.runtime_filters) {
      v1::Join::RuntimeFilter& filter = *message.add_runtime_filters();
      filter.set_id(build.filter);
      filter.set_key(build.key);
    }
  }

  void operator()(const LookupJoin& join) {
    v1::LookupJoin& message = *out_.mutable_lookup_join();
    message.set_kind(wire_enum<v1::JoinKind>(join.kind));
    message.set_index(join.index->name);
    scalars_.write(join.probe, message.mutable_probe());
    scalars_.write(join.filters, message.mutable_filters());
    message.set_aggregates(join.aggregates);
    scalars_.write(join.residual, message.mutable_residual());
    ColumnSet read = columns_of(join.filters) | columns_of(join.residual);
    for (const AggregateCall& call : join.calls) {
      write_call(call, *message.add_calls());
      read |= columns_of(call.args) | columns_of(call.order);
      if (call.filter != nullptr) read |= call.filter->columns;
    }
    write_source(join.source, read, *message.mutable_source());
  }

  void operator()(const PhysicalAggregate& physical) {
    const Aggregate& aggregate = physical.aggregate;
    v1::Aggregate& message = *out_.mutable_aggregate();
    message.set_method(wire_enum<v1::Aggregate::Method>(physical.method));
    message.set_phase(wire_enum<v1::Aggregate::Phase>(physical.phase));
    scalars_.write(aggregate.keys, message.mutable_keys());
    for (const AggregateCall& call : aggregate.calls) write_call(call, *message.add_calls());
    for (const ColumnSet& set : aggregate.grouping_sets) {
      scalars_.write(set, message.add_grouping_sets()->mutable_columns());
    }
    scalars_.write(aggregate.key_outputs, message.mutable_key_outputs());
    if (aggregate.set_index != kNoColumn) {
      message.set_set_index(scalars_.column(aggregate.set_index));
    }
    if (physical.bound) write_bound(*physical.bound, *message.mutable_bound());
  }

  void operator()(const Window& window) {
    v1::Window& message = *out_.mutable_window();
    scalars_.write(window.partition, message.mutable_partition());
    scalars_.write(window.order, message.mutable_order());
    for (const WindowCall& call : window.calls) write_call(call, *message.add_calls());
  }

  void operator()(const Recursion& recursion) {
    v1::Recursion& message = *out_.mutable_recursion();
    message.set_id(recursion.table);
    write_union(recursion.rows, *message.mutable_union_all());
    message.set_distinct(recursion.distinct);
    if (recursion.enough) message.set_enough(*recursion.enough);
  }

  void operator()(const WorkScan& scan) {
    out_.mutable_work_scan()->set_recursion(scan.table);
    scalars_.write(scan.columns, out_.mutable_work_scan()->mutable_columns());
  }

  void operator()(const UnionAll& all) { write_union(all, *out_.mutable_union_all()); }

  void write_union(const UnionAll& all, v1::UnionAll& message) {
    scalars_.write(all.columns, message.mutable_columns());
    for (const ColumnList source : all.sources) {
      scalars_.write(source, message.add_sources()->mutable_columns());
    }
  }

  void operator()(const Sort& sort) {
    scalars_.write(sort.order, out_.mutable_sort()->mutable_order());
  }

  void operator()(const TopK& top) {
    v1::TopK& message = *out_.mutable_top_k();
    scalars_.write(top.limit.order, message.mutable_order());
    write_limit(top.limit, *message.mutable_limit());
    if (top.bound) write_bound(*top.bound, *message.mutable_bound());
  }

  void operator()(const Limit& limit) { write_limit(limit, *out_.mutable_limit()); }

  void operator()(const Motion& motion) {
    v1::Motion& message = *out_.mutable_motion();
    message.set_kind(wire_enum<v1::Motion::Kind>(motion.kind));
    message.set_exchange(motion.exchange);
    scalars_.write(motion.keys, message.mutable_keys());
    scalars_.write(motion.merge, message.mutable_merge());
  }

  void operator()(const Spool& spool) {
    out_.mutable_spool()->set_id(spool.cte);
    out_.mutable_spool()->set_name(spool.name);
  }

 private:
  // `read` is what the operator uses besides the columns that it emits.
  void write_source(const TableRef& source, const ColumnSet& read, v1::TableSource& message) {
    write_name(source.table->name, *message.mutable_table());
    message.set_alias(source.alias);
    for (const ColumnId column : (read | node_.columns) & source.all_columns()) {
      v1::TableSource::Binding& binding = *message.add_columns();
      binding.set_name(source.table->columns[source.ordinal(column)].name);
      binding.set_column(scalars_.column(column));
    }
  }

  void write_index_bound(const IndexBound& bound, v1::IndexScan::Bound& message) {
    message.set_value(scalars_.expr(bound.value));
    message.set_inclusive(bound.inclusive);
  }

  void write_bound(const TopKBoundSource& bound, v1::TopKBound& message) {
    message.set_id(bound.bound);
    scalars_.write(bound.key, message.mutable_key());
    message.set_rows(bound.rows);
  }

  void write_limit(const Limit& limit, v1::Limit& message) {
    if (limit.count != nullptr) message.set_count(scalars_.expr(limit.count));
    if (limit.offset != nullptr) message.set_offset(scalars_.expr(limit.offset));
  }

  void write_call(const AggregateCall& call, v1::AggregateCall& message) {
    message.set_column(scalars_.column(call.column));
    message.set_function(call.function->name);
    scalars_.write(call.args, message.mutable_arguments());
    message.set_distinct(call.distinct);
    if (call.function->native != nullptr)
      message.set_native_sql(scalars_.native_sql(*call.function->native));
    if (call.filter != nullptr) message.set_filter(scalars_.expr(call.filter));
    scalars_.write(call.order, message.mutable_order());
  }

  void write_call(const WindowCall& call, v1::Window::Call& message) {
    message.set_column(scalars_.column(call.column));
    message.set_function(call.function != nullptr ? call.function->name : call.aggregate->name);
    scalars_.write(call.args, message.mutable_arguments());
    if (call.filter != nullptr) message.set_filter(scalars_.expr(call.filter));
    const NativeCall* native =
        call.function != nullptr ? call.function->native : call.aggregate->native;
    if (native != nullptr) message.set_native_sql(scalars_.native_sql(*native));
    message.set_native_frame(call.frame.written);
    message.set_unit(wire_enum<v1::Window::Unit>(call.frame.unit));
    write_frame_bound(call.frame.start, *message.mutable_start());
    write_frame_bound(call.frame.end, *message.mutable_end());
  }

  void write_frame_bound(const FrameBound& bound, v1::Window::Bound& message) {
    message.set_edge(wire_enum<v1::Window::Edge>(bound.edge));
    if (bound.offset != nullptr) message.set_offset(scalars_.expr(bound.offset));
  }

  ScalarWriter& scalars_;
  const PlanNode& node_;
  v1::Node& out_;
};

void write_cost(const Cost& cost, const CostWeights& weights, v1::Cost& out) {
  out.set_total(cost.total(weights));
  out.set_cpu(cost.cpu);
  out.set_memory(cost.memory);
  out.set_disk(cost.disk);
  out.set_network(cost.network);
}

void write_locus(const Locus& locus, ScalarWriter& scalars, v1::Locus& out) {
  out.set_kind(wire_enum<v1::Locus::Kind>(locus.kind));
  for (const ColumnSet& key : locus.keys) scalars.write(key, out.add_keys()->mutable_columns());
}

void write_nodes(const PlanNode& node, const CostWeights& weights, ScalarWriter& scalars,
                 v1::Fragment& fragment) {
  if (node.as<Motion>() == nullptr) {
    for (const PlanNode* input : node.inputs) write_nodes(*input, weights, scalars, fragment);
  }
  v1::Node& out = *fragment.add_nodes();
  out.set_id(node.id);
  for (const PlanNode* input : node.inputs) out.add_inputs(input->id);
  scalars.write(node.columns, out.mutable_columns());
  write_locus(node.locus, scalars, *out.mutable_locus());
  scalars.write(node.order, out.mutable_order());
  out.set_rows(node.rows);
  out.set_width(node.width);
  write_cost(node.cost, weights, *out.mutable_cost());
  std::visit(OperatorWriter(scalars, node, out), node.op);
}

void list_parameters(v1::PlanResponse& out) {
  std::map<uint32_t, const v1::DataType*> types;
  for (const v1::Expression& expr : out.expressions()) {
    if (expr.kind() == v1::Expression::KIND_PARAMETER)
      types.emplace(expr.parameter(), &expr.type());
  }
  for (const auto& [number, type] : types) {
    v1::PlanResponse::Parameter& parameter = *out.add_parameters();
    parameter.set_number(number);
    *parameter.mutable_type() = *type;
  }
}

void write_trace(const PlanContext& context, v1::PlanResponse& out) {
  const std::vector<std::string> predicates = traced_predicates(context);
  for (size_t i = 0; i < predicates.size(); ++i) {
    const TracedEstimate& estimate = context.trace[i];
    v1::TracedEstimate& message = *out.add_trace();
    message.set_table(estimate.table);
    message.set_column(estimate.column);
    message.set_predicate(predicates[i]);
    message.set_method(estimate.method);
    message.set_normal(estimate.normal);
    message.set_compensation(estimate.compensation);
    message.set_total(estimate.normal + estimate.compensation);
  }
}

}  // namespace

void write_plan(const PlanContext& context, const PhysicalPlan& plan, v1::PlanResponse& out) {
  const PlanningMeter meter(context);
  const CostWeights& weights = context.profile.weights;
  ScalarWriter scalars(context.builder.exprs(), out);
  for (const Fragment& fragment : plan.fragments) {
    v1::Fragment& message = *out.add_fragments();
    message.set_id(fragment.id);
    message.set_instances(fragment.instances);
    if (fragment.consumer != nullptr) {
      message.set_exchange(std::get<Motion>(fragment.consumer->op).exchange);
    }
    write_nodes(*fragment.root, weights, scalars, message);
    scalars.write(dispatch_keys(fragment), message.mutable_dispatch_keys());
    write_locus(fragment.root->locus, scalars, *message.mutable_locus());
  }
  const std::vector<uint64_t> fingerprints = learnable_fingerprints(plan);
  for (v1::Fragment& fragment : *out.mutable_fragments()) {
    for (v1::Node& node : *fragment.mutable_nodes()) node.set_fingerprint(fingerprints[node.id()]);
  }
  for (const ResultColumn& column : plan.result) {
    v1::PlanResponse::ResultColumn& message = *out.add_result();
    message.set_name(column.name);
    message.set_column(scalars.column(column.column));
  }
  scalars.write(plan.order, out.mutable_order());
  out.set_rows(plan.root()->rows);
  write_cost(plan.cost, weights, *out.mutable_cost());
  out.set_segments(plan.segments);
  out.mutable_join_search()->set_method(
      static_cast<v1::JoinSearch::Method>(std::to_underlying(plan.effort.method) + 1));
  out.mutable_join_search()->set_pairs(plan.effort.pairs);
  out.set_catalog_version(context.catalog.version());
  out.mutable_warnings()->Add(context.warnings.begin(), context.warnings.end());
  list_parameters(out);
  write_trace(context, out);
  write_facts(facts_of(context.builder, plan), *out.mutable_facts());
}

}  // namespace sextant
