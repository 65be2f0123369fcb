#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "optimizer/types/data_type.h"

namespace sextant::sql {

// By the first word of its name, in lower case: PostgreSQL's spellings and MySQL's.
std::optional<DataType> type_named(std::string_view word);
// A suggestion for a misspelt type, to end a message with.
std::string type_hint(std::string_view written);

}  // namespace sextant::sql
