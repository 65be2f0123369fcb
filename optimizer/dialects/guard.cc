#include "optimizer/dialects/guard.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include <algorithm>

#include "optimizer/catalog/definition.h"

namespace sextant {

bool GuardedTable::is_signed() const {
  return std::ranges::none_of(table().columns, &std::string::empty, &Column::signature);
}

std::string reason_to_refuse(const Conditions& settings, const Conditions& catalog) {
  const auto unless = [](const Conditions& conditions, std::string_view reason) {
    return absl::StrCat(" WHEN (",
                        conditions.empty() ? "TRUE" : absl::StrJoin(conditions, "\n  AND "),
                        ") IS NOT TRUE\n  THEN 'Sextant: ", reason, "'\n ");
  };
  return absl::StrCat(
      "CASE", unless(settings, "this plan does not hold under the settings of the session"),
      unless(catalog, "this plan is stale; import the tables again, and ask for a new one"),
      " END");
}

std::string dotted(const Spelling& spelling, const NameParts& name) {
  return absl::StrJoin(
      name, ".", [&](std::string* out, const std::string& part) { *out += spelling.name(part); });
}

std::string text_list(const Spelling& spelling, std::span<const std::string> texts) {
  return absl::StrJoin(
      texts, ", ", [&](std::string* out, const std::string& text) { *out += spelling.text(text); });
}

ColumnPatterns column_patterns(const GuardRequest& request, const GuardedTable& table,
                               absl::FunctionRef<std::string(const Column&)> types_of) {
  const std::vector<Column>& declared = table.table().columns;
  const bool is_signed = table.is_signed();
  const auto pattern_of = [&](const Column& column) {
    const std::string name = RE2::QuoteMeta(column.name);
    return is_signed ? absl::StrCat(name, ":", RE2::QuoteMeta(column.signature))
                     : absl::StrCat("(?i:", name, ":(", types_of(column), "))");
  };
  const auto join = [&](std::string* out, const Column& column) { *out += pattern_of(column); };

  std::vector<std::string> absent;
  bool needs_all = table.facts.has_all_columns;
  for (const std::string& name : request.facts.bare_names) {
    if (find_column(table.table(), name)) continue;
    absent.push_back(RE2::QuoteMeta(name));
    // In the listing, a struct's field of this name would look like a column. The whole listing is
    // then compared instead.
    needs_all |= std::ranges::any_of(declared, [&](const Column& column) {
      return absl::StrContainsIgnoreCase(column.engine_type, name + ":");
    });
  }
  if (needs_all) return {{absl::StrCat("^<", absl::StrJoin(declared, ",", join), ">$")}};

  ColumnPatterns patterns;
  std::vector<std::string> used;
  used.reserve(table.facts.columns.size());
  for (const Ordinal ordinal : table.facts.columns) used.push_back(pattern_of(declared[ordinal]));
  // Imported columns are in the engine's order, so one pattern can match them all in a single pass.
  if (is_signed && !used.empty()) used = {absl::StrJoin(used, "(,.*)?,")};
  for (const std::string& each : used)
    patterns.required.push_back(absl::StrCat("[<,]", each, "[,>]"));
  if (!absent.empty())
    patterns.forbidden = absl::StrCat("(?i)[<,](", absl::StrJoin(absent, "|"), "):");
  return patterns;
}

}  // namespace sextant
