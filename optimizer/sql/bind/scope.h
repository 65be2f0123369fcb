#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "optimizer/ast/ast.h"
#include "optimizer/ir/operators.h"

namespace sextant::sql {

bool matches(const Identifier& written, std::string_view name);

// Whether a matching name differs in letter case, in a dialect where case counts. An exact match in
// an outer scope then wins, because to PostgreSQL `v` never means "V".
inline bool is_loose_match(const Identifier& written, std::string_view name) {
  return !written.ignores_case && written.text != name;
}

struct NamedColumn {
  std::string_view name;
  ColumnId id = kNoColumn;
};
using NamedColumns = std::span<const NamedColumn>;

// Returns nullptr if no column has the name. An exact match wins over one that differs in case.
// Throws if the name is ambiguous.
const NamedColumn* find_named(NamedColumns columns, const Identifier& name);

// An item of FROM, which can qualify a column's name.
struct Range {
  std::string_view name;
  const QualifiedName* relation = nullptr;  // set for a table or view without an alias
  NamedColumns columns;
  TableRef source;  // set if the item scans a table
  // Set for a function whose one column may be a row value. The engine would then expose that row's
  // fields as columns, and Sextant does not know them.
  bool may_hide_columns = false;
  bool is_function = false;
};

// The names that one FROM clause, or a part of it, makes visible.
struct Scope {
  std::vector<Range> ranges;
  std::vector<NamedColumn> columns;  // those that need no qualifier, in the order of *

  static Scope of(Range range) { return {{range}, {range.columns.begin(), range.columns.end()}}; }

  // Throws if two ranges have one name.
  void append(const Scope& other);
  const Range* find_range(ast::Path qualifier) const;
};

}  // namespace sextant::sql
