#pragma once

#include "optimizer/rewrite/join_block.h"

namespace sextant {

// The same for subtrees that may give the same rows: it counts what they read and how they group.
uint64_t fusion_hash(const LogicalNode* node);

// Finds out that two subtrees give the same rows, and makes one that has the columns of both.
class Fusion {
 public:
  explicit Fusion(PlanBuilder& builder) : builder_(builder), renamed_(builder.exprs()) {}

  // `kept` with whatever else it takes to stand for `other`; nullptr if their rows may differ.
  const LogicalNode* fuse(const LogicalNode* kept, const LogicalNode* other);

  // Fuses each relation of `other` with a different one of `kept`, whatever their conjuncts. Gives
  // the columns of those; nothing if one has no match, and `kept` is then of no further use.
  std::optional<ColumnSet> fuse_relations(JoinBlock& kept, const JoinBlock& other);

  // From the columns of each `other` to those that stand for them.
  const Substitution& renamed() const { return renamed_; }

 private:
  const LogicalNode* fuse_blocks(const LogicalNode* kept, const LogicalNode* other);
  const LogicalNode* fuse_projections(const LogicalNode* kept, const LogicalNode* other);
  const LogicalNode* fuse_scans(const Scan& kept, const Scan& other);
  const LogicalNode* fuse_cte_scans(const CteScan& kept, const CteScan& other);
  const LogicalNode* fuse_aggregates(const LogicalNode* kept, const LogicalNode* other);
  const LogicalNode* fuse_unions(const LogicalNode* kept, const LogicalNode* other);
  bool fuse_attached(JoinBlock::Attached& kept, const JoinBlock::Attached& other);
  ExprVector renamed(ExprList exprs) const;

  PlanBuilder& builder_;
  Substitution renamed_;
};

// Adds the call to the list, under a fresh column, unless one there computes the same. Gives the
// column that has its result.
ColumnId add_call_once(PlanBuilder& builder, std::vector<AggregateCall>& calls, AggregateCall call);

}  // namespace sextant
