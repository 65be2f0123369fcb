#include "server/planning/sql_rendering.h"

#include "optimizer/planner/expected_gain.h"

namespace sextant::server {

void write_sql_bundle(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan,
                      SqlMode mode, v1::SqlBundle& out) {
  SqlBundle bundle = render_sql(context, plan, mode);
  out.mutable_settings()->Assign(bundle.settings.begin(), bundle.settings.end());
  out.set_query(std::move(bundle.query));
  out.mutable_restore()->Assign(bundle.restore.begin(), bundle.restore.end());
  out.mutable_unpinned()->Assign(bundle.unpinned.begin(), bundle.unpinned.end());
  out.mutable_join_trees()->Assign(bundle.join_trees.begin(), bundle.join_trees.end());
  const ExprFactory& exprs = context.builder.exprs();
  out.set_depends_on_time_zone(!exprs.is_native() && exprs.has_used_time_zone());
  out.set_writes(!context.statement.before.empty());
  out.set_guard(std::move(bundle.guard.statement));
  out.set_quiet_guard(std::move(bundle.guard.query));
  out.set_needs_transaction(bundle.guard.needs_transaction);
  out.set_has_side_effects(out.writes() || context.builder.facts().recorded().has_side_effects);
  out.set_keep_original(
      !context.statement.reason_to_keep.empty() ||
      (context.settings.use_plan == PlanUse::Expected && !expects_gain(context, bound, plan)));
}

}  // namespace sextant::server
