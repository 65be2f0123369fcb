#pragma once

#include <absl/functional/function_ref.h>

#include <vector>

#include "optimizer/ir/join_graph.h"

namespace sextant {

using SetRows = absl::FunctionRef<double(RelationSet)>;

// Says which sets of relations may be joined to which. Relations are vertices and join conditions
// are edges: a.x = b.x links a and b. A condition on more relations is a hyperedge: a.x + b.y = c.z
// links {a, b} to {c}, so it can join c only to a set that has both a and b.
class Hypergraph {
 public:
  explicit Hypergraph(size_t relations) : neighbours_(relations), needs_(relations) {}

  // Makes the hypergraph with an edge for each condition, plus the fewest cross products that make
  // it connected.
  static Hypergraph of(const JoinGraph& graph, SetRows rows);

  void add_edge(RelationSet a, RelationSet b);
  // Makes the relation the right input of a join that is not Inner. It can then be joined only as a
  // single relation, and only to a set that has all of `needs`.
  void add_dependent(size_t relation, RelationSet needs);

  size_t size() const { return neighbours_.size(); }
  RelationSet all() const { return ~RelationSet{0} >> (kMaxGraphRelations - size()); }

  // Whether an edge connects the disjoint sets, and joining them keeps the query's meaning.
  bool can_join(RelationSet a, RelationSet b) const;
  // False only if no tree of joins can make the set. With hyperedges it is always true.
  bool is_connected(RelationSet set) const;

  // The relations outside `excluded` that an edge from the set leads to. The far side of a
  // hyperedge is represented by its lowest-numbered relation.
  RelationSet neighbourhood(RelationSet set, RelationSet excluded) const;

 private:
  struct Hyperedge {
    RelationSet from;
    RelationSet to;
  };

  bool awaits_its_join(RelationSet set) const {
    return std::has_single_bit(set) && needs_[first_relation(set)] != 0;
  }
  RelationSet simple_neighbours(RelationSet set) const;
  void add_cross_products(SetRows rows);

  std::vector<RelationSet> neighbours_;  // for each relation, those that a simple edge links it to
  std::vector<RelationSet> needs_;
  std::vector<Hyperedge> hyperedges_;  // each in both directions
};

}  // namespace sextant
