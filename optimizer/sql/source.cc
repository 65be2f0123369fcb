#include "optimizer/sql/source.h"

#include <absl/strings/str_cat.h>

namespace sextant::sql {

SourcePosition position_after(std::string_view text, SourcePosition start) {
  for (const char byte : text) {
    const bool continues_character = (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
    if (byte == '\n') {
      start = {.line = start.line + 1, .column = 1};
    } else if (!continues_character) {
      ++start.column;
    }
  }
  return start;
}

void Source::fail(Offset at, const std::string& message, ErrorCode code) const {
  throw Error(code, message, position_after(text.substr(0, at), start));
}

void Source::unsupported(Offset at, std::string_view construct) const {
  fail(at, absl::StrCat(construct, " is not supported"), ErrorCode::Unimplemented);
}

}  // namespace sextant::sql
