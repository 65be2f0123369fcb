// The star of a select list, and a table's name as a value.

#include <algorithm>

#include "optimizer/sql/bind/binder.h"

namespace sextant::sql {

void Binder::expand_star(const ast::Star& star, Offset at, Block& block) {
  const Range* range = nullptr;
  if (!star.qualifier.empty()) {
    if (block.scope.find_range(star.qualifier) == nullptr &&
        find_named(block.scope.columns, star.qualifier.back()) != nullptr) {
      source_.unsupported(at, "the fields of a value as columns");
    }
    range = &range_named(star.qualifier, block);
  }
  const NamedColumns columns =
      range != nullptr ? range->columns : NamedColumns(block.scope.columns);
  if (columns.empty()) reject("* needs a table in FROM");
  note_all_columns(range != nullptr ? std::span(range, 1)
                                    : std::span<const Range>(block.scope.ranges));
  if (range != nullptr ? range->may_hide_columns
                       : std::ranges::any_of(block.scope.ranges, &Range::may_hide_columns)) {
    leave_to_engine(at, "* over a function whose columns are not known");
  }

  const auto applies = [&](const ast::StarChange& change, const NamedColumn& column) {
    const ast::Path path = change.column;
    return matches(path.back(), column.name) &&
           (path.size() == 1 ||
            std::ranges::contains(range_named(path.first(path.size() - 1), block).columns,
                                  column.id, &NamedColumn::id));
  };
  for (const ast::StarChange& change : star.changes) {
    if (std::ranges::none_of(columns,
                             [&](const NamedColumn& each) { return applies(change, each); }))
      fail_unknown_column(change.column, block);
  }
  for (const NamedColumn& column : columns) {
    if (range == nullptr && syntax_.shared_column == Syntax::SharedColumn::Unsettled &&
        state_.shared_columns.contains(column.id))
      state_.context.keep_original("it has * over a join with USING");
    const auto change = std::ranges::find_if(
        star.changes, [&](const ast::StarChange& each) { return applies(each, column); });
    if (change == star.changes.end()) {
      block.outputs.push_back({column.name, exprs_.column(column.id)});
    } else if (change->value != nullptr) {
      block.outputs.push_back({spelt(change->column.back()), bind(*change->value, block)});
    } else if (!change->name.empty()) {
      block.outputs.push_back({spelt(change->name), exprs_.column(column.id)});
    }
  }
}

// Binds a table's name used as a value. A plan has only the separate columns, so it cannot give the
// row its table's type or its fields' names.
const Expr* Binder::whole_row(const Range& range, Offset at) {
  if (range.is_function && range.columns.size() == 1 && syntax_.function_alias_is_value)
    return exprs_.column(range.columns.front().id);
  leave_to_engine(at, "a whole row as a value");
  note_all_columns({&range, 1});
  NativeText text;
  ExprVector fields;
  text.append("ROW(");
  for (const NamedColumn& column : range.columns) {
    if (!fields.empty()) text.append(", ");
    text.add_hole(Cohesion::Loose);
    fields.push_back(exprs_.column(column.id));
  }
  text.append(")");
  return state_.natives.call(
      text, {.name = "row", .engine_type = state_.natives.unnamed_type(text, fields, kOpaque)},
      fields);
}

}  // namespace sextant::sql
