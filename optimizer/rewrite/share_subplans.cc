// Turns subplans that give the same rows, as two mentions of a view do, into one shared CTE. The
// largest subplans are tried first, and the parts of a shared one are not tried again.
//
//   Before: FROM (SELECT k, sum(x) FROM t GROUP BY k) a, (SELECT k, sum(x) FROM t GROUP BY k) b
//   After:  WITH s AS (SELECT k, sum(x) FROM t GROUP BY k) ... FROM s a, s b

#include <absl/container/flat_hash_map.h>

#include "optimizer/ir/plan_copy.h"
#include "optimizer/rewrite/fusion.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

constexpr uint32_t kMaxSharingNodes = 1'000;
constexpr size_t kMaxComparisons = 200;

class SubplanSharer {
 public:
  SubplanSharer(PlanBuilder& builder, LogicalQuery& query) : builder_(builder), query_(query) {}

  const LogicalNode* share_within(const LogicalNode* root) {
    collect(root, false);
    std::ranges::stable_sort(candidates_, std::greater{},
                             [](const Candidate& each) { return each.node->size; });
    for (size_t first = 0; first < candidates_.size(); ++first) share(first);
    return readers_.empty() ? root : with_readers(root);
  }

 private:
  struct Candidate {
    const LogicalNode* node;
    uint64_t hash;
  };

  // Collects the candidates for sharing: groupings, and whole trees of joins.
  void collect(const LogicalNode* node, bool within_joins) {
    const LogicalNode* below = node->as<Filter>() != nullptr ? node->input() : node;
    const auto* join = below->as<Join>();
    if (node->outer_columns.empty() &&
        (join != nullptr ? !within_joins : node->as<Aggregate>() != nullptr)) {
      candidates_.push_back({node, fusion_hash(node)});
    }
    if (join == nullptr) {
      for (const LogicalNode* input : node->inputs) collect(input, false);
    } else {
      collect(below->left(), true);
      collect(below->right(), join->kind == JoinKind::Inner);
    }
  }

  void share(size_t first) {
    const auto [original, hash] = candidates_[first];
    if (covered_.contains(original)) return;
    Fusion fusion(builder_);
    const LogicalNode* fused = original;
    NodeVector twins;
    for (const Candidate& other : std::span(candidates_).subspan(first + 1)) {
      if (other.hash != hash || covered_.contains(other.node) ||
          other.node->columns.intersects(original->columns) || ++comparisons_ > kMaxComparisons) {
        continue;
      }
      if (const LogicalNode* both = fusion.fuse(fused, other.node)) {
        fused = both;
        twins.push_back(other.node);
        cover(other.node);
      }
    }
    if (twins.empty()) return;
    cover(original);
    const CteScan whole = *share_subtree(builder_, query_, fused, "common")->as<CteScan>();
    const Substitution in_cte(builder_.exprs(), whole.columns, whole.sources);
    add_reader(original, whole.cte, [&](ColumnId column) { return in_cte(column); });
    for (const LogicalNode* twin : twins) {
      add_reader(twin, whole.cte,
                 [&](ColumnId column) { return in_cte(fusion.renamed()(column)); });
    }
  }

  void cover(const LogicalNode* root) {
    for_each_node(root, [&](const LogicalNode* node) { covered_.insert(node); });
  }

  void add_reader(const LogicalNode* node, uint32_t cte, const auto& source_of) {
    const std::vector<ColumnId> columns(node->columns.begin(), node->columns.end());
    Arena& arena = builder_.arena();
    readers_[node] = builder_.make(
        CteScan{cte, arena.copy(columns), arena.copy(columns | std::views::transform(source_of))});
  }

  const LogicalNode* with_readers(const LogicalNode* node) {
    if (const auto found = readers_.find(node); found != readers_.end()) return found->second;
    return map_inputs(builder_, node,
                      [this](const LogicalNode* input) { return with_readers(input); });
  }

  PlanBuilder& builder_;
  LogicalQuery& query_;
  std::vector<Candidate> candidates_;
  absl::flat_hash_set<const LogicalNode*> covered_;
  absl::flat_hash_map<const LogicalNode*, const LogicalNode*> readers_;
  size_t comparisons_ = 0;
};

}  // namespace

void share_subplans(PlanContext& context, LogicalQuery& query) {
  // If inline_shared_ctes has made copies, sharing them again would only repeat the form without
  // it.
  if (!context.profile.spool || std::ranges::contains(context.fired_rules, kInlineSharedCtes))
    return;
  map_roots(query, [&](const LogicalNode* root) {
    if (root->size > kMaxSharingNodes) return root;
    return SubplanSharer(context.builder, query).share_within(root);
  });
}

}  // namespace sextant
