#pragma once

#include <memory>
#include <string_view>

#include "optimizer/catalog/dialect_id.h"
#include "optimizer/ir/arena.h"
#include "optimizer/sql/statement.h"
#include "optimizer/types/error.h"

namespace sextant::sql {

inline constexpr size_t kMaxStatementBytes = size_t{16} << 20U;

namespace ast {
struct Statement;
}

// The syntax tree of one statement. It holds a copy of the text, and depends on no catalog.
class ParsedStatement {
 public:
  // `start` is where the text stands in its script. A final semicolon is allowed. Throws
  // InvalidArgument, Unimplemented or ResourceExhausted, with a position.
  explicit ParsedStatement(std::string_view text, SourcePosition start = {},
                           DialectId dialect = kDefaultDialect, const Limits& limits = {});

  // The statement's leading words, such as "SELECT" for any query, "EXPLAIN ANALYZE" or "DROP".
  std::string_view kind() const;

  // Whether the statement changes neither the catalog nor any table's rows.
  bool is_read_only() const;
  // Returns a SET or RESET, or nullptr for any other statement. These need no catalog, so a client
  // can apply them itself.
  const Set* as_set() const;

  const ast::Statement& syntax() const { return *syntax_; }

 private:
  std::unique_ptr<Arena> arena_;
  const ast::Statement* syntax_;
};

}  // namespace sextant::sql
