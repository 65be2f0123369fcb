#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "optimizer/ir/arena.h"
#include "optimizer/sql/parse/scanner.h"
#include "optimizer/sql/parse/source.h"

namespace sextant::sql {

// The last token is End. Every kind of string literal but a hexadecimal one becomes a String.
std::vector<Token> tokenize(const Source& source, Arena& arena);

[[noreturn]] void fail_nested_too_deeply(const Source& source, Offset at);

}  // namespace sextant::sql
