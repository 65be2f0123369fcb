#pragma once

#include <string>
#include <string_view>

#include "optimizer/catalog/dialect_id.h"

namespace sextant::sql {

// Returns the start of a valid statement for a log, without its comments and with ? in place of
// each literal.
std::string redact(std::string_view text, DialectId dialect);

}  // namespace sextant::sql
