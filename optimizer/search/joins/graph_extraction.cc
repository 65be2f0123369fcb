#include "optimizer/search/joins/graph_extraction.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <vector>

#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/guards.h"

namespace sextant {
namespace {

bool is_reorderable(const LogicalNode* node) {
  if (const auto* filter = node->as<Filter>()) {
    return !any_volatile(filter->conjuncts) && is_reorderable(node->input());
  }
  const auto* join = node->as<Join>();
  return join != nullptr && join->kind != JoinKind::Full && !any_volatile(join->conditions) &&
         (join->test == nullptr || !join->test->is_volatile());
}

// Whether the join has to stay above all of its left input. A subquery that can fail, on a second
// match or in a guarded condition, must not see rows that the joins of that input would drop.
bool waits_for_left_input(const Join& join) {
  const auto is_risky = [](const Expr* expr) { return expr->can_fail && is_guarded(expr); };
  const auto holds_risk = [&](const Expr* condition) {
    return condition != nullptr &&
           (is_risky(condition) || std::ranges::any_of(condition->args, is_risky));
  };
  return join.kind == JoinKind::Single || holds_risk(join.test) ||
         std::ranges::any_of(join.conditions, holds_risk);
}

// The number of relations that the subtree would add to a graph, up to `limit`.
size_t count_relations(const LogicalNode* node, size_t limit) {
  if (limit <= 1 || !is_reorderable(node)) return 1;
  const auto* join = node->as<Join>();
  if (join == nullptr) return count_relations(node->input(), limit);
  const size_t right =
      join->kind == JoinKind::Inner ? count_relations(node->right(), limit - 1) : 1;
  return right + count_relations(node->left(), limit - right);
}

class GraphExtractor {
 public:
  explicit GraphExtractor(PlanBuilder& builder) : builder_(builder) {}

  JoinGraph extract(const LogicalNode* root) {
    if (is_reorderable(root)) {
      collect(root, kMaxGraphRelations);
    } else {
      graph_.relations.push_back({root->left()});
      add_right_input(root, 0);
    }
    std::vector<ExprVector> local(graph_.relations.size());
    for (const Expr* condition : conditions_) place(condition, local);
    for (size_t i = 0; i < local.size(); ++i) {
      graph_.relations[i].node = builder_.filter(graph_.relations[i].node, local[i]);
    }
    return std::move(graph_);
  }

 private:
  // Adds at most `room` relations.
  void collect(const LogicalNode* node, size_t room) {
    if (room == 1 || !is_reorderable(node)) {
      graph_.relations.push_back({node});
    } else if (const auto* filter = node->as<Filter>()) {
      collect(node->input(), room);
      add_conditions(filter->conjuncts);
    } else {
      const size_t first = graph_.relations.size();
      const bool is_inner = node->as<Join>()->kind == JoinKind::Inner;
      const size_t right = is_inner ? count_relations(node->right(), room - 1) : 1;
      collect(node->left(), room - right);
      if (right > 1) {
        collect(node->right(), right);
        add_conditions(node->as<Join>()->conditions);
      } else {
        add_right_input(node, first);
      }
    }
  }

  // `anchor` is the first relation of the left input. A join that is not Inner needs some relation
  // on its left, so it takes the anchor if its conditions read none.
  void add_right_input(const LogicalNode* node, size_t anchor) {
    const Join& join = *node->as<Join>();
    if (join.kind == JoinKind::Inner) {
      graph_.relations.push_back({node->right()});
      add_conditions(join.conditions);
      return;
    }
    ColumnSet read = columns_of(join.conditions);
    if (join.test != nullptr) read |= join.test->columns;
    RelationSet needs = with_their_needs(relations_with(graph_, read));
    if (needs != 0 && waits_for_left_input(join)) {
      needs |= relation_bit(graph_.relations.size()) - relation_bit(anchor);
    }
    graph_.relations.push_back({node->right(), &join, needs != 0 ? needs : relation_bit(anchor)});
  }

  void add_conditions(ExprList conditions) {
    conditions_.insert(conditions_.end(), conditions.begin(), conditions.end());
  }

  RelationSet with_their_needs(RelationSet relations) const {
    RelationSet all = relations;
    for (; relations != 0; relations &= relations - 1) {
      all |= graph_.relations[first_relation(relations)].needs;
    }
    return all;
  }

  bool is_one_plain_relation(RelationSet relations) const {
    return std::has_single_bit(relations) &&
           graph_.relations[first_relation(relations)].join == nullptr;
  }

  void place(const Expr* condition, std::vector<ExprVector>& local) {
    RelationSet relations = relations_with(graph_, condition->columns);
    if (condition->is_volatile()) {
      // A join with a volatile condition is a graph of just two relations. The condition must be
      // evaluated for each pair of rows, whichever columns it reads.
      relations = relation_bit(0) | relation_bit(1);
    } else if (relations == 0 || is_one_plain_relation(relations)) {
      local[relations == 0 ? 0 : first_relation(relations)].push_back(condition);
      return;
    } else if (condition->is(Comparison::Equal) &&
               add_equality(condition->args[0], condition->args[1])) {
      return;
    }
    graph_.predicates.push_back({condition, with_their_needs(relations)});
  }

  bool add_equality(const Expr* a, const Expr* b) {
    const RelationSet of_a = relations_with(graph_, a->columns);
    const RelationSet of_b = relations_with(graph_, b->columns);
    if (!is_one_plain_relation(of_a) || !is_one_plain_relation(of_b)) return false;
    // Values of an engine's type whose equality is unknown form no class, since that equality need
    // not be transitive.
    if (!can_group(a->engine_type) || !can_group(b->engine_type)) return false;

    std::vector<EquivalenceClass>& classes = graph_.classes;
    const auto class_of = [&](const Expr* expr) {
      if (!in_classes_.contains(expr)) return classes.end();
      return std::ranges::find_if(classes, [&](const EquivalenceClass& candidate) {
        return std::ranges::contains(candidate.members, expr, &ClassMember::expr);
      });
    };
    const auto with_a = class_of(a);
    const auto with_b = class_of(b);
    const bool has_a = with_a != classes.end();
    const bool has_b = with_b != classes.end();
    if (has_a && with_a == with_b) return true;
    if (((has_a ? with_a->relations : of_a) & (has_b ? with_b->relations : of_b)) != 0)
      return false;

    in_classes_.insert({a, b});
    const ClassMember member_a{first_relation(of_a), a};
    const ClassMember member_b{first_relation(of_b), b};
    if (has_a && has_b) {
      for (const ClassMember& member : with_b->members) add_member(*with_a, member);
      classes.erase(with_b);
    } else if (has_a) {
      add_member(*with_a, member_b);
    } else if (has_b) {
      add_member(*with_b, member_a);
    } else {
      classes.push_back({{member_a, member_b}, of_a | of_b});
    }
    return true;
  }

  static void add_member(EquivalenceClass& target, const ClassMember& member) {
    target.members.push_back(member);
    target.relations |= relation_bit(member.relation);
  }

  PlanBuilder& builder_;
  JoinGraph graph_;
  std::vector<const Expr*> conditions_;
  absl::flat_hash_set<const Expr*> in_classes_;
};

}  // namespace

bool starts_join_graph(const LogicalNode* node) {
  return node->as<Join>() != nullptr || is_reorderable(node);
}

JoinGraph extract_join_graph(PlanBuilder& builder, const LogicalNode* root) {
  return GraphExtractor(builder).extract(root);
}

RelationSet relations_with(const JoinGraph& graph, const ColumnSet& columns) {
  RelationSet relations = 0;
  for (size_t i = 0; i < graph.relations.size(); ++i) {
    const GraphRelation& relation = graph.relations[i];
    if (relation.node->columns.intersects(columns) ||
        (relation.join != nullptr && columns.contains(relation.join->mark))) {
      relations |= relation_bit(i);
    }
  }
  return relations;
}

}  // namespace sextant
