#include "optimizer/sql/parse/parse.h"

#include <array>

#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

ParsedStatement::ParsedStatement(std::string_view text, SourcePosition start, DialectId dialect,
                                 const Limits& limits)
    : arena_(std::make_unique<Arena>(limits.planning_bytes)),
      syntax_(Parser({arena_->copy_text(text), start, dialect, limits.nesting}, *arena_)
                  .whole_statement()) {}

std::string_view ParsedStatement::kind() const {
  static constexpr std::array kKinds{
      "SELECT", "EXPLAIN",          "CREATE",   "CREATE",  "ALTER",  "DROP", "DROP",
      "INSERT", "UPDATE or DELETE", "TRUNCATE", "ANALYZE", "CREATE", "DROP", "SET"};
  static_assert(kKinds.size() == std::variant_size_v<ast::Statement::Node>);
  const auto* explain = std::get_if<ast::Explain>(&syntax_->node);
  if (explain != nullptr && explain->mode == ExplainMode::Analyze) return "EXPLAIN ANALYZE";
  return kKinds.at(syntax_->node.index());
}

bool ParsedStatement::is_read_only() const {
  return std::holds_alternative<const ast::Query*>(syntax_->node) ||
         std::holds_alternative<ast::Explain>(syntax_->node) || as_set() != nullptr;
}

const Set* ParsedStatement::as_set() const {
  const auto* const* set = std::get_if<const Set*>(&syntax_->node);
  return set != nullptr ? *set : nullptr;
}

}  // namespace sextant::sql
