#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "optimizer/ir/arena.h"
#include "optimizer/sql/parse/scanner.h"
#include "optimizer/sql/parse/source.h"

namespace sextant::sql {

struct Token {
  // A word is in lower case. Names and strings have lost their quotes and escapes.
  std::string_view text;
  Offset begin = 0;
  Offset end = 0;
  uint32_t span = 0;   // of "(": how many tokens ahead its ")" is; 0 if it has none
  uint16_t depth = 0;  // brackets open around it
  TokenKind kind = TokenKind::End;

  // Whether it is this keyword or symbol.
  bool is(std::string_view spelling) const {
    return text == spelling && (kind == TokenKind::Word || kind == TokenKind::Symbol);
  }
};

// The last token is End. Strings of every spelling but hexadecimal come out as String.
std::vector<Token> tokenize(const Source& source, Arena& arena);

[[noreturn]] void fail_nested_too_deeply(const Source& source, Offset at);

}  // namespace sextant::sql
