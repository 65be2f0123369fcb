// Spark enforces no constraints, so any that a table is declared with are its declarer's promise.
// All of this guard is constant, and so it starts no job.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/substitute.h>

#include <array>

#include "optimizer/dialects/spark/spark.h"

namespace sextant::spark {
namespace {

// Under spark.sql, with the values that Sextant reads and writes its SQL under.
constexpr auto kAssumedSettings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ansi.enabled", "true"},
    {"ansi.doubleQuotedIdentifiers", "false"},
    {"caseSensitive", "false"},
    {"decimalOperations.allowPrecisionLoss", "true"},
    {"groupByAliases", "true"},
    {"groupByOrdinal", "true"},
    {"lateralColumnAlias.enableImplicitResolution", "true"},
    {"legacy.ctePrecedencePolicy", "corrected"},
    {"legacy.integerGroupingId", "false"},
    {"legacy.parser.havingWithoutGroupByAsWhere", "false"},
    {"legacy.setopsPrecedence.enabled", "false"},
    {"orderByOrdinal", "true"},
    {"parser.escapedStringLiterals", "false"},
    {"parser.quotedRegexColumnNames", "false"},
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
  // Each is looked for from the start, so that the table is described only once.
  std::string all = "(?s)^";
  for (const std::string& pattern : patterns.required)
    absl::StrAppend(&all, "(?=.*?", pattern, ")");
  if (!patterns.forbidden.empty()) absl::StrAppend(&all, "(?!.*?", patterns.forbidden, ")");
  return absl::Substitute("substr(typeof((SELECT struct(*) FROM $0 LIMIT 0)), 7) RLIKE $1",
                          dotted(spelling(), table.name), spelling().text(all));
}

}  // namespace

Guard guard(const GuardRequest& request) {
  Conditions settings;
  for (const auto& [name, value] : kAssumedSettings)
    settings.push_back(absl::StrCat("lower('${spark.sql.", name, "}') = '", value, "'"));
  Conditions catalog;
  for (const GuardedTable& table : request.tables)
    catalog.push_back(table_condition(request, table));
  return {absl::StrCat("SELECT raise_error(reason) FROM (SELECT ",
                       reason_to_refuse(settings, catalog),
                       " AS reason) WHERE reason IS NOT NULL")};
}

}  // namespace sextant::spark
