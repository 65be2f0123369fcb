#include "optimizer/dialects/dialect.h"

#include <absl/strings/str_cat.h>

#include <array>

#include "optimizer/dialects/profiles.h"
#include "optimizer/dialects/spark/spark.h"
#include "optimizer/dialects/translator.h"
#include "optimizer/types/decimal.h"

namespace sextant::spark {
namespace {

using enum sql::Precedence;

constexpr auto kOperators = std::to_array<InfixOperator>({{"||", Sum},
                                                          {"div", Product},
                                                          {"|", BitOr},
                                                          {"^", BitXor},
                                                          {"&", BitAnd},
                                                          {"->", Lambda},
                                                          {":", Postfix},
                                                          {"rlike", Membership},
                                                          {"regexp", Membership}});
constexpr auto kClauseWords =
    std::to_array<std::string_view>({"cluster", "distribute", "minus", "pivot", "sort", "unpivot"});
constexpr auto kCallsWithUnit = std::to_array<std::string_view>(
    {"date_add", "date_diff", "dateadd", "datediff", "timediff", "timestampadd", "timestampdiff"});
constexpr auto kBareCalls = std::to_array<std::string_view>({"current_user"});
constexpr auto kTypes = std::to_array<TypeWord>({{"decimal", DataType::decimal(10, 0)},
                                                 {"float", kFloat32},
                                                 {"long", kInt64},
                                                 {"timestamp_ltz", kTimestampTz},
                                                 {"timestamp_ntz", kTimestamp}});

constexpr auto kNameReadingCalls = std::to_array<std::string_view>({"arrays_zip", "struct"});
constexpr auto kSystemColumns = std::to_array<std::string_view>({"_metadata"});

constexpr Syntax kSyntax{.backslash_escapes = "bnrtuU0123",
                         .has_open_operators = false,
                         .parameter_prefix = ':',
                         .substitutes_settings = true,
                         .has_number_suffixes = true,
                         .has_lambdas = true,
                         .calls_with_unit = kCallsWithUnit,
                         .operators = kOperators,
                         .name_reading_calls = kNameReadingCalls,
                         .system_columns = kSystemColumns,
                         .clause_words = kClauseWords,
                         .bare_calls = kBareCalls,
                         .folds_names = false,
                         .has_lateral_aliases = true,
                         .first_values_column = "col1",
                         .null_order = NullOrder::Least,
                         .types = kTypes};

constexpr QueryForms kForms{.largest_limit = INT32_MAX,
                            .ranking_needs_order = true,
                            .has_motions = true,
                            .hashes_null_safe_equality = true,
                            .grouping_type = "TINYINT",
                            .fence_call = "spark_partition_id()",
                            .mistakes_correlated_limits = true,
                            .omits_total_of_no_rows = true};

class Spark final : public Dialect, public Target {
 public:
  std::string_view name() const override { return "spark"; }
  const Syntax& syntax() const override { return kSyntax; }
  const Reader& reader() const override { return spark::reader(); }
  const Target* target() const override { return this; }
  const Spelling& spelling() const override { return spark::spelling(); }
  const QueryForms& forms() const override { return kForms; }
  const EngineCatalog& common_functions() const override { return spark::common_functions(); }
  Guard guard(const GuardRequest& request) const override { return spark::guard(request); }

  std::unique_ptr<Translator> translator(ExprFactory& exprs) const override {
    return spark::translator(*this, exprs);
  }

  std::optional<std::string> column_name(const sql::ast::Expr& expr,
                                         ColumnLookup lookup) const override {
    return spark::column_name(expr, lookup);
  }

  EngineProfile profile() const override {
    EngineProfile profile = sql_engine_profile(
        name(),
        {"transitive_closure", "implied_filters", "push_limits", "split_distinct_aggregates"});
    // Only one setting is used, since each statement takes Spark some 10 ms. The hints do the rest:
    // a hinted join is neither reordered nor broadcast because of its size.
    const std::string excluded_rules = "spark.sql.optimizer.excludedRules";
    const char* rules_that_move_joins =
        "org.apache.spark.sql.catalyst.optimizer.PushDownLeftSemiAntiJoin,"
        "org.apache.spark.sql.catalyst.optimizer.PushLeftSemiLeftAntiThroughJoin";
    profile.sql->pin_joins = {
        {"SET " + excluded_rules + " = " + rules_that_move_joins, "RESET " + excluded_rules}};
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

  std::string join_hint(JoinMethod method, bool broadcasts, std::string_view built) const override {
    const char* shuffled = method == JoinMethod::Merge ? "MERGE" : "SHUFFLE_HASH";
    return absl::StrCat("/*+ ", broadcasts ? "BROADCAST" : shuffled, "(", built, ") */ ");
  }

  std::vector<std::string> unpinned(const PinnedPlan& plan) const override {
    if (!plan.has_joins || !plan.is_distributed) return {};
    return {"the number of partitions, and the keys of a shuffle"};
  }

  SessionSetting utc_setting() const override {
    return {"SET spark.sql.session.timeZone = UTC", "RESET spark.sql.session.timeZone"};
  }

  // A sum of decimals has ten more digits than its argument.
  std::optional<Wrapping> sum_of_sums(DataType summed, Certainty certainty) const override {
    if (certainty == Certainty::Guess) return {};
    if (summed.id != TypeId::Decimal) return Wrapping{};
    if (certainty != Certainty::Exact) return {};
    const DataType sum = capped_decimal(summed.precision + 10, summed.scale);
    if (sum.precision == kMaxDecimalDigits) return Wrapping{};
    return Wrapping{"CAST(", absl::StrCat(" AS ", spelling().type(sum), ")")};
  }
};

}  // namespace
}  // namespace sextant::spark

const sextant::Dialect& sextant::spark_dialect() {
  static const spark::Spark kDialect;
  return kDialect;
}
