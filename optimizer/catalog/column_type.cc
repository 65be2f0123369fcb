#include "optimizer/catalog/column_type.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>

namespace sextant {
namespace {

// Infers an opaque type's equality from its name, for a column that was declared and not imported.
// These names mean the same in every engine that has them.
Equality equality_by_name(std::string_view name) {
  constexpr std::array kIdentical{"cidr", "hugeint",      "inet",     "macaddr", "money",
                                  "oid",  "timestamp_ns", "uhugeint", "uuid"};
  constexpr std::array kEquivalent{"citext", "jsonb"};
  const auto is_named = [&](std::string_view each) { return absl::EqualsIgnoreCase(name, each); };
  if (std::ranges::any_of(kIdentical, is_named) || absl::StartsWithIgnoreCase(name, "enum("))
    return Equality::Identical;
  return std::ranges::any_of(kEquivalent, is_named) ? Equality::Equivalent : Equality::Unknown;
}

}  // namespace

EngineType engine_type_of(const Column& column) {
  const DataType type = column.type;
  const std::string_view name = column.engine_type;
  if (type == kOpaque) {
    const bool is_stated = column.equality != Equality::Unknown;
    return {name, column.collation, is_stated ? column.equality : equality_by_name(name)};
  }
  // Without a declared size, equal values may differ: 1.0 and 1.00 in a numeric, or 'a' and 'a ' in
  // a char.
  const bool is_unsized = name.empty() ? type == kPlainNumeric : !name.contains('(');
  const bool varies = is_unsized && (type.scale > 0 || column.padded);
  // A decimal may stand for an unsigned integer, which is summed in another type.
  const bool stands_in = is_unsized && type.id == TypeId::Decimal && type.scale == 0;
  return {
      .name = name,
      .collation = column.collation,
      .equality = are_equals_alike(type) && !varies ? Equality::Identical : Equality::Equivalent,
      .is_plain = !column.padded && column.collation.empty() && type != kInterval,
      .certainty = stands_in || varies ? Certainty::Kind : Certainty::Exact};
}

}  // namespace sextant
