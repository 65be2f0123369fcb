#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "optimizer/types/data_type.h"

namespace sextant::sql {

// Looks up a type by the first word of its name, in lower case. It knows PostgreSQL's spellings and
// MySQL's.
std::optional<DataType> type_named(std::string_view word);
// Returns a suggestion for a misspelt type, to append to an error message.
std::string type_hint(std::string_view written);

}  // namespace sextant::sql
