#include "optimizer/sql/parse/source.h"

#include <absl/strings/str_cat.h>

namespace sextant::sql {
namespace {

constexpr std::string_view kDialectComment = "/* dialect: ";

}  // namespace

std::string Source::to_store(std::string_view part) const {
  if (dialect == kDefaultDialect || part.empty()) return std::string(part);
  return absl::StrCat(kDialectComment, name_of(dialect), " */ ", part);
}

Source Source::stored(std::string_view text) {
  Source source{text};
  if (!text.starts_with(kDialectComment)) return source;
  text.remove_prefix(kDialectComment.size());
  source.dialect = find_dialect(text.substr(0, text.find(' '))).value_or(kDefaultDialect);
  return source;
}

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
