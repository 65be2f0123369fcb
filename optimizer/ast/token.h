#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "optimizer/ast/offset.h"

namespace sextant::sql {

enum class TokenKind : uint8_t {
  End,
  Word,
  QuotedName,  // "name" or `name`
  Number,
  String,
  EscapeString,     // E'...'
  BackslashString,  // '...' or "..." where a backslash escapes
  DollarString,     // $tag$...$tag$
  HexString,        // X'...'
  OtherLiteral,     // one that only the engine reads, such as 0x1F, 1L or B'101'
  Parameter,
  Symbol,
  BlockComment,
  Unclosed,  // a quote or comment that runs to the end of the text
};

struct Token {
  // A word is in lower case. Names and strings have lost their quotes and escapes.
  std::string_view text;
  Offset begin = 0;
  Offset end = 0;
  uint32_t span = 0;   // for "(", the distance in tokens to its ")"; 0 if it is unclosed
  uint16_t depth = 0;  // brackets open around it
  TokenKind kind = TokenKind::End;

  // Whether the token is this keyword or symbol.
  bool is(std::string_view spelling) const {
    return text == spelling && (kind == TokenKind::Word || kind == TokenKind::Symbol);
  }
};
using Tokens = std::span<const Token>;

}  // namespace sextant::sql
