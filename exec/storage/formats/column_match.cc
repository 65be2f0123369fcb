#include "exec/storage/formats/column_match.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "optimizer/types/error.h"

namespace sextant {
namespace {

enum class Likeness : uint8_t { Exact, AnyCase, AnySpacing };

std::string folded_name(std::string name, Likeness likeness) {
  if (likeness >= Likeness::AnyCase) absl::AsciiStrToLower(&name);
  if (likeness >= Likeness::AnySpacing) {
    std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  }
  return name;
}

std::string listed_names(std::span<const std::string_view> names) {
  constexpr size_t kShown = 8;
  return absl::StrCat("\"", absl::StrJoin(names.first(std::min(names.size(), kShown)), "\", \""),
                      names.size() > kShown ? "\" and more" : "\"");
}

}  // namespace

std::vector<std::optional<size_t>> find_columns(std::span<const Column> given,
                                                std::span<const Column> wanted) {
  std::vector<std::optional<size_t>> places(wanted.size());
  std::vector<bool> taken(given.size());
  for (const Likeness likeness : {Likeness::Exact, Likeness::AnyCase, Likeness::AnySpacing}) {
    absl::flat_hash_map<std::string, std::vector<size_t>> by_name;
    for (size_t i = 0; i < given.size(); ++i) {
      if (!taken[i]) by_name[folded_name(given[i].name, likeness)].push_back(i);
    }
    for (size_t i = 0; i < wanted.size(); ++i) {
      if (places[i]) continue;
      const auto found = by_name.extract(folded_name(wanted[i].name, likeness));
      if (!found) continue;
      if (found.mapped().size() > 1) {
        throw Error(ErrorCode::InvalidArgument,
                    absl::StrCat("more than one column is named \"", wanted[i].name, "\""));
      }
      places[i] = found.mapped().front();
      taken[found.mapped().front()] = true;
    }
  }
  return places;
}

ColumnMatch match_columns(std::span<const Column> given, std::span<const Column> table,
                          const WarningSink& warn, Leniency leniency) {
  const auto places = find_columns(given, table);
  ColumnMatch match;
  std::vector<bool> used(given.size());
  std::vector<std::string_view> lacking;
  for (Ordinal ordinal = 0; ordinal < table.size(); ++ordinal) {
    const Column& column = table[ordinal];
    if (const std::optional<size_t> place = places[ordinal]) {
      match.sources.push_back(*place);
      match.ordinals.push_back(ordinal);
      used[*place] = true;
    } else if (!column.identity) {
      lacking.push_back(column.name);
    }
  }
  std::vector<std::string_view> left_over;
  for (size_t i = 0; i < given.size(); ++i) {
    if (!used[i]) left_over.push_back(given[i].name);
  }
  // Whether the user asked to skip extra columns. kStatisticsLeniency skips them unasked, and is
  // recognized by `nearest_values`.
  const bool is_asked = leniency.extra_columns && !leniency.nearest_values;
  if (match.sources.empty() || (!lacking.empty() && !left_over.empty() && !is_asked)) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("the columns do not match: the table has no ", listed_names(left_over),
                             ", and nothing is given for ", listed_names(lacking),
                             "; rename the columns to match"));
  }
  if (!left_over.empty() && !leniency.extra_columns) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("the table has no column ", listed_names(left_over),
                             "; leave out what it lacks, as --skip-extra-columns does"));
  }
  if (!lacking.empty()) warn(absl::StrCat("nothing is given for ", listed_names(lacking)));
  if (!left_over.empty()) {
    warn(absl::StrCat("left out ", listed_names(left_over), ", which the table does not have"));
  }
  return match;
}

}  // namespace sextant
