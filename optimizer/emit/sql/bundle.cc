#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/emit/sql/join_trees.h"
#include "optimizer/emit/sql/query_writer.h"
#include "optimizer/emit/sql_bundle.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

using enum Dialect;

// Spark builds the input that it broadcasts, and broadcasts one for every nested loop.
void fit_choices(ChosenTree& tree, Dialect dialect) {
  for (auto& [node, choice] : tree.joins) {
    if (dialect == Spark && choice.method == JoinMethod::NestedLoop && !choice.copied) {
      choice.copied = JoinSide::Right;
    }
    choice.build = choice.copied.value_or(choice.build);
  }
}

bool joins_only_in_bulk(const ChosenTree& tree) {
  const auto probes_index = [](const auto& join) { return join.second.lookup; };
  return !tree.joins.empty() && std::ranges::none_of(tree.joins, probes_index);
}

SessionSetting utc_setting(Dialect dialect) {
  if (dialect == Spark) {
    return {"SET spark.sql.session.timeZone = UTC", "RESET spark.sql.session.timeZone"};
  }
  if (dialect == DataFusion) {
    const char* utc = "SET datafusion.execution.time_zone = '+00:00'";
    return {utc, utc};
  }
  return {"SET TimeZone = 'UTC'", "RESET TimeZone"};
}

std::vector<std::string> unpinned_choices(const PlanContext& context, const ChosenTree& tree,
                                          SqlMode mode, bool pins_build_sides) {
  const Dialect dialect = context.profile.sql->dialect;
  std::vector<std::string> notes;
  const auto note = [&](bool applies, const char* text) {
    if (applies) notes.emplace_back(text);
  };
  const auto any_join = [&](const auto& test) {
    return std::ranges::any_of(tree.joins, [&](const auto& entry) {
      return test(*entry.first->template as<Join>(), entry.second);
    });
  };
  const bool has_joins = !tree.joins.empty();
  if (mode == SqlMode::RewriteOnly) {
    note(has_joins, "join order, methods and build sides: there are no settings or hints");
  } else if (dialect == Postgres) {
    note(has_joins, "join methods, build sides and the use of indexes");
    note(any_join([](const Join& join, const JoinChoice&) { return join.conditions.empty(); }),
         "where a join without conditions runs");
  } else if (dialect == DuckDb) {
    note(has_joins && !pins_build_sides,
         "join order and build sides: DuckDB cannot be told to build the left input of a semi or "
         "anti join");
  } else if (dialect == DataFusion) {
    note(has_joins, "build sides, over tables of which DataFusion has statistics");
  } else {
    note(has_joins && context.segments() > 1,
         "the number of partitions, and the keys of a shuffle");
  }
  const bool repeats_ctes = dialect == Spark || dialect == DataFusion;
  note(repeats_ctes &&
           std::ranges::any_of(tree.query.ctes, [](const Cte& cte) { return cte.root != nullptr; }),
       "a shared subplan, which is computed for each reader");
  note(dialect != Spark && context.segments() > 1, "motions");
  return notes;
}

}  // namespace

SqlBundle render_sql(PlanContext& context, const PhysicalPlan& plan, SqlMode mode) {
  const PlanningMeter meter(context);
  if (!context.profile.sql) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("the profile of engine \"", context.profile.name,
                             "\" has no SQL dialect; name an engine such as duckdb, postgres, "
                             "datafusion or spark"));
  }
  const SqlTarget& target = *context.profile.sql;
  ChosenTree tree = chosen_tree(context.builder, plan);
  fit_choices(tree, target.dialect);
  sql_out::QueryWriter writer(context, tree, target.dialect, mode == SqlMode::Pinned);
  SqlBundle bundle{.query = writer.query(), .join_trees = sql_out::join_trees(tree)};

  // With its join order pinned DuckDB knows no sizes, and would build the larger side.
  const bool pins_build_sides = writer.places_every_build_side();
  std::vector<SessionSetting> settings;
  if (mode == SqlMode::Pinned && !tree.joins.empty() && pins_build_sides)
    settings = target.pin_joins;
  // Where it underestimates an input, PostgreSQL would rescan the other for each of its rows.
  if (mode == SqlMode::Pinned && target.dialect == Postgres && joins_only_in_bulk(tree)) {
    settings.push_back({"SET enable_nestloop = off", "RESET enable_nestloop"});
  }
  if (writer.needs_utc()) {
    if (mode == SqlMode::RewriteOnly) {
      sql_out::refuse(target.dialect, "a value that depends on the time zone, without a setting");
    }
    settings.push_back(utc_setting(target.dialect));
  }
  for (SessionSetting& setting : settings) {
    bundle.settings.push_back(std::move(setting.apply));
    bundle.restore.insert(bundle.restore.begin(), std::move(setting.restore));
  }
  bundle.unpinned = unpinned_choices(context, tree, mode, pins_build_sides);
  return bundle;
}

}  // namespace sextant
