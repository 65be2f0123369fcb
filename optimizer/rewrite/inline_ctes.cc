// Replaces a read of a CTE by its definition, so that the rules and the search see through it.
//
// Inlining a CTE with one reader is valid, unless the CTE is volatile and the reader is a subquery
// that runs for each row. With several readers it is valid if every run gives the same rows. The
// rule inline_ctes then copies the CTE only if it is no more than a filtered table, which is cheap
// to repeat.
//
//   Before: WITH c AS (SELECT * FROM t WHERE x > 0) SELECT * FROM c WHERE y = 1
//   After:  SELECT * FROM (SELECT * FROM t WHERE x > 0) WHERE y = 1
//
// Two more rules give each reader of any other CTE a copy. inline_shared_ctes competes by cost with
// sharing the CTE. copy_unshareable_ctes is for an engine that has no spools.
//
//   Before: WITH c AS (SELECT k, sum(x) FROM t GROUP BY k) SELECT * FROM c a, c b
//   After:  SELECT * FROM (SELECT k, sum(x) FROM t GROUP BY k) a,
//                         (SELECT k, sum(x) FROM t GROUP BY k) b

#include <vector>

#include "optimizer/ir/plan_copy.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

// A CTE that exceeds these limits stays shared, so that a long chain of CTEs is planned one part at
// a time.
constexpr uint32_t kMaxInlinedDepth = kMaxPlanDepth / 8;
constexpr uint32_t kMaxCopiedNodes = 6;
constexpr size_t kMaxCopiedValues = 64;
// The most nodes that inline_shared_ctes copies. The limit is low because the query is then planned
// twice, with the copies and without.
constexpr size_t kMaxCopiesTried = 256;
constexpr size_t kManyReaders = kMaxCopiesTried;
constexpr size_t kMaxCopiesWithoutSpools = 20'000;

bool is_cheap_to_repeat(const LogicalNode* node) {
  if (node->size > kMaxCopiedNodes) return false;
  while (node->as<Filter>() != nullptr || node->as<Project>() != nullptr) node = node->input();
  if (const auto* values = node->as<Values>()) return values->cells.size() <= kMaxCopiedValues;
  return node->inputs.empty();
}

// `copies` says whether a reader of a CTE that has several gets a copy of its own.
void inline_reads(PlanBuilder& builder, LogicalQuery& query,
                  absl::FunctionRef<bool(const LogicalNode* body, size_t readers)> copies) {
  if (query.ctes.empty()) return;
  std::vector<size_t> readers(query.ctes.size());
  for_each_node(query, [&](const LogicalNode* node) {
    if (const auto* scan = node->as<CteScan>()) ++readers[scan->cte];
  });
  // A read in a recursive step counts as many, since an inlined CTE would be computed in every
  // round.
  for_each_node(query, [&](const LogicalNode* node) {
    if (node->as<Recursion>() == nullptr) return;
    for_each_node(node->right(), [&](const LogicalNode* below) {
      if (const auto* scan = below->as<CteScan>()) readers[scan->cte] += kManyReaders;
    });
  });
  map_nodes(builder, query, [&](const LogicalNode* node) {
    const auto* scan = node->as<CteScan>();
    if (scan == nullptr) return node;
    const Cte& cte = query.ctes[scan->cte];
    const bool sole_reader = readers[scan->cte] == 1;
    if (cte.materialized || cte.root->has_volatile || cte.root->depth > kMaxInlinedDepth ||
        (!sole_reader && !copies(cte.root, readers[scan->cte]))) {
      return node;
    }
    Substitution renamed(builder.exprs());
    const LogicalNode* body = sole_reader ? cte.root : copy_subtree(builder, cte.root, renamed);
    std::vector<Assignment> outputs;
    for (size_t i = 0; i < scan->columns.size(); ++i) {
      outputs.push_back({scan->columns[i], builder.exprs().column(renamed(scan->sources[i]))});
    }
    return builder.project(body, {}, outputs);
  });
}

}  // namespace

void inline_ctes(PlanContext& context, LogicalQuery& query) {
  inline_reads(context.builder, query,
               [](const LogicalNode* body, size_t) { return is_cheap_to_repeat(body); });
}

void inline_shared_ctes(PlanContext& context, LogicalQuery& query) {
  size_t copied = 0;
  inline_reads(context.builder, query, [&](const LogicalNode* body, size_t readers) {
    if (copied + (body->size * readers) > kMaxCopiesTried ||
        !is_repeatable(context.builder.exprs(), body))
      return false;
    copied += body->size;
    return true;
  });
}

void copy_unshareable_ctes(PlanContext& context, LogicalQuery& query) {
  if (context.profile.spool) return;
  for (Cte& cte : query.ctes) cte.materialized = false;
  size_t copied = 0;
  inline_reads(context.builder, query, [&](const LogicalNode* body, size_t) {
    return (copied += body->size) <= kMaxCopiesWithoutSpools;
  });
}

}  // namespace sextant
