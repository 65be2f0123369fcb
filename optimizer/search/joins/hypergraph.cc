#include "optimizer/search/joins/hypergraph.h"

#include <algorithm>

#include "optimizer/search/joins/graph_extraction.h"

namespace sextant {

Hypergraph Hypergraph::of(const JoinGraph& graph, SetRows rows) {
  Hypergraph result(graph.relations.size());
  for (size_t i = 0; i < graph.relations.size(); ++i) {
    if (graph.relations[i].join != nullptr) result.add_dependent(i, graph.relations[i].needs);
  }
  for (const EquivalenceClass& equal : graph.classes) {
    for (const ClassMember& member : equal.members) {
      result.neighbours_[member.relation] |= equal.relations & ~relation_bit(member.relation);
    }
  }
  for (const GraphPredicate& predicate : graph.predicates) {
    const Expr* expr = predicate.expr;
    const RelationSet read = relations_with(graph, expr->columns);
    RelationSet one_side =
        expr->kind == ExprKind::Compare ? relations_with(graph, expr->args[0]->columns) : 0;
    if (one_side == 0 || one_side == read) one_side = read & -read;
    if (one_side != read) result.add_edge(one_side, read & ~one_side);
  }
  result.add_cross_products(rows);
  return result;
}

void Hypergraph::add_edge(RelationSet a, RelationSet b) {
  if (std::has_single_bit(a) && std::has_single_bit(b)) {
    neighbours_[first_relation(a)] |= b;
    neighbours_[first_relation(b)] |= a;
  } else {
    hyperedges_.push_back({a, b});
    hyperedges_.push_back({b, a});
  }
}

void Hypergraph::add_dependent(size_t relation, RelationSet needs) {
  needs_[relation] = needs;
  add_edge(needs, relation_bit(relation));
}

bool Hypergraph::can_join(RelationSet a, RelationSet b) const {
  if (awaits_its_join(a)) std::swap(a, b);
  if (awaits_its_join(b)) return !awaits_its_join(a) && is_subset(needs_[first_relation(b)], a);
  return (simple_neighbours(b) & a) != 0 ||
         std::ranges::any_of(hyperedges_, [&](const Hyperedge& edge) {
           return is_subset(edge.from, a) && is_subset(edge.to, b);
         });
}

bool Hypergraph::is_connected(RelationSet set) const {
  if (!hyperedges_.empty()) return true;
  RelationSet reached = set & -set;
  for (RelationSet added = reached; added != 0; reached |= added) {
    added = simple_neighbours(added) & set & ~reached;
  }
  return reached == set;
}

RelationSet Hypergraph::neighbourhood(RelationSet set, RelationSet excluded) const {
  excluded |= set;
  const RelationSet simple = simple_neighbours(set) & ~excluded;
  RelationSet found = simple;
  for (const Hyperedge& edge : hyperedges_) {
    if (is_subset(edge.from, set) && (edge.to & (excluded | simple)) == 0)
      found |= edge.to & -edge.to;
  }
  return found;
}

RelationSet Hypergraph::simple_neighbours(RelationSet set) const {
  RelationSet found = 0;
  for (; set != 0; set &= set - 1) found |= neighbours_[first_relation(set)];
  return found;
}

// Makes the graph connected. It merges the parts that edges connect and, whenever no more can be
// merged, adds an edge for a cross product of the two parts with the fewest rows.
void Hypergraph::add_cross_products(SetRows rows) {
  std::vector<RelationSet> parts;
  for (size_t i = 0; i < size(); ++i) parts.push_back(relation_bit(i));
  while (parts.size() > 1) {
    const size_t before = parts.size();
    for (size_t i = 0; i < parts.size(); ++i) {
      for (size_t j = i + 1; j < parts.size();) {
        if (can_join(parts[i], parts[j])) {
          parts[i] |= parts[j];
          parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(j));
        } else {
          ++j;
        }
      }
    }
    if (parts.size() < before) continue;
    std::ranges::partial_sort(parts, parts.begin() + 2, {}, [&](RelationSet part) {
      return std::tuple(awaits_its_join(part), rows(part), part);
    });
    add_edge(parts[0], parts[1]);
  }
}

}  // namespace sextant
