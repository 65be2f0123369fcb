#pragma once

#include <cstdint>
#include <string_view>

#include "optimizer/catalog/dialect.h"

namespace sextant::sql {

// What a dialect means by the name of one of Sextant's functions or operators.
enum class Meaning : uint8_t {
  Same,       // as PostgreSQL
  Redefined,  // DialectForms spells it out
  Unknown,    // perhaps something else, so it is refused
};

Meaning meaning_in(Dialect dialect, std::string_view name);

}  // namespace sextant::sql
