#pragma once

#include <string>
#include <string_view>

#include "optimizer/catalog/dialect.h"
#include "optimizer/types/value.h"

namespace sextant::sql_out {

// Throws Unimplemented.
[[noreturn]] void refuse(Dialect dialect, std::string_view construct);

// No name or literal that these give holds a NUL, which is left to mark the layout.
std::string quoted_name(Dialect dialect, std::string_view name);
std::string quoted_text(Dialect dialect, std::string_view text);
std::string type_name(Dialect dialect, DataType type);
std::string cast_to(Dialect dialect, std::string_view text, DataType type);

// Has the value's type, or for a decimal its scale.
std::string typed_literal(Dialect dialect, const Value& value);
// The plainest spelling, for where only the value matters: an integer may come out narrower.
std::string plain_literal(Dialect dialect, const Value& value);

}  // namespace sextant::sql_out
