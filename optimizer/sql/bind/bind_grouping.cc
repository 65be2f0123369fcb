#include <algorithm>
#include <ranges>

#include "optimizer/sql/bind/binder.h"

namespace sextant::sql {
namespace {

constexpr size_t kMaxGroupingSets = 4096;

void check_set_count(size_t count) {
  if (count <= kMaxGroupingSets) return;
  throw Error(ErrorCode::ResourceExhausted,
              absl::StrCat("GROUP BY may make at most ", kMaxGroupingSets, " grouping sets"));
}

// Returns the union of each set in `left` with each set in `right`.
std::vector<ColumnSet> cross_sets(std::span<const ColumnSet> left,
                                  std::span<const ColumnSet> right) {
  check_set_count(left.size() * right.size());
  std::vector<ColumnSet> sets;
  for (const ColumnSet& a : left) {
    for (const ColumnSet& b : right) sets.push_back(a | b);
  }
  return sets;
}

// Returns the column to group by, for a dialect with Syntax::groups_by_items. To PostgreSQL each
// item of the select list is a separate key, and an expression stands for the first item that
// equals it. So in `SELECT id AS p, id AS q ... GROUP BY p, ROLLUP (q)`, q is NULL in some rows
// where p is not, and needs its own copy of the column.
ColumnId key_of_output(PlanBuilder& builder, Block& block, Output* output, ColumnId column) {
  auto& grouped = block.grouped_outputs;
  if (output == nullptr) {
    const auto first = std::ranges::find_if(block.outputs, [&](const Output& each) {
      return block.draft.find_column(each.expr) == column ||
             std::ranges::contains(grouped, std::pair(&each, column));
    });
    if (first == block.outputs.end()) return column;
    output = &*first;
  }
  const auto outputs = grouped | std::views::keys;
  if (std::ranges::contains(outputs, output)) return output->expr->column;
  const bool is_taken = std::ranges::contains(grouped | std::views::values, column);
  grouped.emplace_back(output, column);
  if (is_taken) {
    const Assignment copy = builder.assign(builder.exprs().column(column), output->name);
    block.draft.assign(copy);
    column = copy.column;
  }
  output->expr = builder.exprs().column(column);
  return column;
}

}  // namespace

std::vector<ColumnSet> Binder::grouping_sets(const ast::Select& select, Block& block) {
  block.clause = {.name = "GROUP BY", .aliases = true, .repeats_outputs = true};
  block.has_grouping_sets = std::ranges::any_of(
      select.group_by, [](const ast::Grouping& element) { return !element.parts.empty(); });
  if (select.group_by_all) return {keys_of_all(block)};
  std::vector<ColumnSet> sets(1);
  for (const ast::Grouping& element : select.group_by) {
    sets = source_.locating(element.at,
                            [&] { return cross_sets(sets, grouping_element(element, block)); });
  }
  if (!select.distinct_sets) return sets;
  std::vector<ColumnSet> distinct_sets;
  for (ColumnSet& set : sets) {
    if (!std::ranges::contains(distinct_sets, set)) distinct_sets.push_back(std::move(set));
  }
  return distinct_sets;
}

// GROUP BY ALL: each item of the select list that holds no aggregate.
ColumnSet Binder::keys_of_all(Block& block) {
  ColumnSet keys;
  for (Output& output : block.outputs) {
    const ColumnSet read = block.draft.sources_of(output.expr->columns);
    if (read.intersects(block.aggregate_columns | block.window_columns)) continue;
    if (read.intersects(block.set_columns))
      throw Error(ErrorCode::Unimplemented, "a set-returning call in GROUP BY is not supported");
    // An aggregate without keys returns one row even for an empty input. Making a constant a key
    // would lose that row.
    if (output.expr->is_constant() && !block.aggregate_columns.empty()) continue;
    const Expr* key = coercion_.settle(output.expr);
    require_comparable(exprs_, key);
    output.expr = exprs_.column(block.draft.column_for(key, output.name));
    keys.insert(output.expr->column);
  }
  return keys;
}

std::vector<ColumnSet> Binder::grouping_element(const ast::Grouping& element, Block& block) {
  using Kind = ast::Grouping::Kind;
  std::vector<ColumnSet> sets(element.kind == Kind::Sets ? 0 : 1);
  for (const ast::Expr* expr : element.exprs) sets.front().insert(grouping_key(*expr, block));
  for (const ast::Grouping& part : element.parts) {
    const std::vector<ColumnSet> inner = grouping_element(part, block);
    if (element.kind == Kind::Rollup) {
      sets.insert(sets.begin(), sets.front() | inner.front());
    } else if (element.kind == Kind::Cube) {
      sets = cross_sets(sets, std::array{inner.front(), ColumnSet{}});
    } else {
      sets.insert(sets.end(), inner.begin(), inner.end());
    }
    check_set_count(sets.size());
  }
  return sets;
}

// Unlike in ORDER BY, a column of FROM wins over an alias of the same name.
ColumnId Binder::grouping_key(const ast::Expr& expr, Block& block) {
  return source_.locating(expr.at, [&] {
    const auto* name = expr.as<ast::ColumnRef>();
    if (name != nullptr && name->path.size() == 1)
      builder_.facts().note_bare_name(name->path.back().text);
    const bool is_input =
        name != nullptr &&
        (name->path.size() > 1 || find_named(block.scope.columns, name->path.back()) != nullptr);
    Output* output = is_input ? nullptr : referenced_output(expr, block);
    const Expr* key = coercion_.settle(output != nullptr ? output->expr : bind(expr, block));
    if (block.draft.sources_of(key->columns)
            .intersects(block.aggregate_columns | block.window_columns)) {
      reject("GROUP BY cannot hold an aggregate or a window function");
    }
    if (key->columns.intersects(block.set_columns))
      source_.unsupported(expr.at, "a set-returning call in GROUP BY");
    require_comparable(exprs_, key);
    const ColumnId column = block.draft.column_for(key, output != nullptr ? output->name : "");
    if (block.has_grouping_sets && syntax_.groups_by_items)
      return key_of_output(builder_, block, output, column);
    if (output != nullptr) output->expr = exprs_.column(column);
    return column;
  });
}

}  // namespace sextant::sql
