#include "server/planning/fragment_rendering.h"

#include "optimizer/emit/fragment_queries.h"
#include "optimizer/emit/sql_bundle.h"
#include "optimizer/emit/substrait_export.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/wire/value_message.h"
#include "server/planning/stages.h"

namespace sextant::server {
namespace {

void write_field(std::string_view name, DataType type, v1::FragmentQuery::Field& out) {
  out.set_name(name);
  write_type(type, *out.mutable_type());
}

v1::FragmentQuery::Routing routing_of(const Fragment& fragment) {
  using Message = v1::FragmentQuery;
  if (fragment.root->as<Spool>() != nullptr) return Message::ROUTING_SPOOL;
  if (fragment.consumer == nullptr) return Message::ROUTING_RESULT;
  const Motion& motion = *fragment.consumer->as<Motion>();
  if (motion.kind == MotionKind::Broadcast) return Message::ROUTING_BROADCAST;
  if (motion.kind == MotionKind::Redistribute) return Message::ROUTING_HASH;
  return motion.merge.empty() ? Message::ROUTING_GATHER : Message::ROUTING_MERGE;
}

void write_output(const ExprFactory& exprs, const Fragment& fragment, const FragmentQuery& query,
                  v1::FragmentQuery& out) {
  const LogicalQuery& logical = query.tree.query;
  for (const auto& [name, column] : logical.result)
    write_field(name, exprs.info(column).type, *out.add_output());
  out.set_routing(routing_of(fragment));
  out.mutable_hash_keys()->Assign(query.hash_keys.begin(), query.hash_keys.end());
  out.set_unrepeatable(query.unrepeatable);
  if (out.routing() != v1::FragmentQuery::ROUTING_MERGE) return;
  for (const SortKey key : logical.order) {
    v1::SortKey& message = *out.add_order();
    message.set_column(position_in_result(logical, key.column));
    message.set_direction(key.direction == Direction::Ascending ? v1::DIRECTION_ASCENDING
                                                                : v1::DIRECTION_DESCENDING);
    message.set_nulls_first(key.nulls_first);
  }
}

void write_scan(PlanContext& context, const FragmentQuery::StoredScan& scan,
                v1::FragmentQuery::Scan& out) {
  const auto column_of = [&](ColumnId id) -> const Column& {
    return scan.source.table->columns[scan.source.ordinal(id)];
  };
  out.set_name(scan.name);
  write_name(scan.source.table->name, *out.mutable_table());
  out.set_is_shared_out(scan.is_shared_out);
  for (const ColumnId id : scan.columns)
    write_field(column_of(id).name, column_of(id).type, *out.add_columns());
  if (!context.profile.sql) return;
  for (const Expr* condition : scan.conditions) {
    if (condition->columns.empty() || !(condition->columns - scan.columns).empty()) continue;
    std::string sql = render_condition(context, scan.source, condition);
    if (sql.empty()) continue;
    v1::FragmentQuery::Condition& message = *out.add_conditions();
    message.set_sql(std::move(sql));
    for (const ColumnId id : condition->columns) message.add_columns(column_of(id).name);
  }
}

}  // namespace

bool asks_for_fragment_queries(const v1::PlanRequest& request) {
  return asks_for(request, v1::RENDERING_FRAGMENT_SQL) ||
         asks_for(request, v1::RENDERING_FRAGMENT_SUBSTRAIT);
}

void write_fragment_queries(PlanContext& context, const PhysicalPlan& plan,
                            const v1::PlanRequest& request, v1::PlanResponse& response) {
  const PlanningMeter meter(context);
  const std::vector<FragmentQuery> queries = fragment_queries(context, plan);
  const auto message_of = [&](uint32_t fragment) -> v1::FragmentQuery& {
    return *response.mutable_fragments(static_cast<int>(fragment))->mutable_query();
  };
  for (const Fragment& fragment : plan.fragments) {
    const FragmentQuery& query = queries[fragment.id];
    v1::FragmentQuery& out = message_of(fragment.id);
    write_output(context.builder.exprs(), fragment, query, out);
    for (const FragmentQuery::Input& input : query.inputs) {
      v1::FragmentQuery::Input& message = *out.add_inputs();
      message.set_name(input.name);
      message.set_fragment(input.fragment);
      *message.mutable_columns() = message_of(input.fragment).output();
    }
    for (const FragmentQuery::StoredScan& scan : query.scans)
      write_scan(context, scan, *out.add_scans());
    if (asks_for(request, v1::RENDERING_FRAGMENT_SQL)) {
      SqlBundle bundle = render_sql(context, query.tree);
      out.set_sql(std::move(bundle.query));
      out.mutable_settings()->Assign(bundle.settings.begin(), bundle.settings.end());
    }
    if (asks_for(request, v1::RENDERING_FRAGMENT_SUBSTRAIT))
      out.set_substrait(export_substrait(context, query.tree));
  }
}

}  // namespace sextant::server
