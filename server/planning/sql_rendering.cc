#include "server/planning/sql_rendering.h"

#include "optimizer/planner/expected_gain.h"
#include "server/planning/stages.h"

namespace sextant::server {

std::optional<SqlMode> sql_mode_of(const v1::PlanRequest& request) {
  const bool pinned = asks_for(request, v1::RENDERING_SQL);
  if (!asks_for(request, v1::RENDERING_SQL_REWRITE_ONLY))
    return pinned ? std::optional(SqlMode::Pinned) : std::nullopt;
  if (pinned) throw Error(ErrorCode::InvalidArgument, "ask for one form of SQL");
  return SqlMode::RewriteOnly;
}

bool has_side_effects(const PlanContext& context) {
  return !context.statement.before.empty() || context.builder.facts().recorded().has_side_effects;
}

bool is_advised_by_cost(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan) {
  return context.reason_to_keep.empty() &&
         (context.settings.use_plan == PlanUse::Always || expects_gain(context, bound, plan));
}

void write_bundle(const PlanContext& context, const SqlBundle& bundle, v1::SqlBundle& out) {
  out.mutable_settings()->Assign(bundle.settings.begin(), bundle.settings.end());
  out.set_query(bundle.query);
  out.mutable_restore()->Assign(bundle.restore.begin(), bundle.restore.end());
  out.mutable_unpinned()->Assign(bundle.unpinned.begin(), bundle.unpinned.end());
  out.mutable_join_trees()->Assign(bundle.join_trees.begin(), bundle.join_trees.end());
  const ExprFactory& exprs = context.builder.exprs();
  out.set_depends_on_time_zone(!exprs.is_native() && exprs.has_used_time_zone());
  out.set_writes(!context.statement.before.empty());
  out.set_guard(bundle.guard.statement);
  out.set_quiet_guard(bundle.guard.query);
  out.set_needs_transaction(bundle.guard.needs_transaction);
  out.set_has_side_effects(has_side_effects(context));
}

void write_sql_by_cost(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan,
                       SqlMode mode, v1::SqlBundle& out) {
  write_bundle(context, render_sql(context, plan, mode), out);
  out.set_keep_original(!is_advised_by_cost(context, bound, plan));
}

}  // namespace sextant::server
