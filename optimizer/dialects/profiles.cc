#include "optimizer/dialects/profiles.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <array>

#include "optimizer/dialects/dialect.h"
#include "optimizer/dialects/target.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

// A shared-nothing warehouse: its segments read from disk and talk over a real network.
EngineProfile mpp() {
  return {.name = "mpp",
          .segments = 8,
          .segment_memory = 16e9,
          .hash_family = "mpp",
          .weights = {.disk = 0.5, .network = 2},
          .top_k_bounds = false};
}

}  // namespace

// Mark and single joins are off because SQL has no syntax for them. reduce_grouping_keys is off
// because, on these engines, carrying a column through any_value costs more than grouping by it.
EngineProfile sql_engine_profile(std::string_view dialect,
                                 std::initializer_list<const char*> own_rules) {
  std::vector<std::string> rules{
      "inline_ctes",         "simplify_expressions", "factor_or",           "direct_unnesting",
      "simplify_aggregates", "remove_renames",       "push_filters",        "outer_to_inner_join",
      "prune_columns",       "remove_empty_inputs",  "pull_up_projections", "order_large_joins"};
  rules.insert(rules.end(), own_rules.begin(), own_rules.end());
  return {.name = std::string(dialect),
          .hash_family = std::string(dialect),
          .merge_join = false,
          .lookup_join = false,
          .index_scan = false,
          .stream_aggregate = false,
          .runtime_filters = false,
          .top_k_bounds = false,
          .mark_join = false,
          .single_join = false,
          .disabled_rules = {"reduce_grouping_keys", "fetch_after_top_k"},
          .sql = SqlTarget{.dialect = find_dialect(dialect).value(),
                           .own_optimizer = {std::move(rules)}}};
}

std::span<const EngineProfile> builtin_profiles() {
  static const std::array kProfiles{
      EngineProfile{.name = "sextant"},         mpp(),
      duckdb_dialect().target()->profile(),     postgres_dialect().target()->profile(),
      datafusion_dialect().target()->profile(), spark_dialect().target()->profile()};
  return kProfiles;
}

const EngineProfile& find_profile(const Snapshot& catalog, std::string_view name) {
  const std::string key = absl::AsciiStrToLower(name);
  for (const EngineProfile& builtin : builtin_profiles()) {
    if (key.empty() || key == builtin.name) return builtin;
  }
  if (const EngineProfile* stored = catalog.profiles().find(key)) return *stored;
  throw Error(ErrorCode::NotFound,
              absl::StrCat("engine \"", name, "\" has no profile; the engines are ",
                           absl::StrJoin(profile_names(catalog), ", ")));
}

std::vector<std::string> profile_names(const Snapshot& catalog) {
  std::vector<std::string> names;
  for (const EngineProfile& builtin : builtin_profiles()) names.push_back(builtin.name);
  catalog.profiles().for_each_after("", [&](const std::string& name, const EngineProfile&) {
    names.push_back(name);
    return true;
  });
  return names;
}

}  // namespace sextant
