#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "optimizer/ir/logical.h"

namespace sextant {

// A set of the relations of one join graph, by index.
using RelationSet = uint64_t;
inline constexpr size_t kMaxGraphRelations = 64;

constexpr RelationSet relation_bit(size_t index) { return RelationSet{1} << index; }
constexpr size_t first_relation(RelationSet set) { return std::countr_zero(set); }
constexpr bool is_subset(RelationSet part, RelationSet whole) { return (part & ~whole) == 0; }

struct GraphRelation {
  const LogicalNode* node = nullptr;
  // Set if the relation is the right input of a join that is not Inner. It then joins only as that
  // join's right input, by itself, to a set that has all of `needs`, which is never empty.
  const Join* join = nullptr;
  RelationSet needs = 0;
};

struct ClassMember {
  size_t relation = 0;
  const Expr* expr = nullptr;
};

// Expressions of one type that inner joins make equal and not NULL, at most one from a relation.
// The equality of two members is applied as soon as both are in a set.
struct EquivalenceClass {
  std::vector<ClassMember> members;
  RelationSet relations = 0;
};

// Any other condition of an inner join or of a filter between joins. It is applied by the first
// join whose output has all of `relations`, a set of two or more. The mark of a Mark join counts as
// a column of that join's right relation.
struct GraphPredicate {
  const Expr* expr = nullptr;
  RelationSet relations = 0;
};

// A tree of joins and the filters between them, freed of its order. A Full join is a graph of its
// two inputs alone.
struct JoinGraph {
  std::vector<GraphRelation> relations;  // each after those that it needs
  std::vector<EquivalenceClass> classes;
  std::vector<GraphPredicate> predicates;
};

}  // namespace sextant
