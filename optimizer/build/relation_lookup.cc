#include "optimizer/build/relation_lookup.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "optimizer/catalog/near_miss.h"
#include "optimizer/types/error.h"

namespace sextant::sql {

std::string dotted(std::span<const Identifier> name) {
  return absl::StrJoin(name, ".",
                       [](std::string* out, const Identifier& part) { *out += part.text; });
}

void fail_unknown_relation(const Snapshot& catalog, std::span<const Identifier> name,
                           std::span<const std::string_view> other_names) {
  NearMiss near_miss(name.back().text);
  for (const std::string_view other : other_names) near_miss.consider(other);
  std::string hint;
  catalog.for_each([&](const Relation& relation) {
    near_miss.consider(relation.name().name);
    if (hint.empty() && absl::EqualsIgnoreCase(relation.name().name, name.back().text)) {
      hint = absl::StrCat("; did you mean \"", display_name(relation.name()), "\"?");
    }
  });
  throw Error(ErrorCode::NotFound, absl::StrCat("there is no table or view \"", dotted(name), "\"",
                                                hint.empty() ? near_miss.hint() : hint));
}

}  // namespace sextant::sql
