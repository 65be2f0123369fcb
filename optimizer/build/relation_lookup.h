#pragma once

#include <span>
#include <string>

#include "optimizer/catalog/snapshot.h"

namespace sextant::sql {

// Joins the parts of a name with dots.
std::string dotted(std::span<const Identifier> name);

// Throws NotFound, suggesting the nearest of the catalog's names and `other_names`.
[[noreturn]] void fail_unknown_relation(const Snapshot& catalog, std::span<const Identifier> name,
                                        std::span<const std::string_view> other_names = {});

}  // namespace sextant::sql
