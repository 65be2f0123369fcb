// Spark enforces no constraints, so those that a table is declared with are trusted without a
// check. The whole guard is a constant expression, so it starts no Spark job.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/substitute.h>

#include <array>

#include "optimizer/dialects/spark/spark.h"

namespace sextant::spark {
namespace {

// A query cannot read a setting that has not been set, so each of these expressions tests a
// setting's effect. In order, they test ANSI mode, double quotes, escapes, letter case and the
// digits of a product.
constexpr auto kProbes = std::to_array<std::string_view>({
    "typeof('1' + 1) = 'bigint'",
    R"("a" = 'a')",
    R"(length('\n') = 1)",
    "named_struct('a', 1).A = 1",
    "typeof(CAST(1 AS decimal(38, 20)) * CAST(1 AS decimal(38, 20))) = 'decimal(38,6)'",
});

std::string types_of(const Column& column) {
  const DataType type = column.type;
  switch (type.id) {
    case TypeId::Bool: return "boolean";
    case TypeId::Int16: return "smallint|tinyint";
    case TypeId::Int32: return "int";
    case TypeId::Int64: return "bigint";
    case TypeId::Decimal:
      return absl::StrCat(R"(decimal\()", type.precision, ",", type.scale, R"(\))");
    case TypeId::Float32: return "float";
    case TypeId::Float64: return "double";
    case TypeId::String: return R"(string|(var)?char\(\d+\))";
    case TypeId::Binary: return "binary";
    case TypeId::Date: return "date";
    case TypeId::Timestamp: return "timestamp(_ntz)?";
    case TypeId::TimestampTz: return "timestamp";
    default: return ".*";
  }
}

std::string table_condition(const GuardRequest& request, const GuardedTable& table) {
  const ColumnPatterns patterns = column_patterns(request, table, types_of);
  // The patterns become lookaheads in one regular expression, so that the table is described only
  // once.
  std::string all = "(?s)^";
  for (const std::string& pattern : patterns.required)
    absl::StrAppend(&all, "(?=.*?", pattern, ")");
  if (!patterns.forbidden.empty()) absl::StrAppend(&all, "(?!.*?", patterns.forbidden, ")");
  return absl::Substitute("substr(typeof((SELECT struct(*) FROM $0 LIMIT 0)), 7) RLIKE $1",
                          dotted(spelling(), table.name), spelling().text(all));
}

}  // namespace

Guard guard(const GuardRequest& request) {
  const Conditions settings(kProbes.begin(), kProbes.end());
  Conditions catalog;
  for (const GuardedTable& table : request.tables)
    catalog.push_back(table_condition(request, table));
  return {absl::StrCat("SELECT raise_error(reason) FROM (SELECT ",
                       reason_to_refuse(settings, catalog),
                       " AS reason) WHERE reason IS NOT NULL")};
}

}  // namespace sextant::spark
