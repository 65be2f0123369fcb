#include "optimizer/search/joins/join_problem.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "optimizer/ir/expr_tools.h"
#include "optimizer/search/joins/graph_extraction.h"

namespace sextant {

JoinProblem::JoinProblem(Searcher& searcher, const LogicalNode* root, const Demand& demand)
    : searcher_(searcher),
      demand_(demand),
      place_(searcher.place_of(root)),
      graph_(extract_join_graph(searcher.builder, root)),
      own_conditions_(graph_.relations.size()) {
  number_classes();
  for (const auto& [expr, relations] : graph_.predicates)
    predicates_.push_back(make_condition(expr, relations, 0));
  for (size_t i = 0; i < graph_.relations.size(); ++i) {
    const GraphRelation& relation = graph_.relations[i];
    // Subqueries are unnested by now, so outer columns can only be those of a recursion's work
    // table.
    if (!relation.node->outer_columns.empty()) work_table_readers_ |= relation_bit(i);
    if (relation.join == nullptr) continue;
    for (const Expr* expr : relation.join->conditions) {
      own_conditions_[i].push_back(
          make_condition(expr, relation.needs | relation_bit(i), relation_bit(i)));
    }
  }
  plan_inputs();
  measure_terms();
  sizes_.emplace(searcher.estimator, graph_, estimates_);
}

void JoinProblem::number_classes() {
  for (const EquivalenceClass& equal : graph_.classes) {
    ColumnSet columns;
    for (const ClassMember& member : equal.members) {
      const Expr* hashed = hashed_as(member.expr);
      term_ids_.emplace_back(hashed, terms_.size());
      if (hashed->is_column()) columns.insert(hashed->column);
    }
    terms_[add_term(std::move(columns))].joined_by = equal.relations;
  }
}

// An equality between disjoint sets of relations can become a join key. For a condition of a join
// that is not Inner, `right_side` is its right relation, which must be alone on one side of the
// equality. Otherwise it is 0.
JoinProblem::Condition JoinProblem::make_condition(const Expr* expr, RelationSet relations,
                                                   RelationSet right_side) {
  Condition condition{expr, relations, CostModel::work(expr)};
  const bool nulls_match = expr->is(Comparison::NotDistinct);
  if ((!nulls_match && !expr->is(Comparison::Equal)) || expr->is_volatile()) return condition;
  const RelationSet first = relations_with(graph_, expr->args[0]->columns);
  const RelationSet second = relations_with(graph_, expr->args[1]->columns);
  if (first == 0 || second == 0 || (first & second) != 0) return condition;
  if (right_side != 0 && first != right_side && second != right_side) return condition;

  condition.left_relations = first;
  condition.right_relations = second;
  condition.key = {{expr->args[0], expr->args[1], nulls_match},
                   term_of(expr->args[0]),
                   term_of(expr->args[1]),
                   expr};
  terms_[condition.key.left].joined_by |= relations;
  terms_[condition.key.right].joined_by |= relations;
  return condition;
}

// The expression without a cast that leaves its hash unchanged. If the profile has
// integers_hash_alike, that is so for widening an integer, or a decimal at the same scale.
const Expr* JoinProblem::hashed_as(const Expr* expr) const {
  const Expr* bare = without_lossless_cast(expr);
  const DataType from = bare->type;
  const DataType to = expr->type;
  const bool hashes_alike =
      (from.is_integer() && to.is_integer()) ||
      (from.id == TypeId::Decimal && to.id == from.id && to.scale == from.scale);
  return hashes_alike && searcher_.context.profile.integers_hash_alike ? bare : expr;
}

TermId JoinProblem::term_of(const Expr* expr) {
  expr = hashed_as(expr);
  const auto found = std::ranges::find(term_ids_, expr, &std::pair<const Expr*, TermId>::first);
  if (found != term_ids_.end()) return found->second;
  term_ids_.emplace_back(expr, terms_.size());
  return add_term(expr->is_column() ? expr->columns : ColumnSet{});
}

TermId JoinProblem::term_of(ColumnId column) {
  return term_of(searcher_.builder.exprs().column(column));
}

TermId JoinProblem::add_term(ColumnSet columns) {
  const bool hash_wanted = columns.intersects(demand_.hashed_on);
  const bool order_wanted = columns.intersects(demand_.ordered_by);
  terms_.push_back(
      {.columns = std::move(columns), .hash_wanted = hash_wanted, .order_wanted = order_wanted});
  return static_cast<TermId>(terms_.size() - 1);
}

TermLocus JoinProblem::term_locus(const Locus& locus) {
  if (locus.keys.size() > kMaxHashTerms) return {LocusKind::Strewn};
  TermLocus result{locus.kind};
  for (const ColumnSet& equal : locus.keys) {
    // The rows count as hashed on any of these equal columns, but a TermLocus names only one. It
    // prefers a join key, and then a column on which the consumer wants them hashed.
    TermId best = kNoTerm;
    for (const ColumnId column : equal) {
      const TermId id = term_of(column);
      if (best == kNoTerm ||
          (terms_[best].joined_by == 0 && (terms_[id].joined_by != 0 || terms_[id].hash_wanted)))
        best = id;
    }
    result.terms[result.count++] = best;
  }
  return result;
}

// Plans each relation. Also records which relations' conditions read each column, so that width()
// can leave a column out once all of those have been joined.
void JoinProblem::plan_inputs() {
  absl::InlinedVector<std::pair<ColumnId, RelationSet>, 32> reads;
  const auto note_reads = [&](const Expr* expr, RelationSet readers) {
    for (const ColumnId column : expr->columns) reads.emplace_back(column, readers);
  };
  for (const EquivalenceClass& equal : graph_.classes) {
    for (const ClassMember& member : equal.members) note_reads(member.expr, equal.relations);
  }
  for (const Condition& predicate : predicates_) note_reads(predicate.expr, predicate.relations);
  for (size_t i = 0; i < graph_.relations.size(); ++i) {
    const GraphRelation& relation = graph_.relations[i];
    for (const Condition& condition : own_conditions_[i])
      note_reads(condition.expr, condition.relations);
    if (relation.join != nullptr && relation.join->test != nullptr) {
      note_reads(relation.join->test, relation.needs | relation_bit(i));
    }
  }
  ColumnSet needed = demand_.columns;
  std::ranges::sort(reads);
  for (const auto& [column, readers] : reads) needed.insert(column);
  ColumnSet keys;
  for (const Term& term : terms_) keys |= term.columns;

  Demand below{.hashed_on = keys | demand_.hashed_on, .ordered_by = keys | demand_.ordered_by};
  inputs_.reserve(graph_.relations.size());
  for (size_t i = 0; i < graph_.relations.size(); ++i) {
    below.columns = needed & graph_.relations[i].node->columns;
    estimates_.push_back(
        &inputs_.emplace_back(searcher_.plan(graph_.relations[i].node, below)).estimate);

    CarriedColumn wanted{relation_bit(i), ~RelationSet{0},
                         estimates_[i]->width(below.columns & demand_.columns)};
    if (wanted.width > 0) carried_.push_back(wanted);
    for (const ColumnId column : below.columns - demand_.columns) {
      CarriedColumn& carried =
          carried_.emplace_back(relation_bit(i), 0, estimates_[i]->column(column).width);
      for (const auto& read :
           std::ranges::equal_range(reads, column, {}, &std::pair<ColumnId, RelationSet>::first))
        carried.readers |= read.second;
    }
  }
}

void JoinProblem::measure_terms() {
  if (searcher_.nodes.segments() == 1) return;
  for (Term& term : terms_) {
    for (const ColumnId column : term.columns) {
      const RelationSet relation = relations_with(graph_, {column});
      const ColumnEstimate* known = estimates_[first_relation(relation)]->find(column);
      if (known != nullptr)
        term.parallelism_limits.emplace_back(relation, Estimator::max_parallelism(*known));
    }
  }
}

double JoinProblem::max_parallelism(TermId term, RelationSet set) const {
  double parallelism = kMostRows;
  for (const auto& [relation, its_parallelism] : terms_[term].parallelism_limits) {
    if ((relation & set) != 0) parallelism = std::min(parallelism, its_parallelism);
  }
  return parallelism;
}

JoinShape JoinProblem::shape(RelationSet left, RelationSet right) const {
  JoinShape shape;
  if (awaits_its_join(right)) {
    const GraphRelation& relation = graph_.relations[first_relation(right)];
    shape.join = relation.join;
    for (const Condition& condition : own_conditions_[first_relation(right)])
      add_condition(shape, condition, left, right);
    if (relation.join->test != nullptr) {
      shape.residual_work += CostModel::work(relation.join->test);
      if (relation.join->conditions.empty() && relation.join->test->is(Comparison::Equal)) {
        shape.null_aware_key = as_join_key(relation.join->test, relation.node->columns);
      }
    }
  }
  for (TermId id = 0; id < graph_.classes.size(); ++id) {
    const EquivalenceClass& equal = graph_.classes[id];
    if ((equal.relations & left) == 0 || (equal.relations & right) == 0) continue;
    const auto member_in = [&](RelationSet set) {
      return std::ranges::find_if(equal.members,
                                  [&](const ClassMember& member) {
                                    return (relation_bit(member.relation) & set) != 0;
                                  })
          ->expr;
    };
    shape.keys.push_back({{member_in(left), member_in(right)}, id, id});
  }
  for (const Condition& predicate : predicates_) {
    const RelationSet relations = predicate.relations;
    if (!is_subset(relations, left | right) || is_subset(relations, left) ||
        is_subset(relations, right))
      continue;
    if (shape.join != nullptr) {
      shape.filters.push_back(predicate.expr);
    } else {
      add_condition(shape, predicate, left, right);
    }
  }
  return shape;
}

void JoinProblem::add_condition(JoinShape& shape, const Condition& condition, RelationSet left,
                                RelationSet right) {
  const auto splits = [&](RelationSet first, RelationSet second) {
    return condition.left_relations != 0 && is_subset(condition.left_relations, first) &&
           is_subset(condition.right_relations, second);
  };
  if (splits(left, right)) {
    shape.keys.push_back(condition.key);
  } else if (splits(right, left)) {
    shape.keys.push_back(condition.key.flipped());
  } else {
    shape.residual.push_back(condition.expr);
    shape.residual_work += condition.work;
  }
}

double JoinProblem::distinct(const Expr* key) const {
  for (size_t i = 0; key->is_column() && i < estimates_.size(); ++i) {
    if (graph_.relations[i].node->columns.contains(key->column))
      return estimates_[i]->column(key->column).distinct;
  }
  return kMostRows;
}

double JoinProblem::width(RelationSet set) const {
  double sum = 0;
  for (const CarriedColumn& column : carried_) {
    if ((column.source & set) != 0 && (column.readers & ~set) != 0) sum += column.width;
  }
  return sum;
}

ColumnSet JoinProblem::columns(RelationSet set) const {
  ColumnSet result;
  for (RelationSet rest = set; rest != 0; rest &= rest - 1) {
    const GraphRelation& relation = graph_.relations[first_relation(rest)];
    if (relation.join == nullptr || emits_right(relation.join->kind) || std::has_single_bit(set)) {
      result |= relation.node->columns;
    } else if (relation.join->kind == JoinKind::Mark) {
      result.insert(relation.join->mark);
    }
  }
  return result;
}

}  // namespace sextant
