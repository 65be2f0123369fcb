#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "optimizer/ir/logical.h"

namespace sextant {

// A set of the relations of one join graph, with a bit for each index in JoinGraph::relations.
using RelationSet = uint64_t;
inline constexpr size_t kMaxGraphRelations = 64;

constexpr RelationSet relation_bit(size_t index) { return RelationSet{1} << index; }
constexpr size_t first_relation(RelationSet set) { return std::countr_zero(set); }
constexpr bool is_subset(RelationSet part, RelationSet whole) { return (part & ~whole) == 0; }

struct GraphRelation {
  const LogicalNode* node = nullptr;
  // `join` is set if the relation is the right input of a join that is not Inner. The relation must
  // then be the whole right input of that join, and the left input must hold all of `needs`, which
  // is never empty.
  const Join* join = nullptr;
  RelationSet needs = 0;
};

struct ClassMember {
  size_t relation = 0;
  const Expr* expr = nullptr;
};

// Expressions of one type that inner joins make equal and not NULL, at most one from each relation.
// a.x = b.x AND b.x = c.x gives one class of three. Two members are equated by the first join that
// brings their relations together.
struct EquivalenceClass {
  std::vector<ClassMember> members;
  RelationSet relations = 0;
};

// A condition of an inner join, or of a filter between joins, that no equivalence class covers. It
// is applied by the first join whose output has all of `relations`, a set of two or more. The mark
// of a Mark join counts as a column of that join's right relation.
struct GraphPredicate {
  const Expr* expr = nullptr;
  RelationSet relations = 0;
};

// A tree of joins and the filters between them, without its join order. A Full join is never
// reordered, so its graph has just its two inputs.
//
// In a JOIN b ON a.k = b.k AND a.x < b.x LEFT JOIN c ON c.j = b.j, the relations are a, b and c.
// There is one class, {a.k, b.k}, and one predicate, a.x < b.x. The relation c needs b.
struct JoinGraph {
  std::vector<GraphRelation> relations;  // each comes after the relations that it needs
  std::vector<EquivalenceClass> classes;
  std::vector<GraphPredicate> predicates;
};

}  // namespace sextant
