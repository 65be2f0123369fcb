#include "optimizer/dialects/dialect.h"

#include <absl/strings/str_cat.h>

#include <array>

#include "optimizer/dialects/datafusion/datafusion.h"
#include "optimizer/dialects/profiles.h"
#include "optimizer/dialects/translator.h"
#include "optimizer/types/decimal.h"

namespace sextant::datafusion {
namespace {

using enum sql::Precedence;

constexpr auto kOperators = std::to_array<InfixOperator>({{"||", Product},
                                                          {"|", BitOr},
                                                          {"^", BitXor},
                                                          {"#", BitXor},
                                                          {"<<", BitXor},
                                                          {">>", BitXor},
                                                          {"&", BitAnd}});
constexpr auto kTypes =
    std::to_array<TypeWord>({{"decimal", DataType::decimal(38, 10)}, {"float", kFloat32}});

constexpr Syntax kSyntax{
    .operators = kOperators, .shared_column = Syntax::SharedColumn::Unsettled, .types = kTypes};

constexpr QueryForms kForms{.has_filter_in_aggregates = false,
                            .needs_distinct_result_names = true,
                            .wants_subqueries_in_with = true,
                            .built_input = QueryForms::BuiltInput::First,
                            .grouping_type = "INT",
                            .fence_call = "random()",
                            .mistakes_subqueries = true,
                            .groups_by_distinct_constants = true,
                            .drops_limits_under_windows = true,
                            .mistakes_null_conditions = true,
                            .misplans_nested_loops = true,
                            .semi_join_needs_a_column = true,
                            .omits_total_of_no_rows = true,
                            .drops_repeated_grouping_sets = true,
                            .reads_substrait_by_names = true};

class DataFusion final : public Dialect, public Target {
 public:
  std::string_view name() const override { return "datafusion"; }
  const Syntax& syntax() const override { return kSyntax; }
  const Reader& reader() const override { return datafusion::reader(); }
  const Target* target() const override { return this; }
  const Spelling& spelling() const override { return datafusion::spelling(); }
  const QueryForms& forms() const override { return kForms; }
  const EngineCatalog& common_functions() const override { return datafusion::common_functions(); }
  Guard guard(const GuardRequest& request) const override { return datafusion::guard(request); }

  std::unique_ptr<Translator> translator(ExprFactory& exprs) const override {
    return datafusion::translator(*this, exprs);
  }

  std::optional<std::string> column_name(const sql::ast::Expr& expr,
                                         ColumnLookup lookup) const override {
    return datafusion::column_name(expr, lookup);
  }

  EngineProfile profile() const override {
    EngineProfile profile =
        sql_engine_profile(name(), {"push_limits", "split_distinct_aggregates"});
    profile.weights = {.cpu = 5.4,
                       .memory = 0.29,
                       .disk = 0.79,
                       .operators = {.scan = 0.88, .join = 0.85, .aggregate = 0.32, .sort = 4.8}};
    profile.spool = profile.recursion = false;
    return profile;
  }

  std::string join_hint(JoinMethod /*method*/, bool /*broadcasts*/,
                        std::string_view /*built*/) const override {
    return {};
  }

  std::vector<std::string> unpinned(const PinnedPlan& plan) const override {
    if (!plan.has_joins) return {};
    return {"build sides, over tables of which DataFusion has statistics"};
  }

  SessionSetting utc_setting() const override {
    const char* utc = "SET datafusion.execution.time_zone = '+00:00'";
    return {utc, utc};
  }

  // A sum of decimals has ten more digits than its argument.
  std::optional<Wrapping> sum_of_sums(DataType summed, Certainty certainty) const override {
    if (certainty == Certainty::Guess) return {};
    if (summed.id != TypeId::Decimal) return Wrapping{};
    if (certainty != Certainty::Exact) return {};
    const DataType sum = capped_decimal(summed.precision + 10, summed.scale);
    if (sum.precision == kMaxDecimalDigits) return Wrapping{};
    // DataFusion is off by one in the last place when it narrows a decimal without changing the
    // scale, so the cast goes by way of a larger scale.
    const DataType finer = DataType::decimal(kMaxDecimalDigits, sum.scale + 1);
    return Wrapping{"CAST(CAST(", absl::StrCat(" AS ", spelling().type(finer), ") AS ",
                                               spelling().type(sum), ")")};
  }
};

}  // namespace
}  // namespace sextant::datafusion

const sextant::Dialect& sextant::datafusion_dialect() {
  static const datafusion::DataFusion kDialect;
  return kDialect;
}
