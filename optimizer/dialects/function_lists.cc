#include "optimizer/dialects/function_lists.h"

#include <absl/strings/str_split.h>

namespace sextant {
namespace {

constexpr std::string_view kStandardScalars =
    "abs acos ascii asin atan atan2 bit_length cbrt ceil char_length character_length chr coalesce "
    "concat concat_ws cos cosh cot current_date current_time current_timestamp date_part "
    "date_trunc degrees exp extract floor greatest least left length ln log log10 lower lpad ltrim "
    "make_date md5 now nullif octet_length overlay pi position pow power radians regexp_replace "
    "repeat replace reverse right round rpad rtrim sin sinh split_part sqrt substr substring tan "
    "tanh to_timestamp translate trim trunc upper";
constexpr std::string_view kStandardAggregates =
    "avg bit_and bit_or bit_xor bool_and bool_or corr covar_pop covar_samp max min regr_avgx "
    "regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy stddev stddev_pop "
    "stddev_samp string_agg sum var_pop var_samp";
constexpr std::string_view kStandardWindows =
    "cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank "
    "row_number";

}  // namespace

EngineCatalog catalog_of(const FunctionLists& lists) {
  EngineCatalog catalog;
  const auto add = [&](std::string_view list, CallKind kind,
                       Volatility volatility = Volatility::Stable) {
    for (const std::string_view entry : absl::StrSplit(list, ' ', absl::SkipEmpty())) {
      const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(entry, '=');
      NativeFunction function{.kind = kind, .volatility = volatility, .built_in = true};
      function.null_over_no_rows = list == kStandardAggregates || list == lists.aggregates;
      for (const std::string_view column : absl::StrSplit(parts.second, ',', absl::SkipEmpty()))
        function.results.push_back({.name = std::string(column), .type = kOpaque});
      if (kind == CallKind::SetReturning && function.results.empty())
        function.results.push_back({.type = kOpaque});
      catalog.functions[std::string(parts.first)].push_back(std::move(function));
    }
  };
  add(kStandardScalars, CallKind::Scalar);
  add(kStandardAggregates, CallKind::Aggregate);
  add("count grouping regr_count", CallKind::Aggregate);
  add(lists.other_aggregates, CallKind::Aggregate);
  add(kStandardWindows, CallKind::Window);
  add(lists.scalars, CallKind::Scalar);
  add(lists.volatile_scalars, CallKind::Scalar, Volatility::Volatile);
  add(lists.aggregates, CallKind::Aggregate);
  add(lists.set_returning, CallKind::SetReturning);
  add(lists.tables, CallKind::Table);
  return catalog;
}

}  // namespace sextant
