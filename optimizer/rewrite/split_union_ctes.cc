// Splits a shared CTE that is a UNION ALL into one CTE for each input. It applies if the readers
// filter on a label: a column that is a constant in each input, such as `tag` below. Each reader
// becomes a union of scans of the new CTEs, with the labels as literals. Its filter can then remove
// the inputs that it does not want, and be pushed into the others.
//
//   Before: WITH u AS (SELECT 'a' AS tag, x FROM a UNION ALL SELECT 'b', x FROM b)
//           SELECT * FROM u p, u q WHERE p.tag = 'a' AND q.tag = 'b'
//   After:  WITH ua AS (SELECT x FROM a), ub AS (SELECT x FROM b)
//           SELECT 'a', p.x, 'b', q.x FROM ua p, ub q   -- once the filters are pushed down

#include "optimizer/ir/operator_tools.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

constexpr size_t kMaxSplitInputs = 8;

// The literal that the column holds in every row, or nullptr.
const Expr* label_in(const LogicalNode* node, ColumnId column) {
  for (; node->as<Project>() != nullptr; node = node->input()) {
    const std::span<const Assignment> computed = node->as<Project>()->computed;
    const auto found = std::ranges::find(computed, column, &Assignment::column);
    if (found != computed.end()) return found->expr->is_literal() ? found->expr : nullptr;
  }
  return nullptr;
}

bool is_label(const LogicalNode* node, ColumnId column) {
  return std::ranges::all_of(std::views::iota(size_t{0}, node->inputs.size()), [&](size_t input) {
    return label_in(node->inputs[input], source_of(*node->as<UnionAll>(), column, input)) !=
           nullptr;
  });
}

// Whether the union can be split without changing its columns' types. An engine gives a union's
// column the type that fits all the inputs, so removing an input could change that type.
bool has_uniform_inputs(const ExprFactory& exprs, const LogicalNode* node) {
  return std::ranges::all_of(converted_columns(exprs, *node->as<UnionAll>()), [&](ColumnId column) {
    return exprs.info(column).type == kString && is_label(node, column);
  });
}

const LogicalNode* splittable_union(const ExprFactory& exprs, const Cte& cte) {
  const LogicalNode* node = cte.root;
  while (node->as<Project>() != nullptr && node->as<Project>()->computed.empty()) {
    node = node->input();
  }
  const bool splits = node->as<UnionAll>() != nullptr && node->inputs.size() <= kMaxSplitInputs;
  return splits && !cte.materialized && has_uniform_inputs(exprs, node) ? node : nullptr;
}

const LogicalNode* union_of_parts(PlanBuilder& builder, const CteScan& scan,
                                  const LogicalNode* whole, uint32_t first_part) {
  Arena& arena = builder.arena();
  NodeVector inputs;
  std::vector<ColumnList> lists;
  for (uint32_t part = 0; part < whole->inputs.size(); ++part) {
    std::vector<ColumnId> all;
    std::vector<ColumnId> read;
    std::vector<ColumnId> sources;
    std::vector<Assignment> labels;
    for (size_t i = 0; i < scan.columns.size(); ++i) {
      const ColumnId column = all.emplace_back(builder.twin(scan.columns[i]));
      const ColumnId source = source_of(*whole->as<UnionAll>(), scan.sources[i], part);
      if (const Expr* label = label_in(whole->inputs[part], source)) {
        labels.push_back({column, label});
      } else {
        read.push_back(column);
        sources.push_back(source);
      }
    }
    inputs.push_back(builder.extend(
        builder.make(CteScan{first_part + part, arena.copy(read), arena.copy(sources)}), labels));
    lists.push_back(arena.copy(all));
  }
  return builder.make(UnionAll{scan.columns, arena.copy(lists)}, inputs);
}

}  // namespace

void split_union_ctes(PlanContext& context, LogicalQuery& query) {
  const auto union_of = [&](const Cte& cte) {
    return splittable_union(context.builder.exprs(), cte);
  };
  if (std::ranges::none_of(query.ctes, union_of)) return;
  ColumnSet tested;
  for_each_node(query, [&](const LogicalNode* node) {
    if (node->as<Filter>() != nullptr || node->as<Join>() != nullptr)
      tested |= columns_read(node->op);
  });
  std::vector<bool> chosen_from(query.ctes.size());
  for_each_node(query, [&](const LogicalNode* node) {
    const auto* scan = node->as<CteScan>();
    const LogicalNode* whole = scan != nullptr ? union_of(query.ctes[scan->cte]) : nullptr;
    for (size_t i = 0; whole != nullptr && i < scan->columns.size(); ++i) {
      if (tested.contains(scan->columns[i]) && is_label(whole, scan->sources[i])) {
        chosen_from[scan->cte] = true;
      }
    }
  });

  std::vector<uint32_t> first_part(query.ctes.size());
  map_nodes(context.builder, query, [&](const LogicalNode* node) {
    const auto* scan = node->as<CteScan>();
    if (scan == nullptr || scan->cte >= chosen_from.size() || !chosen_from[scan->cte]) return node;
    const Cte cte = query.ctes[scan->cte];
    const LogicalNode* whole = union_of(cte);
    if (first_part[scan->cte] == 0) {
      first_part[scan->cte] = query.ctes.size();
      for (const LogicalNode* input : whole->inputs) query.ctes.push_back({cte.name, input});
    }
    return union_of_parts(context.builder, *scan, whole, first_part[scan->cte]);
  });
}

}  // namespace sextant
