// A grouping or a window need not see the rows of a key that the joins above will drop. If the key
// must have a partner in a filtered table, a semi join with a copy of that table drops those rows
// first. The copy may also be a join of two tables, if the filter reaches the key through the
// second. A runtime filter does the same more cheaply, so this is for engines that have none, or
// that get the plan as SQL and place their own.
//
//   Before: FROM d JOIN (SELECT k, sum(x) FROM f GROUP BY k) g ON g.k = d.id WHERE d.c = 1
//   After:  FROM d JOIN (SELECT k, sum(x) FROM f WHERE k IN (SELECT id FROM d WHERE c = 1)
//                        GROUP BY k) g ON g.k = d.id WHERE d.c = 1

#include "optimizer/ir/plan_copy.h"
#include "optimizer/ir/properties.h"
#include "optimizer/variants/variants.h"

namespace sextant {
namespace {

constexpr double kWorthReducing = 0.3;

ColumnSet partition_keys(const LogicalNode* node) {
  if (const auto* window = node->as<Window>()) return window->partition;
  const auto* aggregate = node->as<Aggregate>();
  return aggregate != nullptr && aggregate->grouping_sets.empty() ? aggregate->keys : ColumnSet{};
}

// Whether the subtree already scans that mention of the table, as it does after a reduction by it.
bool reads_table_of(const LogicalNode* root, const LogicalNode* filtered_table) {
  const ColumnId mention = filtered_table->input()->as<Scan>()->source.mention;
  bool found = false;
  for_each_node(root, [&](const LogicalNode* node) {
    found |= node->as<Scan>() != nullptr && node->as<Scan>()->source.mention == mention;
  });
  return found;
}

class SemiJoinReducer {
 public:
  SemiJoinReducer(const Site& site, const JoinBlock& block)
      : site_(site), builder_(site.builder), equalities_(block.conjuncts) {
    for (const JoinBlock::Relation& relation : block.relations) consider(relation.filtered);
    for (const Reducer& direct : std::vector(reducers_)) extend(direct, block);
    for (const auto& [join, right] : block.attached) {
      if (join.kind != JoinKind::Semi) continue;
      equalities_.insert(equalities_.end(), join.conditions.begin(), join.conditions.end());
      consider(right);
    }
    std::ranges::stable_sort(reducers_, {}, &Reducer::selectivity);
  }

  // `conditions` are those of the relation's own join, if that is not Inner.
  bool reduce(const LogicalNode*& relation, ExprList conditions) {
    const LogicalNode* partitioner = under_row_operators(relation);
    for (const Reducer& reducer : reducers_) {
      for (const ColumnId key : partition_keys(partitioner)) {
        const ColumnSet partners = partners_of(key, conditions) & reducer.table->columns;
        if (partners.empty() || reads_table_of(partitioner, reducer.filtered)) continue;
        const LogicalNode* input =
            semi_joined(partitioner->input(), key, reducer.table, partners.front());
        relation =
            row_operators_over(builder_, relation, builder_.with_inputs(partitioner, {&input, 1}));
        return true;
      }
    }
    return false;
  }

 private:
  struct Reducer {
    const LogicalNode* table;  // `filtered` itself, or its join with a second table
    const LogicalNode* filtered;
    double selectivity;
  };

  void consider(const LogicalNode* relation) {
    const double selectivity = site_.filter_selectivity(relation);
    const bool under_test = site_.context.settings.cost_seed != 0 && selectivity < 1;
    if (selectivity < kWorthReducing || under_test)
      reducers_.push_back({relation, relation, selectivity});
  }

  // Adds the reducers that reach a key through a second table. In member JOIN city, a filter on
  // city keeps only some members, so the join of the two can reduce a grouping by member.
  void extend(const Reducer& direct, const JoinBlock& block) {
    for (const JoinBlock::Relation& relation : block.relations) {
      if (relation.node->as<Scan>() == nullptr || relation.filtered == direct.table) continue;
      const auto* link = std::ranges::find_if(block.conjuncts, [&](const Expr* each) {
        return equates_columns(each) && each->columns.intersects(relation.node->columns) &&
               each->columns.intersects(direct.table->columns);
      });
      if (link == block.conjuncts.end()) continue;
      reducers_.push_back(
          {builder_.join(JoinKind::Inner, relation.filtered, direct.table, {link, 1}), direct.table,
           direct.selectivity});
    }
  }

  ColumnSet partners_of(ColumnId key, ExprList conditions) const {
    ColumnSet equal{key};
    for (const Expr* condition : conditions) {
      if (equates_columns(condition) && condition->columns.contains(key))
        equal |= condition->columns;
    }
    return closed_under_equalities(std::move(equal), equalities_);
  }

  const LogicalNode* semi_joined(const LogicalNode* input, ColumnId key, const LogicalNode* table,
                                 ColumnId partner) {
    ExprFactory& exprs = builder_.exprs();
    Substitution renamed(exprs);
    const LogicalNode* copy = copy_subtree(builder_, table, renamed);
    const Expr* equal =
        exprs.compare(Comparison::Equal, exprs.column(key), exprs.column(renamed(partner)));
    const bool unique = matches_at_most_once(builder_, copy, {&equal, 1});
    return builder_.join(unique ? JoinKind::Inner : JoinKind::Semi, input, copy, {&equal, 1});
  }

  const Site& site_;
  PlanBuilder& builder_;
  ExprVector equalities_;
  std::vector<Reducer> reducers_;
};

bool has_partition_keys(const LogicalNode* relation) {
  return !partition_keys(under_row_operators(relation)).empty();
}

}  // namespace

const LogicalNode* semi_join_reduction(const Site& site, JoinBlock block) {
  const PlanContext& context = site.context;
  if (context.profile.runtime_filters && !context.profile.sql &&
      context.rule_enabled("runtime_filters")) {
    return nullptr;
  }
  if (std::ranges::none_of(block.relations, has_partition_keys, &JoinBlock::Relation::node) &&
      std::ranges::none_of(block.attached, has_partition_keys, &JoinBlock::Attached::right)) {
    return nullptr;
  }
  SemiJoinReducer reducer(site, block);
  bool changed = false;
  for (JoinBlock::Relation& relation : block.relations)
    changed |= reducer.reduce(relation.node, {});
  for (auto& [join, right] : block.attached) changed |= reducer.reduce(right, join.conditions);
  return changed ? block.build(site.builder) : nullptr;
}

}  // namespace sextant
