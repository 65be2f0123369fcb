#include "optimizer/dialects/dialect.h"

#include <absl/strings/str_cat.h>

#include <array>

#include "optimizer/dialects/postgres/postgres.h"
#include "optimizer/dialects/profiles.h"
#include "optimizer/dialects/translator.h"
#include "optimizer/types/decimal.h"

namespace sextant::postgres {
namespace {

constexpr auto kBareCalls = std::to_array<std::string_view>(
    {"current_catalog", "current_role", "current_schema", "current_user", "session_user"});

constexpr auto kNameReadingCalls = std::to_array<std::string_view>({"xmlattributes", "xmlforest"});
constexpr auto kSystemColumns =
    std::to_array<std::string_view>({"cmax", "cmin", "ctid", "tableoid", "xmax", "xmin"});

constexpr Syntax kSyntax{.has_user_operators = true,
                         .has_filtering_joins = false,
                         .name_reading_calls = kNameReadingCalls,
                         .system_columns = kSystemColumns,
                         .bare_calls = kBareCalls,
                         .groups_by_items = true,
                         .aliases_may_hide_columns = false,
                         .function_alias_is_value = true,
                         .has_row_values = true,
                         .orders_distinct_by_any = false};

constexpr QueryForms kForms{.has_materialized_ctes = true,
                            .has_recursion = true,
                            .has_expressions_in_values_and_limit = true,
                            .has_public_schema = true,
                            .has_heirs = true,
                            .resolves_names = true,
                            .keeps_nested_joins = true,
                            .semi_join = QueryForms::SemiJoin::Exists,
                            .probes_groups_by_lateral = true,
                            .full_join_needs_equality = true,
                            .using_unifies_types = true,
                            .compares_rows_by_field = true,
                            .equates_text_by_bytes = true};

class Postgres final : public Dialect, public Target {
 public:
  std::string_view name() const override { return "postgres"; }
  const Syntax& syntax() const override { return kSyntax; }
  const Reader& reader() const override { return postgres::reader(); }
  const Target* target() const override { return this; }
  const Spelling& spelling() const override { return postgres::spelling(); }
  const QueryForms& forms() const override { return kForms; }
  const EngineCatalog& common_functions() const override { return postgres::common_functions(); }
  Guard guard(const GuardRequest& request) const override { return postgres::guard(request); }

  std::unique_ptr<Translator> translator(ExprFactory& exprs) const override {
    return postgres::translator(*this, exprs);
  }

  std::optional<std::string> column_name(const sql::ast::Expr& expr,
                                         ColumnLookup lookup) const override {
    return postgres::column_name(expr, lookup);
  }

  EngineProfile profile() const override {
    EngineProfile profile = sql_engine_profile(name(), {"implied_filters", "flatten_semi_join"});
    profile.sql->pin_joins = {{"SET join_collapse_limit = 1", "RESET join_collapse_limit"},
                              {"SET from_collapse_limit = 1", "RESET from_collapse_limit"}};
    profile.sql->own_optimizer.reorder_limit = 11;
    profile.sql->own_optimizer.unnests_subqueries = false;
    // PostgreSQL's worst plans come from its own wrong estimates, which Sextant's comparison of
    // costs cannot see. So Sextant's plan is used even if it is estimated to be slightly slower.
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

  std::string join_hint(JoinMethod /*method*/, bool /*broadcasts*/,
                        std::string_view /*built*/) const override {
    return {};
  }

  // If PostgreSQL underestimates an input, a nested loop rescans the other input for each of its
  // rows.
  std::optional<SessionSetting> restriction() const override {
    return SessionSetting{"SET enable_nestloop = off", "RESET enable_nestloop"};
  }

  // PostgreSQL needs a nested loop to probe an index, and a view or a partitioned table may hide an
  // index. So every relation must be a plain table without indexes.
  bool is_restriction_harmless(const PinnedPlan& plan) const override {
    return plan.has_joins && std::ranges::all_of(plan.tables, [](const Table* table) {
             return table->indexes.empty() && (table->signature.empty() || table->signature == "r");
           });
  }

  std::vector<std::string> unpinned(const PinnedPlan& plan) const override {
    std::vector<std::string> notes;
    if (plan.has_joins) notes.emplace_back("join methods, build sides and the use of indexes");
    if (plan.has_join_without_conditions)
      notes.emplace_back("where a join without conditions runs");
    return notes;
  }

  SessionSetting utc_setting() const override { return {"SET TimeZone = 'UTC'", "RESET TimeZone"}; }

  // The sum of smallints or integers is a bigint, and that of bigints a numeric.
  std::optional<Wrapping> sum_of_sums(DataType summed, Certainty certainty) const override {
    if (certainty == Certainty::Guess) return {};
    return summed == kInt16 || summed == kInt32 ? Wrapping{"CAST(", " AS BIGINT)"} : Wrapping{};
  }

  std::optional<BinaryText> times_count(DataType /*summed*/) const override {
    return BinaryText{"CAST(", " AS NUMERIC) * CAST(", " AS NUMERIC)"};
  }

  std::optional<BinaryText> sum_over_count() const override {
    return BinaryText{"CAST(", " AS NUMERIC) / CAST(", " AS NUMERIC)"};
  }
};

}  // namespace
}  // namespace sextant::postgres

const sextant::Dialect& sextant::postgres_dialect() {
  static const postgres::Postgres kDialect;
  return kDialect;
}
