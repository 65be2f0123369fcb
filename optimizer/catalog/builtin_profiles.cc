#include <array>
#include <initializer_list>

#include "optimizer/catalog/engine_profile.h"

namespace sextant {
namespace {

std::vector<std::string> usual_rules_and(std::initializer_list<const char*> others) {
  std::vector<std::string> rules{
      "inline_ctes",         "simplify_expressions", "factor_or",           "direct_unnesting",
      "simplify_aggregates", "remove_renames",       "push_filters",        "outer_to_inner_join",
      "prune_columns",       "remove_empty_inputs",  "pull_up_projections", "order_large_joins"};
  rules.insert(rules.end(), others.begin(), others.end());
  return rules;
}

// What engines that are told their plan in SQL have in common: SQL has no word for these joins, and
// carrying a column through any_value is dearer there than grouping by it.
EngineProfile sql_engine(const char* name, SqlTarget target) {
  return {.name = name,
          .hash_family = name,
          .merge_join = false,
          .lookup_join = false,
          .index_scan = false,
          .stream_aggregate = false,
          .runtime_filters = false,
          .top_k_bounds = false,
          .mark_join = false,
          .single_join = false,
          .disabled_rules = {"reduce_grouping_keys", "fetch_after_top_k"},
          .sql = std::move(target)};
}

// The weights of real engines are those that `./dev bench calibration` fits.

// A shared-nothing warehouse: its segments read from disk and talk over a real network.
EngineProfile mpp() {
  return {.name = "mpp",
          .segments = 8,
          .segment_memory = 16e9,
          .hash_family = "mpp",
          .weights = {.disk = 0.5, .network = 2},
          .top_k_bounds = false};
}

EngineProfile duckdb() {
  EngineProfile profile = sql_engine(
      "duckdb",
      {.dialect = Dialect::DuckDb,
       .pin_joins = {{"SET disabled_optimizers = 'join_order,build_side_probe_side'",
                      "RESET disabled_optimizers"}},
       .own_optimizer = {usual_rules_and({"transitive_closure", "implied_filters", "push_limits",
                                          "share_subplans", "semi_join_reduction"}),
                         64}});
  profile.weights = {
      .cpu = 3.1,
      .memory = 0.21,
      .disk = 0.23,
      .operators = {.scan = 0.074, .join = 2.5, .aggregate = 0.48, .sort = 0.31, .spool = 0.93}};
  // Its own joins are good, and pinned ones lose its Bloom filters.
  profile.sql->own_optimizer.gain_needed = 1.05;
  profile.runtime_filters = true;
  profile.disabled_rules.emplace_back("split_distinct_aggregates");
  return profile;
}

EngineProfile postgres() {
  EngineProfile profile = sql_engine(
      "postgres", {.dialect = Dialect::Postgres,
                   .pin_joins = {{"SET join_collapse_limit = 1", "RESET join_collapse_limit"},
                                 {"SET from_collapse_limit = 1", "RESET from_collapse_limit"}},
                   .own_optimizer = {usual_rules_and({"implied_filters", "flatten_semi_join"}), 11,
                                     /*unnests_subqueries=*/false}});
  // Its worst plans come from its estimates, which the comparison cannot see.
  profile.sql->own_optimizer.gain_needed = 0.9;
  profile.segment_memory = 256e6;
  profile.compares_strings_by_bytes = false;
  profile.weights = {.cpu = 12,
                     .memory = 0.63,
                     .disk = 0.81,
                     .operators = {.scan = 0.64, .join = 1.2, .aggregate = 2, .sort = 0.77}};
  profile.merge_join = profile.lookup_join = profile.index_scan = profile.stream_aggregate = true;
  return profile;
}

EngineProfile datafusion() {
  EngineProfile profile = sql_engine(
      "datafusion",
      {.dialect = Dialect::DataFusion,
       .own_optimizer = {usual_rules_and({"push_limits", "split_distinct_aggregates"})}});
  profile.weights = {.cpu = 5.4,
                     .memory = 0.29,
                     .disk = 0.79,
                     .operators = {.scan = 0.88, .join = 0.85, .aggregate = 0.32, .sort = 4.8}};
  profile.spool = profile.recursion = false;
  return profile;
}

EngineProfile spark() {
  // Each statement takes Spark some 10 ms. A hinted join is neither reordered nor broadcast by
  // size.
  const std::string excluded_rules = "spark.sql.optimizer.excludedRules";
  const char* rules_that_move_joins =
      "org.apache.spark.sql.catalyst.optimizer.PushDownLeftSemiAntiJoin,"
      "org.apache.spark.sql.catalyst.optimizer.PushLeftSemiLeftAntiThroughJoin";
  EngineProfile profile = sql_engine(
      "spark", {.dialect = Dialect::Spark,
                .pin_joins = {{"SET " + excluded_rules + " = " + rules_that_move_joins,
                               "RESET " + excluded_rules}},
                .own_optimizer = {usual_rules_and({"transitive_closure", "implied_filters",
                                                   "push_limits", "split_distinct_aggregates"})}});
  profile.segments = 8;
  profile.integers_hash_alike = false;
  profile.weights = {.cpu = 58,
                     .memory = 3,
                     .disk = 16,
                     .network = 66,
                     .operators = {.scan = 1.9, .join = 2.1, .sort = 0.34},
                     .motion_startup = 4e5};  // a stage of no rows takes over 20 ms
  profile.merge_join = true;
  profile.semi_join_builds_left = false;
  profile.spool = profile.recursion = false;
  return profile;
}

}  // namespace

std::span<const EngineProfile> builtin_profiles() {
  static const std::array kProfiles{
      EngineProfile{.name = "sextant"}, mpp(), duckdb(), postgres(), datafusion(), spark()};
  return kProfiles;
}

}  // namespace sextant
