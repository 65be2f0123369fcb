#include <absl/strings/str_cat.h>

#include <algorithm>

#include <absl/strings/str_join.h>
#include "optimizer/dialects/dialect.h"
#include "optimizer/emit/sql/join_trees.h"
#include "optimizer/emit/sql/query_writer.h"
#include "optimizer/emit/sql/table_name.h"
#include "optimizer/emit/sql_bundle.h"
#include "optimizer/ir/plan_facts.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

void fit_choices(ChosenTree& tree, const QueryForms& forms) {
  for (auto& [node, choice] : tree.joins) {
    if (forms.has_motions && choice.method == JoinMethod::NestedLoop && !choice.copied) {
      choice.copied = JoinSide::Right;
    }
    choice.build = choice.copied.value_or(choice.build);
  }
}

PinnedPlan summary_of(const PlanContext& context, const ChosenTree& tree) {
  PinnedPlan plan{.has_joins = !tree.joins.empty(), .is_distributed = context.segments() > 1};
  for (const auto& [node, choice] : tree.joins) {
    plan.has_join_without_conditions |= node->as<Join>()->conditions.empty();
  }
  for (const std::shared_ptr<const Table>& table : context.builder.tables())
    plan.tables.push_back(table.get());
  return plan;
}

std::vector<std::string> unpinned_choices(const Target& target, const ChosenTree& tree,
                                          const PinnedPlan& plan, SqlMode mode) {
  std::vector<std::string> notes;
  if (mode != SqlMode::RewriteOnly) {
    notes = target.unpinned(plan);
  } else if (plan.has_joins) {
    notes.emplace_back("join order, methods and build sides: there are no settings or hints");
  }
  if (!target.forms().has_materialized_ctes &&
      std::ranges::any_of(tree.query.ctes, [](const Cte& cte) { return cte.root != nullptr; })) {
    notes.emplace_back("a shared subplan, which is computed for each reader");
  }
  if (!target.forms().has_motions && plan.is_distributed) notes.emplace_back("motions");
  return notes;
}

Guard guard_of(const PlanContext& context, const Target& target, const PhysicalPlan& plan) {
  PlanFacts facts = facts_of(context.builder, plan);
  // A query in another dialect could not run on this engine as written. Its names mean what Sextant
  // resolved them to, so the guard need not check how the engine would resolve them.
  if (context.settings.dialect != context.profile.sql->dialect) {
    facts.bare_names.clear();
    facts.views.clear();
    for (TableFacts& table : facts.tables) table.written_names.clear();
  }
  std::vector<GuardedTable> tables;
  tables.reserve(facts.tables.size());
  for (const TableFacts& table : facts.tables)
    tables.push_back({table, sql_out::table_name(context, target, *table.table)});
  const EngineCatalog* functions =
      context.catalog.engine_catalog(context.profile.sql->dialect, context.settings.database);
  return target.guard({facts, tables, context.builder.exprs().is_native(), functions != nullptr});
}

sql_out::Pinning pinning_of(const PlanContext& context, const Target& target, SqlMode mode) {
  if (mode == SqlMode::RewriteOnly) return sql_out::Pinning::None;
  const bool would_leak = target.forms().pins_whole_database && !context.settings.pin_database;
  return would_leak ? sql_out::Pinning::ByForm : sql_out::Pinning::BySettings;
}

SqlBundle bundle_of_plan(PlanContext& context, const PhysicalPlan& plan, SqlMode mode) {
  const Dialect& dialect = dialect_of(context.profile.sql->dialect);
  const Target& target = *dialect.target();
  ChosenTree tree = chosen_tree(context.builder, plan);
  fit_choices(tree, target.forms());
  const sql_out::Pinning pinning = pinning_of(context, target, mode);
  sql_out::QueryWriter writer(context, tree, dialect, pinning);
  const NativeStatement& statement = context.statement;
  SqlBundle bundle{.query = absl::StrCat(statement.before, writer.query(),
                                         statement.after.empty() ? "" : "\n", statement.after),
                   .join_trees = sql_out::join_trees(tree),
                   .guard = guard_of(context, target, plan)};

  PinnedPlan pinned = summary_of(context, tree);
  pinned.places_every_build_side = writer.places_every_build_side();
  pinned.has_settings = pinning == sql_out::Pinning::BySettings;
  std::vector<SessionSetting> settings;
  if (mode != SqlMode::RewriteOnly) {
    // The join order is pinned only if the SQL also fixes every build side. Otherwise the engine,
    // which may have no size estimates once it is pinned, could build the larger input.
    if (pinned.has_settings && pinned.has_joins && pinned.places_every_build_side)
      settings = context.profile.sql->pin_joins;
    const std::optional<SessionSetting> restriction = target.restriction();
    if (restriction && (mode == SqlMode::Restricted || target.is_restriction_harmless(pinned)))
      settings.push_back(*restriction);
  }
  if (writer.needs_utc()) {
    if (mode == SqlMode::RewriteOnly)
      target.spelling().refuse("a value that depends on the time zone, without a setting");
    settings.push_back(target.utc_setting());
  }
  for (SessionSetting& setting : settings) {
    bundle.settings.push_back(std::move(setting.apply));
    bundle.restore.insert(bundle.restore.begin(), std::move(setting.restore));
  }
  bundle.unpinned = unpinned_choices(target, tree, pinned, mode);
  return bundle;
}

SqlBundle bundle_of_original(const PlanContext& context) {
  const NativeStatement& statement = context.statement;
  if (statement.text.empty()) {
    throw Error(
        ErrorCode::Unimplemented,
        absl::StrCat("only the query as written is sure to give the engine's answer, since ",
                     context.reason_to_keep));
  }
  return {.query = std::string(statement.text),
          .unpinned = {
              absl::StrCat("all: this is the query as written, since ", context.reason_to_keep)}};
}

void check_has_dialect(const PlanContext& context) {
  if (!context.profile.sql) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("the profile of engine \"", context.profile.name,
                             "\" has no SQL dialect; name an engine such as duckdb, postgres, "
                             "datafusion or spark"));
  }
}

}  // namespace

SqlBundle render_sql(PlanContext& context, const PhysicalPlan& plan, SqlMode mode) {
  const PlanningMeter meter(context);
  check_has_dialect(context);
  if (!context.builder.exprs().is_native()) return bundle_of_plan(context, plan, mode);
  try {
    if (context.reason_to_keep.empty()) return bundle_of_plan(context, plan, mode);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Unimplemented || context.statement.text.empty()) throw;
    context.keep_original(error.what());
  }
  return bundle_of_original(context);
}

SqlBundle render_sql(PlanContext& context, const ChosenTree& fragment) {
  const PlanningMeter meter(context);
  check_has_dialect(context);
  const Dialect& dialect = dialect_of(context.profile.sql->dialect);
  sql_out::QueryWriter writer(context, fragment, dialect, sql_out::Pinning::BySettings);
  SqlBundle bundle{.query = writer.query()};
  if (!fragment.joins.empty() && writer.places_every_build_side()) {
    for (const SessionSetting& setting : context.profile.sql->pin_joins)
      bundle.settings.push_back(setting.apply);
  }
  if (writer.needs_utc()) bundle.settings.push_back(dialect.target()->utc_setting().apply);
  return bundle;
}

std::string render_condition(PlanContext& context, const TableRef& source, const Expr* condition) {
  const Dialect& dialect = dialect_of(context.profile.sql->dialect);
  const std::unique_ptr<ExprWriter> writer = sql_out::expr_writer(dialect, context.builder.exprs());
  for (const ColumnId column : condition->columns) {
    const std::string& name = source.table->columns[source.ordinal(column)].name;
    writer->define(column, dialect.target()->spelling().name(name));
  }
  try {
    return absl::StrJoin(writer->conjuncts({&condition, 1}), " AND ");
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Unimplemented) throw;
    return {};
  }
}

SqlBundle restricted_original(const PlanContext& context) {
  const std::optional<SessionSetting> restriction =
      dialect_of(context.profile.sql->dialect).target()->restriction();
  if (!restriction) return {};
  return {.settings = {restriction->apply},
          .query = std::string(context.statement.text),
          .restore = {restriction->restore},
          .unpinned = {"all but one method: this is the query as written"},
          .guard = {.needs_transaction = true}};
}

}  // namespace sextant
