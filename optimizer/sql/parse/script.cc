#include "optimizer/sql/parse/script.h"

#include "optimizer/sql/parse/scanner.h"
#include "optimizer/sql/parse/source.h"

namespace sextant::sql {

std::vector<StatementText> split_script(std::string_view script, DialectId dialect) {
  std::vector<StatementText> statements;
  Scanner scanner(script, dialect);
  SourcePosition start;
  size_t begin = 0;
  bool open = false;
  for (Lexeme token = scanner.next(); token.kind != TokenKind::End; token = scanner.next()) {
    if (token.kind == TokenKind::Symbol && script[token.begin] == ';') {
      if (open) statements.back().terminated = true;
      open = false;
      continue;
    }
    if (!open) {
      start = position_after(script.substr(begin, token.begin - begin), start);
      begin = token.begin;
      statements.push_back({.start = start});
      open = true;
    }
    statements.back().text = script.substr(begin, token.end - begin);
  }
  return statements;
}

}  // namespace sextant::sql
