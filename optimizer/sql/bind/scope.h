#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "optimizer/ast/ast.h"
#include "optimizer/ir/operators.h"

namespace sextant::sql {

bool matches(const Identifier& written, std::string_view name);

// Whether a match gives way to an exact one further out. To PostgreSQL, `v` never means "V".
inline bool is_loose_match(const Identifier& written, std::string_view name) {
  return !written.ignores_case && written.text != name;
}

struct NamedColumn {
  std::string_view name;
  ColumnId id = kNoColumn;
};
using NamedColumns = std::span<const NamedColumn>;

// nullptr if there is none. An exact match wins over one apart from case; a tie throws.
const NamedColumn* find_named(NamedColumns columns, const Identifier& name);

// An item of FROM, which can qualify a column's name.
struct Range {
  std::string_view name;
  const QualifiedName* relation = nullptr;  // if it goes by its own name
  NamedColumns columns;
  TableRef source;  // if it scans a table
  // Of a function. Its one column may be a row, whose fields the engine takes for the columns.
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
