#pragma once

#include <array>
#include <string_view>

#include "optimizer/functions/comparison.h"

// The names that the Substrait reader and writer share.

namespace sextant::substrait {

// How the URN of a standard extension starts.
inline constexpr std::string_view kStandardOwner = "extension:io.substrait:";
// The URN of Sextant's own extension. Its functions are those of Sextant's SQL and of its catalog,
// under the same names.
inline constexpr std::string_view kSextantExtension = "extension:dev.sextant:functions";

struct ComparisonName {
  std::string_view name;
  Comparison op;
};

inline constexpr auto kComparisonNames = std::to_array<ComparisonName>({
    {"equal", Comparison::Equal},
    {"not_equal", Comparison::NotEqual},
    {"lt", Comparison::Less},
    {"lte", Comparison::LessOrEqual},
    {"gt", Comparison::Greater},
    {"gte", Comparison::GreaterOrEqual},
    {"is_not_distinct_from", Comparison::NotDistinct},
    {"is_distinct_from", Comparison::Distinct},
});

struct DatePartName {
  std::string_view name;
  std::string_view sql;
  bool is_indexed = false;  // `extract` takes an argument that says whether to count from 0 or 1
};

inline constexpr auto kDatePartNames = std::to_array<DatePartName>({
    {"YEAR", "year"},
    {"ISO_YEAR", "isoyear"},
    {"QUARTER", "quarter", true},
    {"MONTH", "month", true},
    {"DAY", "day", true},
    {"DAY_OF_YEAR", "doy", true},
    {"MONDAY_DAY_OF_WEEK", "isodow", true},
    {"ISO_WEEK", "week", true},
    {"HOUR", "hour"},
    {"MINUTE", "minute"},
    {"SECOND", "second"},
    {"UNIX_TIME", "epoch"},
});

}  // namespace sextant::substrait
