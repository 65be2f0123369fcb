#include "optimizer/sql/parse/redact.h"

#include "optimizer/sql/parse/scanner.h"

namespace sextant::sql {

std::string redact(std::string_view text, DialectId dialect) {
  constexpr size_t kMostBytes = 2'000;
  std::string redacted;
  Scanner scanner(text, dialect);
  size_t previous_end = 0;
  for (Lexeme token = scanner.next(); token.kind != TokenKind::End; token = scanner.next()) {
    const bool is_harmless = token.kind == TokenKind::Word || token.kind == TokenKind::QuotedName ||
                             token.kind == TokenKind::Symbol || token.kind == TokenKind::Parameter;
    const std::string_view shown =
        is_harmless ? text.substr(token.begin, token.end - token.begin) : "?";
    if (redacted.size() + shown.size() > kMostBytes) return redacted + " ...";
    if (token.begin > previous_end && !redacted.empty()) redacted += ' ';
    redacted += shown;
    previous_end = token.end;
  }
  return redacted;
}

}  // namespace sextant::sql
