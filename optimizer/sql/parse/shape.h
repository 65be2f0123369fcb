#pragma once

#include <string>
#include <string_view>

#include "optimizer/catalog/dialect_id.h"

namespace sextant::sql {

// A query's text without what changes from one run to the next: literals, parameters, the length of
// a list of them, comments, spacing and letter case. Both `WHERE id IN (7, 8) AND day > $1` and
// `where id in (9) and day > '2024-05-01'` become `where id in (?) and day > ?`.
std::string shape_text(std::string_view text, DialectId dialect);

}  // namespace sextant::sql
