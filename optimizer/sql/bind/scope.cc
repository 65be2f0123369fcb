#include "optimizer/sql/bind/scope.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ranges>

#include "optimizer/types/error.h"

namespace sextant::sql {
namespace {

// A quick first test, for scopes with thousands of names. Setting bit 0x20 puts a letter in lower
// case.
bool may_match(std::string_view a, std::string_view b) {
  constexpr unsigned char kSmall = 0x20;
  return a.size() == b.size() && (a.empty() || (a.back() | kSmall) == (b.back() | kSmall));
}

// Finds the entry that has the name and passes `fits`. Two matches are ambiguous unless `same` says
// that they are the same thing.
template <typename Entry>
const Entry* find_unique(std::span<const Entry> entries, const Identifier& name,
                         std::string_view what, const auto& fits, const auto& same) {
  const Entry* found = nullptr;
  bool ambiguous = false;
  for (const Entry& entry : entries) {
    if (!may_match(entry.name, name.text) || !matches(name, entry.name) || !fits(entry)) continue;
    const bool exact = entry.name == name.text;
    if (found == nullptr || (exact && found->name != name.text)) {
      found = &entry;
      ambiguous = false;
    } else if (exact == (found->name == name.text) && !same(entry, *found)) {
      ambiguous = true;
    }
  }
  if (ambiguous) {
    throw Error(
        ErrorCode::InvalidArgument,
        absl::StrCat(what, " \"", name.text, "\" is ambiguous; qualify it, or use an alias"));
  }
  return found;
}

}  // namespace

bool matches(const Identifier& written, std::string_view name) {
  if (written.ignores_case) return absl::EqualsIgnoreCase(written.text, name);
  if (written.quoted || written.text.size() != name.size()) return written.text == name;
  // Compare from the end, since a table's columns often share a prefix.
  for (size_t i = name.size(); i-- > 0;) {
    if (written.text[i] != absl::ascii_tolower(name[i])) return false;
  }
  return true;
}

const NamedColumn* find_named(NamedColumns columns, const Identifier& name) {
  return find_unique(
      columns, name, "column", [](const NamedColumn& /*column*/) { return true; },
      [](const NamedColumn& a, const NamedColumn& b) { return a.id == b.id; });
}

void Scope::append(const Scope& other) {
  for (const Range& added : other.ranges) {
    const auto clashes = [&](const Range& range) {
      if (!may_match(range.name, added.name)) return false;
      const bool in_two_schemas = range.relation != nullptr && added.relation != nullptr &&
                                  range.relation != added.relation;
      return range.name == added.name && !in_two_schemas;
    };
    if (!added.name.empty() && std::ranges::any_of(ranges, clashes)) {
      throw Error(ErrorCode::InvalidArgument,
                  absl::StrCat("\"", added.name, "\" appears twice in FROM; give one an alias"));
    }
  }
  ranges.insert(ranges.end(), other.ranges.begin(), other.ranges.end());
  columns.insert(columns.end(), other.columns.begin(), other.columns.end());
}

const Range* Scope::find_range(ast::Path qualifier) const {
  const auto in_schema = [&](const Range& range) {
    const size_t parts = qualifier.size();
    if (parts == 1) return true;
    return range.relation != nullptr && matches(qualifier[parts - 2], range.relation->schema) &&
           (parts == 2 || (parts == 3 && matches(qualifier[0], range.relation->catalog)));
  };
  return find_unique(std::span(ranges), qualifier.back(), "table", in_schema,
                     [](const Range& /*a*/, const Range& /*b*/) { return false; });
}

}  // namespace sextant::sql
