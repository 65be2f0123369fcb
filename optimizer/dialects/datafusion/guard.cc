// The guard reads DataFusion's information schema. DataFusion enforces no constraints, so those
// that a table is declared with are trusted without a check.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/substitute.h>

#include <algorithm>

#include "optimizer/dialects/datafusion/datafusion.h"

namespace sextant::datafusion {
namespace {

std::string literal(std::string_view text) { return spelling().text(text); }

std::string setting(std::string_view name) {
  return absl::Substitute(
      "(SELECT max(value) FROM information_schema.df_settings WHERE name = 'datafusion.$0')", name);
}

std::string types_of(const Column& column) {
  const DataType type = column.type;
  switch (type.id) {
    case TypeId::Bool: return "Boolean";
    case TypeId::Int16: return "Int16|U?Int8";
    case TypeId::Int32: return "Int32|UInt16";
    case TypeId::Int64: return "Int64|UInt32";
    case TypeId::Decimal:
      return absl::StrCat(R"(Decimal\d+\()", type.precision, ", ", type.scale, R"(\))",
                          type.scale == 0 ? "|UInt64" : "");
    case TypeId::Float32: return "Float(16|32)";
    case TypeId::Float64: return "Float64";
    case TypeId::String: return R"((Dictionary\(\w+, )?(Large)?Utf8(View)?\)?)";
    case TypeId::Date: return "Date(32|64)";
    case TypeId::Timestamp: return R"(Timestamp\(\w+(, None)?\))";
    default: return ".*";
  }
}

std::string columns_named(const NameParts& name) {
  const size_t parts = name.size();
  return absl::Substitute(
      "information_schema.columns WHERE table_name = $0 AND table_schema = $1 AND table_catalog = "
      "$2",
      literal(name.back()),
      parts > 1 ? literal(name[parts - 2]) : setting("catalog.default_schema"),
      parts > 2 ? literal(name[0]) : setting("catalog.default_catalog"));
}

// Returns a query for one row, whose `holds` is true if the table's columns are as the plan
// expects.
std::string table_test(const GuardRequest& request, const GuardedTable& table) {
  const ColumnPatterns patterns = column_patterns(request, table, types_of);
  Conditions conditions{"listing IS NOT NULL"};
  for (const std::string& pattern : patterns.required)
    conditions.push_back("listing ~ " + literal(pattern));
  if (!patterns.forbidden.empty())
    conditions.push_back("listing !~ " + literal(patterns.forbidden));
  return absl::Substitute(
      "SELECT $0 AS holds FROM (SELECT '<' || array_to_string(array_agg(column_name || ':' || "
      "data_type ORDER BY ordinal_position), ',') || '>' AS listing FROM $1)",
      absl::StrJoin(conditions, " AND "), columns_named(table.name));
}

// Checks the functions against their imported signatures. Those include whether a function has a
// description, which only a user-defined one lacks.
void add_function_test(const GuardRequest& request, std::vector<std::string>& tests) {
  std::vector<std::string> names;
  std::vector<std::string> known{""};
  for (const FunctionFact& function : request.facts.functions) {
    if (!function.overloads.empty()) names.push_back(function.name);
    for (const NativeFunction& overload : function.overloads)
      known.push_back(absl::StrCat(function.name, " ", overload.signature));
  }
  if (names.empty()) return;
  tests.push_back(absl::Substitute(
      "SELECT count(*) = 0 AS holds FROM information_schema.routines WHERE routine_name IN ($0) "
      "AND "
      "concat_ws(' ', routine_name, function_type, CAST(is_deterministic AS text), "
      "CAST(description IS NOT NULL AS text)) NOT IN ($1)",
      text_list(spelling(), names), text_list(spelling(), known)));
}

}  // namespace

Guard guard(const GuardRequest& request) {
  std::vector<std::string> tests{"SELECT TRUE AS holds"};
  for (const GuardedTable& table : request.tables) tests.push_back(table_test(request, table));
  for (const NameParts& view : request.facts.views)
    tests.push_back("SELECT count(*) = 0 AS holds FROM " + columns_named(view));
  add_function_test(request, tests);
  const std::string_view other_settings =
      request.is_native
          ? "SELECT count(*) AS other_settings FROM information_schema.df_settings WHERE "
            "name || '=' || lower(value) IN "
            "('datafusion.sql_parser.enable_ident_normalization=false', "
            "'datafusion.sql_parser.parse_float_as_decimal=true') "
            "OR (name = 'datafusion.sql_parser.dialect' AND lower(value) <> 'generic')"
          : "SELECT 0 AS other_settings";
  // DataFusion has no function that raises an error, but a failed cast shows its input in the
  // message.
  return {
      absl::Substitute("SELECT CAST(reason AS int) FROM (SELECT $0 AS reason\n"
                       "FROM (SELECT bool_and(coalesce(holds, FALSE)) AS holds FROM ($1)) AS "
                       "tests, ($2) AS settings) "
                       "WHERE reason IS NOT NULL",
                       reason_to_refuse({"other_settings = 0"}, {"holds"}),
                       absl::StrJoin(tests, "\nUNION ALL "), other_settings)};
}

}  // namespace sextant::datafusion
