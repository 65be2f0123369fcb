#pragma once

#include <string>
#include <string_view>

#include "optimizer/catalog/dialect_id.h"

namespace sextant::sql {

// The start of a valid statement, for a log: without its comments, and with ? for each literal.
std::string redact(std::string_view text, DialectId dialect);

}  // namespace sextant::sql
