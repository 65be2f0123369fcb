// Avoids reading a table twice when it is joined to a grouping of itself. If grouping the table
// early would give the same groups as that subquery, and the two are joined on the grouping keys,
// each group matches only itself. The subquery can then compute both sets of aggregates.
//
//   Before: SELECT sum(t.y) FROM t JOIN (SELECT k FROM t GROUP BY k HAVING sum(x) > 9) USING (k)
//   After:  SELECT sum(s)
//           FROM (SELECT sum(y) AS s FROM t WHERE k IS NOT NULL GROUP BY k HAVING sum(x) > 9)

#include "optimizer/rewrite/fusion.h"
#include "optimizer/variants/early_grouping.h"

namespace sextant {

const LogicalNode* reuse_aggregate(const Site& site) {
  PlanBuilder& builder = site.builder;
  std::optional<EarlyGrouping> grouping = EarlyGrouping::of(builder, site.node);
  if (!grouping) return nullptr;
  JoinBlock& rest = grouping->block;
  const auto is_grouping = [](const JoinBlock::Relation& relation) {
    return under_row_operators(relation.node)->as<Aggregate>() != nullptr;
  };
  if (std::ranges::none_of(rest.relations, is_grouping)) return nullptr;
  const JoinBlock part = rest.split_off(grouping->summed());
  const ColumnSet keys = grouping->keys_for(part.relation_columns(), rest);
  if (keys.empty()) return nullptr;
  const LogicalNode* early = grouping->group_early(part.build(builder), keys, false);

  for (JoinBlock::Relation& relation : rest.relations) {
    if (!is_grouping(relation)) continue;
    Fusion fusion(builder);
    const LogicalNode* fused = fusion.fuse(under_row_operators(relation.node), early);
    const Substitution& renamed = fusion.renamed();
    const auto is_joined = [&](ColumnId key) { return rest.equals_of(key).contains(renamed(key)); };
    if (fused == nullptr || !std::ranges::all_of(keys, is_joined)) continue;
    relation = {row_operators_over(builder, relation.node, fused)};
    rest.substitute(builder, renamed);
    return grouping->combine(
        with_aliases(builder, rest.build(builder), renamed, grouping->read_above()));
  }
  return nullptr;
}

}  // namespace sextant
