#include "optimizer/rewrite/join_block.h"

namespace sextant {
namespace {

constexpr size_t kMaxBlockRelations = 24;

bool collect_block(const LogicalNode* node, JoinBlock& block, size_t depth) {
  if (depth > kMaxBlockRelations) return false;
  const auto* filter = node->as<Filter>();
  const LogicalNode* below = filter != nullptr ? node->input() : node;
  const auto* join = below->as<Join>();
  if (join == nullptr || join->kind == JoinKind::Full) {
    block.relations.push_back({below, node});
  } else if (!collect_block(below->left(), block, depth + 1)) {
    return false;
  } else if (join->kind != JoinKind::Inner) {
    block.attached.push_back({*join, below->right()});
  } else {
    if (!collect_block(below->right(), block, depth + 1)) return false;
    block.conjuncts.insert(block.conjuncts.end(), join->conditions.begin(), join->conditions.end());
  }
  if (filter != nullptr) {
    block.conjuncts.insert(block.conjuncts.end(), filter->conjuncts.begin(),
                           filter->conjuncts.end());
  }
  return block.relations.size() + block.attached.size() <= kMaxBlockRelations;
}

ExprVector take_conjuncts_over(ExprVector& conjuncts, const ColumnSet& columns) {
  ExprVector taken;
  ExprVector rest;
  for (const Expr* conjunct : conjuncts) {
    (columns.contains(conjunct->columns) ? taken : rest).push_back(conjunct);
  }
  conjuncts = std::move(rest);
  return taken;
}

// The relation, filtered by its conjuncts. The original node is reused if they are unchanged, since
// the search has already planned that one.
const LogicalNode* with_own_conjuncts(PlanBuilder& builder, const JoinBlock::Relation& relation,
                                      ExprList conjuncts) {
  const LogicalNode* found = relation.filtered;
  const Filter* filter = found != nullptr ? found->as<Filter>() : nullptr;
  const bool fits = filter != nullptr && found->input() == relation.node &&
                    std::ranges::equal(filter->conjuncts, conjuncts);
  return fits ? found : builder.filter(relation.node, conjuncts);
}

}  // namespace

std::optional<JoinBlock> JoinBlock::of(const LogicalNode* root) {
  JoinBlock block;
  if (root->has_volatile || !root->outer_columns.empty() || !collect_block(root, block, 0))
    return {};
  return block;
}

const LogicalNode* JoinBlock::build(PlanBuilder& builder) const {
  ExprVector rest = conjuncts;
  const LogicalNode* tree = nullptr;
  for (const Relation& relation : relations) {
    const LogicalNode* node =
        with_own_conjuncts(builder, relation, take_conjuncts_over(rest, relation.node->columns));
    tree = tree == nullptr ? node
                           : builder.join(JoinKind::Inner, tree, node,
                                          take_conjuncts_over(rest, tree->columns | node->columns));
  }
  for (const auto& [join, right] : attached) {
    // A single join fails on a second match, so the conjuncts must drop their rows before it.
    if (join.kind == JoinKind::Single)
      tree = builder.filter(tree, take_conjuncts_over(rest, tree->columns));
    tree = builder.make(join, {tree, right});
  }
  return builder.filter(tree, rest);
}

ColumnSet JoinBlock::relation_columns() const {
  ColumnSet columns;
  for (const Relation& relation : relations) columns |= relation.node->columns;
  return columns;
}

ColumnSet JoinBlock::columns_read() const {
  ColumnSet columns = columns_of(conjuncts);
  for (const Attached& each : attached) columns |= sextant::columns_read(each.join);
  return columns;
}

void JoinBlock::substitute(PlanBuilder& builder, const Substitution& renamed) {
  ExprFactory& exprs = builder.exprs();
  for (const Expr*& conjunct : conjuncts) {
    conjunct = renamed(conjunct);
    if (equates_columns(conjunct) && conjunct->args[0] == conjunct->args[1]) {
      conjunct = exprs.negation(exprs.is_null(conjunct->args[0]));
    }
  }
  for (Attached& each : attached) {
    if (const auto changed = map_exprs(builder.arena(), each.join, renamed)) {
      each.join = std::get<Join>(*changed);
    }
  }
}

ColumnSet JoinBlock::equals_of(ColumnId column) const {
  return closed_under_equalities({column}, conjuncts);
}

bool JoinBlock::implies(ExprFactory& exprs, const Expr* predicate) const {
  return has_predicate(exprs, conjuncts, predicate) ||
         (equates_columns(predicate) && predicate->args[0] != predicate->args[1] &&
          equals_of(predicate->args[0]->column).contains(predicate->args[1]->column));
}

JoinBlock JoinBlock::split_off(const ColumnSet& columns) {
  JoinBlock part;
  std::erase_if(relations, [&](const Relation& relation) {
    if (!relation.node->columns.intersects(columns)) return false;
    part.relations.push_back(relation);
    return true;
  });
  part.conjuncts = take_conjuncts_over(conjuncts, part.relation_columns());
  return part;
}

bool has_predicate(ExprFactory& exprs, ExprList list, const Expr* predicate) {
  if (std::ranges::contains(list, predicate)) return true;
  return predicate->kind == ExprKind::Compare &&
         std::ranges::contains(list, exprs.compare(mirrored(predicate->comparison),
                                                   predicate->args[1], predicate->args[0]));
}

ColumnSet closed_under_equalities(ColumnSet columns, ExprList conjuncts) {
  for (bool grew = true; grew;) {
    grew = false;
    for (const Expr* conjunct : conjuncts) {
      if (!equates_columns(conjunct) || !columns.intersects(conjunct->columns) ||
          columns.contains(conjunct->columns)) {
        continue;
      }
      columns |= conjunct->columns;
      grew = true;
    }
  }
  return columns;
}

}  // namespace sextant
