#include "optimizer/dialects/dialect.h"

#include <absl/strings/str_cat.h>

#include <array>

#include "optimizer/dialects/duckdb/duckdb.h"
#include "optimizer/dialects/profiles.h"
#include "optimizer/dialects/translator.h"
#include "optimizer/types/decimal.h"

namespace sextant::duckdb {
namespace {

using enum sql::Precedence;

constexpr auto kOperators = std::to_array<InfixOperator>(
    {{"//", Product}, {"**", Power}, {"->", Lambda}, {"->>", Lambda}, {"glob", Membership}});
constexpr auto kClauseWords =
    std::to_array<std::string_view>({"asof", "pivot", "positional", "unpivot"});
constexpr auto kBareCalls =
    std::to_array<std::string_view>({"current_catalog", "current_schema", "current_user"});
constexpr auto kTypes = std::to_array<TypeWord>({{"decimal", DataType::decimal(18, 3)},
                                                 {"float", kFloat32},
                                                 {"long", kInt64},
                                                 {"timestamp_ltz", kTimestampTz},
                                                 {"timestamp_ntz", kTimestamp}});

constexpr auto kNameReadingCalls = std::to_array<std::string_view>(
    {"alias", "struct_insert", "struct_pack", "struct_update", "union_value"});
constexpr auto kSystemColumns =
    std::to_array<std::string_view>({"file_row_number", "filename", "rowid"});
constexpr auto kUnsupportedWords =
    std::to_array<std::string_view>({"!",      "%",       ":",         "centuries",    "century",
                                     "decade", "decades", "describe",  "export_state", "glob",
                                     "ilike",  "like",    "millennia", "millennium",   "percent",
                                     "pivot",  "show",    "similar",   "summarize",    "unpivot",
                                     "using"});

constexpr Syntax kSyntax{.parameter_prefix = '$',
                         .has_lambdas = true,
                         .has_method_calls = true,
                         .has_trailing_commas = true,
                         .operators = kOperators,
                         .has_positional_references = true,
                         .has_string_aliases = true,
                         .name_reading_calls = kNameReadingCalls,
                         .system_columns = kSystemColumns,
                         .unsupported_words = kUnsupportedWords,
                         .clause_words = kClauseWords,
                         .bare_calls = kBareCalls,
                         .folds_names = false,
                         .has_lateral_aliases = true,
                         .has_implicit_lateral = true,
                         .shared_column = Syntax::SharedColumn::InPlace,
                         .first_values_column = "col0",
                         .null_order = NullOrder::Last,
                         .types = kTypes};

constexpr QueryForms kForms{.has_materialized_ctes = true,
                            .has_recursion = true,
                            .has_expressions_in_values_and_limit = true,
                            .pins_whole_database = true,
                            .keeps_nested_joins = true,
                            .semi_join = QueryForms::SemiJoin::LeftOnly,
                            .built_input = QueryForms::BuiltInput::Second,
                            .hashes_null_safe_equality = true,
                            .numbers_repeated_names = true,
                            .grouping_type = "BIGINT",
                            .leaks_join_filters = true,
                            .misplans_bounded_row_numbers = true};

class DuckDb final : public Dialect, public Target {
 public:
  std::string_view name() const override { return "duckdb"; }
  const Syntax& syntax() const override { return kSyntax; }
  const Reader& reader() const override { return duckdb::reader(); }
  const Target* target() const override { return this; }
  const Spelling& spelling() const override { return duckdb::spelling(); }
  const QueryForms& forms() const override { return kForms; }
  const EngineCatalog& common_functions() const override { return duckdb::common_functions(); }
  Guard guard(const GuardRequest& request) const override { return duckdb::guard(request); }

  std::unique_ptr<Translator> translator(ExprFactory& exprs) const override {
    return duckdb::translator(*this, exprs);
  }

  std::optional<std::string> column_name(const sql::ast::Expr& expr,
                                         ColumnLookup lookup) const override {
    return duckdb::column_name(expr, lookup);
  }

  EngineProfile profile() const override {
    EngineProfile profile =
        sql_engine_profile(name(), {"transitive_closure", "implied_filters", "push_limits",
                                    "share_subplans", "semi_join_reduction"});
    profile.sql->pin_joins = {{"SET disabled_optimizers = 'join_order,build_side_probe_side'",
                               "RESET disabled_optimizers"}};
    profile.sql->own_optimizer.reorder_limit = 64;
    // DuckDB's own join plans are good, and pinned joins lose its Bloom filters.
    profile.sql->own_optimizer.gain_needed = 1.05;
    profile.weights = {
        .cpu = 3.1,
        .memory = 0.21,
        .disk = 0.23,
        // Between workers, rows go through Arrow and Dask, and each fragment is a task of 20 ms.
        .network = 8,
        .operators = {.scan = 0.074, .join = 2.5, .aggregate = 0.48, .sort = 0.31, .spool = 0.93},
        .motion_startup = 6e6};
    profile.runtime_filters = true;
    profile.disabled_rules.emplace_back("split_distinct_aggregates");
    return profile;
  }

  std::string join_hint(JoinMethod /*method*/, bool /*broadcasts*/,
                        std::string_view /*built*/) const override {
    return {};
  }

  std::vector<std::string> unpinned(const PinnedPlan& plan) const override {
    if (plan.has_joins && !plan.has_settings)
      return {"build sides, without the setting pin_database"};
    if (!plan.has_joins || plan.places_every_build_side) return {};
    return {
        "join order and build sides: DuckDB cannot be told to build the left input of a semi or "
        "anti join"};
  }

  SessionSetting utc_setting() const override { return {"SET TimeZone = 'UTC'", "RESET TimeZone"}; }

  // A sum already has the widest type of its kind.
  std::optional<Wrapping> sum_of_sums(DataType /*summed*/, Certainty /*certainty*/) const override {
    return Wrapping{};
  }

  std::optional<BinaryText> mean_from_parts(DataType averaged, Certainty certainty) const override {
    return duckdb::mean_from_parts(averaged, certainty);
  }

  std::optional<BinaryText> times_count(DataType summed) const override {
    return summed.is_integer() ? BinaryText{"(", ") * CAST(", " AS HUGEINT)"}
                               : BinaryText{"(", ") * (", ")"};
  }
};

}  // namespace
}  // namespace sextant::duckdb

const sextant::Dialect& sextant::duckdb_dialect() {
  static const duckdb::DuckDb kDialect;
  return kDialect;
}
