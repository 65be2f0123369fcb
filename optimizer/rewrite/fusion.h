#pragma once

#include "optimizer/rewrite/join_block.h"

namespace sextant {

// A hash that is equal for any two subtrees that Fusion could fuse. It depends only on the tables
// and CTEs that they read, and on where they aggregate.
uint64_t fusion_hash(const LogicalNode* node);

// Proves that two subtrees give the same rows, and makes one subtree that has the columns of both.
// Fusing SELECT k, sum(x) FROM t GROUP BY k with SELECT k, max(y) FROM t GROUP BY k gives SELECT k,
// sum(x), max(y) FROM t GROUP BY k.
class Fusion {
 public:
  explicit Fusion(PlanBuilder& builder) : builder_(builder), renamed_(builder.exprs()) {}

  // Returns `kept`, extended by the columns that it needs to replace `other` too. Returns nullptr
  // if their rows may differ.
  const LogicalNode* fuse(const LogicalNode* kept, const LogicalNode* other);

  // Fuses each relation of `other` with a different relation of `kept`, ignoring the blocks'
  // conjuncts. Returns the columns of the fused relations. If a relation has no match, it returns
  // nothing and leaves `kept` partly changed, so the caller must discard it.
  std::optional<ColumnSet> fuse_relations(JoinBlock& kept, const JoinBlock& other);

  // Maps the columns of each fused `other` to the columns that replace them.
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

// Adds the call to the list under a fresh column, unless the list has an identical call. Returns
// the column that holds the result.
ColumnId add_call_once(PlanBuilder& builder, std::vector<AggregateCall>& calls, AggregateCall call);

}  // namespace sextant
