// An OR over several tables can use neither an index nor a hash table. Each of its arms can:
//
//   FROM member m JOIN purchase p ON p.buyer = m.id OR p.recipient = m.id
//
// becomes the UNION ALL of the join on the buyer and the join on the recipient. The second leaves
// out the pairs for which the first arm is true, so that each pair comes once.
//
//   After:  ... ON p.buyer = m.id
//           UNION ALL ... ON p.recipient = m.id AND (p.buyer = m.id) IS NOT TRUE

#include "optimizer/ir/nullability.h"
#include "optimizer/ir/plan_copy.h"
#include "optimizer/rewrite/subquery_effects.h"
#include "optimizer/variants/variants.h"

namespace sextant {
namespace {

constexpr size_t kMostArms = 4;

class OrSplitter {
 public:
  OrSplitter(const Site& site, const JoinBlock& block)
      : site_(site), builder_(site.builder), exprs_(site.builder.exprs()), block_(block) {}

  bool is_worth_splitting(const Expr* condition) const {
    return condition->kind == ExprKind::Or && condition->args.size() <= kMostArms &&
           spans_relations(condition) &&
           std::ranges::all_of(condition->args, [&](const Expr* const& arm) {
             return std::ranges::any_of(conjuncts_of(arm),
                                        [&](const Expr* each) { return finds_rows(each); });
           });
  }

  const LogicalNode* split(const Expr* condition) {
    const ColumnSet needed = site_.needed & site_.node->columns;
    const std::vector<ColumnId> columns(needed.begin(), needed.end());
    NodeVector inputs;
    std::vector<ColumnList> sources;
    for (size_t arm = 0; arm < condition->args.size(); ++arm) {
      Substitution renamed(exprs_);
      inputs.push_back(copy_subtree(builder_, branch(condition, arm), renamed));
      sources.push_back(builder_.arena().copy(
          columns | std::views::transform([&](ColumnId column) { return renamed(column); })));
    }
    return builder_.make(UnionAll{builder_.arena().copy(columns), builder_.arena().copy(sources)},
                         inputs);
  }

 private:
  bool spans_relations(const Expr* expr) const {
    const auto has_all = [&](const LogicalNode* node) {
      return node->columns.contains(expr->columns);
    };
    return std::ranges::none_of(block_.relations, has_all, &JoinBlock::Relation::node);
  }

  // Whether the condition can find rows quickly: it is an equality between relations, or an
  // equality on the first column of an index.
  bool finds_rows(const Expr* condition) const {
    if (!condition->is(Comparison::Equal)) return false;
    if (condition->columns.size() > 1) return spans_relations(condition);
    bool is_indexed = false;
    for_each_node(site_.node, [&](const LogicalNode* node) {
      const auto* scan = node->as<Scan>();
      if (scan == nullptr) return;
      for (const Index& index : scan->source.table->indexes) {
        is_indexed |= !index.columns.empty() &&
                      condition->columns.contains(scan->source.column(index.columns.front()));
      }
    });
    return is_indexed && site_.context.profile.lookup_join;
  }

  const LogicalNode* branch(const Expr* condition, size_t arm) {
    JoinBlock block = block_;
    block.conjuncts.erase(std::ranges::find(block.conjuncts, condition));
    const ExprList wanted = conjuncts_of(condition->args[arm]);
    block.conjuncts.insert(block.conjuncts.end(), wanted.begin(), wanted.end());
    for (const Expr* earlier : condition->args.first(arm))
      block.conjuncts.push_back(
          exprs_.negation(exprs_.coalesce(std::array{earlier, exprs_.boolean(false)})));

    // If the arm rejects the NULL-padded rows of a left join, that join becomes an inner join, so
    // that the plan can start from its right table.
    for (auto each = block.attached.begin(); each != block.attached.end();) {
      const auto& [join, right] = *each;
      if (join.kind != JoinKind::Left || !rejects_nulls(condition->args[arm], right->columns) ||
          !(block.relation_columns() | right->columns).contains(columns_of(join.conditions))) {
        ++each;
        continue;
      }
      block.conjuncts.insert(block.conjuncts.end(), join.conditions.begin(), join.conditions.end());
      block.relations.push_back({right});
      each = block.attached.erase(each);
    }
    return block.build(builder_);
  }

  const Site& site_;
  PlanBuilder& builder_;
  ExprFactory& exprs_;
  const JoinBlock& block_;
};

// An engine may drop a column's collation in a union, or treat the collation differently there.
bool keeps_type_in_union(const ColumnInfo& column) {
  return column.engine_type == nullptr || column.engine_type->collation.empty();
}

}  // namespace

const LogicalNode* split_or(const Site& site, JoinBlock block) {
  OrSplitter splitter(site, block);
  const auto* condition = std::ranges::find_if(
      block.conjuncts, [&](const Expr* each) { return splitter.is_worth_splitting(each); });
  const ExprFactory& exprs = site.builder.exprs();
  if (condition == block.conjuncts.end() || can_fail(site.builder, site.node) ||
      !is_repeatable(exprs, site.node) || !std::ranges::all_of(site.needed, [&](ColumnId column) {
        return keeps_type_in_union(exprs.info(column));
      }))
    return nullptr;
  return splitter.split(*condition);
}

}  // namespace sextant
