#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/catalog/dialect_id.h"

namespace sextant {

// The CPU time of each kind of operator in an engine, relative to Sextant's executor.
struct OperatorWeights {
  double scan = 1;     // includes the scan's filters
  double compute = 1;  // filters and projections
  double join = 1;
  double lookup = 1;  // lookup joins and index scans
  double aggregate = 1;
  double sort = 1;  // sorts and windows
  double spool = 1;
  double motion = 1;
};

// With the default weights, one unit of cost is about a nanosecond.
inline constexpr double kSecondsPerCost = 1e-9;

// What one unit of each resource costs.
struct CostWeights {
  double cpu = 1;        // a nanosecond of work
  double memory = 0.05;  // a byte held
  double disk = 0.05;    // a byte read or spilled
  double network = 1;    // a byte received
  OperatorWeights operators;
  double motion_startup = 5'000;  // the CPU cost of a motion that moves no rows
};

// A pair of statements in an engine's SQL. `apply` runs before a query, and `restore` after it.
struct SessionSetting {
  std::string apply;
  std::string restore;
};

// Describes the engine's own optimizer, whose plan Sextant's has to beat.
struct OwnOptimizer {
  std::vector<std::string> rules;  // the rewrite rules of Sextant's that the engine has too
  uint32_t reorder_limit = 0;      // joins of more relations keep their written order
  // If false, the engine runs a correlated scalar subquery once for each outer row.
  bool unnests_subqueries = true;
  // The factor by which Sextant's plan for a query with joins must be cheaper than the engine's.
  double gain_needed = 1;
};

// How an engine that takes SQL is made to follow a plan.
struct SqlTarget {
  DialectId dialect = kDefaultDialect;
  std::vector<SessionSetting> pin_joins;
  OwnOptimizer own_optimizer;
};

// What an engine can run and what that costs there. Every engine has scans, sorts, and nested loops
// for inner, left, semi and anti joins.
struct EngineProfile {
  std::string name;
  uint32_t segments = 1;
  double segment_memory = 4e9;  // bytes
  std::string hash_family = "sextant";
  bool integers_hash_alike = true;  // equal integers hash alike, whatever their width
  bool compares_strings_by_bytes = true;
  CostWeights weights;

  bool hash_join = true;
  bool merge_join = true;
  bool lookup_join = true;
  bool index_scan = true;
  bool hash_aggregate = true;
  bool stream_aggregate = true;
  bool runtime_filters = true;
  bool top_k_bounds = true;
  bool full_join = true;
  bool mark_join = true;  // also covers anti joins with a Join::test, as for NOT IN
  bool single_join = true;
  bool semi_join_builds_left = true;  // also covers anti joins
  bool window = true;
  bool spool = true;
  bool recursion = true;

  std::vector<std::string> disabled_rules;  // rules that do not help this engine
  std::optional<SqlTarget> sql;
};

// Throws InvalidArgument unless the profile is valid for planning.
void check_profile(const EngineProfile& profile);

}  // namespace sextant
