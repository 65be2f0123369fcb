#include "optimizer/sql/parse.h"

#include "optimizer/sql/parser.h"

namespace sextant::sql {

ParsedStatement::ParsedStatement(std::string_view text, SourcePosition start, Dialect dialect)
    : arena_(std::make_unique<Arena>()),
      syntax_(Parser({arena_->copy_text(text), start, dialect}, *arena_).whole_statement()) {}

bool ParsedStatement::is_read_only() const {
  return std::holds_alternative<const ast::Query*>(syntax_->node) ||
         std::holds_alternative<ast::Explain>(syntax_->node) || as_set() != nullptr;
}

const Set* ParsedStatement::as_set() const {
  const auto* const* set = std::get_if<const Set*>(&syntax_->node);
  return set != nullptr ? *set : nullptr;
}

}  // namespace sextant::sql
