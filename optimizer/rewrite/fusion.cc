#include "optimizer/rewrite/fusion.h"

namespace sextant {
namespace {

// Past this size a subtree is not compared, so that failed comparisons stay cheap.
constexpr uint32_t kMaxFusedNodes = 200;

bool starts_block(const LogicalNode* node) {
  const auto* join = node->as<Join>();
  return node->as<Filter>() != nullptr || (join != nullptr && join->kind != JoinKind::Full);
}

}  // namespace

uint64_t fusion_hash(const LogicalNode* node) {
  constexpr uint64_t kScatter = 0x9e3779b97f4a7c15;
  uint64_t hash = 0;
  for (const LogicalNode* input : node->inputs) hash += fusion_hash(input);
  const auto scattered = [](uint64_t number) {
    return std::rotl(number * kScatter, 29) * kScatter;
  };
  if (const auto* scan = node->as<Scan>()) return scattered(2 * scan->source.table->id);
  if (const auto* scan = node->as<CteScan>()) return scattered((2 * scan->cte) + 1);
  return node->as<Aggregate>() != nullptr ? scattered(hash + 1) : hash;
}

const LogicalNode* Fusion::fuse(const LogicalNode* kept, const LogicalNode* other) {
  if (kept->has_volatile || other->has_volatile ||
      std::max(kept->size, other->size) > kMaxFusedNodes) {
    return nullptr;
  }
  if (kept->as<Project>() != nullptr || other->as<Project>() != nullptr) {
    return fuse_projections(kept, other);
  }
  if (starts_block(kept) && starts_block(other)) return fuse_blocks(kept, other);
  if (kept->op.index() != other->op.index()) return nullptr;
  if (const auto* scan = kept->as<Scan>()) return fuse_scans(*scan, *other->as<Scan>());
  if (const auto* scan = kept->as<CteScan>()) return fuse_cte_scans(*scan, *other->as<CteScan>());
  if (kept->as<Aggregate>() != nullptr) return fuse_aggregates(kept, other);
  return kept->as<UnionAll>() != nullptr ? fuse_unions(kept, other) : nullptr;
}

std::optional<ColumnSet> Fusion::fuse_relations(JoinBlock& kept, const JoinBlock& other) {
  ColumnSet columns;
  std::vector<bool> taken(kept.relations.size());
  for (const JoinBlock::Relation& wanted : other.relations) {
    const uint64_t hash = fusion_hash(wanted.node);
    const LogicalNode* fused = nullptr;
    for (size_t i = 0; i < taken.size() && fused == nullptr; ++i) {
      const LogicalNode*& candidate = kept.relations[i].node;
      if (taken[i] || fusion_hash(candidate) != hash) continue;
      fused = fuse(candidate, wanted.node);
      taken[i] = fused != nullptr;
      if (taken[i]) candidate = fused;
    }
    if (fused == nullptr) return {};
    columns |= fused->columns;
  }
  return columns;
}

const LogicalNode* Fusion::fuse_blocks(const LogicalNode* kept, const LogicalNode* other) {
  std::optional<JoinBlock> ours = JoinBlock::of(kept);
  std::optional<JoinBlock> theirs = JoinBlock::of(other);
  if (!ours || !theirs || ours->relations.size() != theirs->relations.size() ||
      ours->attached.size() != theirs->attached.size() || !fuse_relations(*ours, *theirs)) {
    return nullptr;
  }
  for (size_t i = 0; i < ours->attached.size(); ++i) {
    if (!fuse_attached(ours->attached[i], theirs->attached[i])) return nullptr;
  }
  theirs->conjuncts = renamed(theirs->conjuncts);
  const auto implies_all = [&](const JoinBlock& block, ExprList predicates) {
    return std::ranges::all_of(
        predicates, [&](const Expr* each) { return block.implies(builder_.exprs(), each); });
  };
  const bool same = implies_all(*ours, theirs->conjuncts) && implies_all(*theirs, ours->conjuncts);
  return same ? ours->build(builder_) : nullptr;
}

bool Fusion::fuse_attached(JoinBlock::Attached& kept, const JoinBlock::Attached& other) {
  if (kept.join.kind != other.join.kind) return false;
  kept.right = fuse(kept.right, other.right);
  if (kept.right == nullptr) return false;
  if (other.join.kind == JoinKind::Mark) renamed_.add(other.join.mark, kept.join.mark);
  return kept.join.test == (other.join.test != nullptr ? renamed_(other.join.test) : nullptr) &&
         std::ranges::is_permutation(kept.join.conditions, renamed(other.join.conditions));
}

const LogicalNode* Fusion::fuse_projections(const LogicalNode* kept, const LogicalNode* other) {
  const auto* ours = kept->as<Project>();
  const auto* theirs = other->as<Project>();
  const LogicalNode* input =
      fuse(ours != nullptr ? kept->input() : kept, theirs != nullptr ? other->input() : other);
  if (input == nullptr) return nullptr;
  std::vector<Assignment> computed;
  if (ours != nullptr) computed.assign(ours->computed.begin(), ours->computed.end());
  if (theirs == nullptr) return builder_.extend(input, computed);
  for (const Assignment& assignment : theirs->computed) {
    const Expr* expr = renamed_(assignment.expr);
    auto same = std::ranges::find(computed, expr, &Assignment::expr);
    if (same == computed.end())
      same = computed.insert(same, {builder_.twin(assignment.column), expr});
    renamed_.add(assignment.column, same->column);
  }
  return builder_.extend(input, computed);
}

const LogicalNode* Fusion::fuse_scans(const Scan& kept, const Scan& other) {
  if (kept.source.table != other.source.table || kept.source.only != other.source.only)
    return nullptr;
  ColumnSet columns = kept.columns;
  for (const ColumnId column : other.columns) {
    const ColumnId ours = kept.source.column(other.source.ordinal(column));
    renamed_.add(column, ours);
    columns.insert(ours);
  }
  return builder_.make(Scan{kept.source, std::move(columns)});
}

const LogicalNode* Fusion::fuse_cte_scans(const CteScan& kept, const CteScan& other) {
  if (kept.cte != other.cte) return nullptr;
  std::vector<ColumnId> columns(kept.columns.begin(), kept.columns.end());
  std::vector<ColumnId> sources(kept.sources.begin(), kept.sources.end());
  for (size_t i = 0; i < other.columns.size(); ++i) {
    const size_t place = std::ranges::find(sources, other.sources[i]) - sources.begin();
    if (place == sources.size()) {
      sources.push_back(other.sources[i]);
      columns.push_back(builder_.twin(other.columns[i]));
    }
    renamed_.add(other.columns[i], columns[place]);
  }
  Arena& arena = builder_.arena();
  return builder_.make(CteScan{kept.cte, arena.copy(columns), arena.copy(sources)});
}

const LogicalNode* Fusion::fuse_aggregates(const LogicalNode* kept, const LogicalNode* other) {
  const auto& ours = *kept->as<Aggregate>();
  const auto& theirs = *other->as<Aggregate>();
  if (!ours.grouping_sets.empty() || !theirs.grouping_sets.empty()) return nullptr;
  const LogicalNode* input = fuse(kept->input(), other->input());
  if (input == nullptr || renamed_(theirs.keys) != ours.keys) return nullptr;
  std::vector<AggregateCall> calls(ours.calls.begin(), ours.calls.end());
  for (AggregateCall call : theirs.calls) {
    if (!call.order.empty()) return nullptr;
    call.args = builder_.arena().copy(renamed(call.args));
    if (call.filter != nullptr) call.filter = renamed_(call.filter);
    renamed_.add(call.column, add_call_once(builder_, calls, call));
  }
  return builder_.aggregate(input, ours.keys, calls);
}

const LogicalNode* Fusion::fuse_unions(const LogicalNode* kept, const LogicalNode* other) {
  if (kept->inputs.size() != other->inputs.size()) return nullptr;
  const auto& ours = *kept->as<UnionAll>();
  const auto& theirs = *other->as<UnionAll>();
  NodeVector inputs;
  std::vector<std::vector<ColumnId>> sources;
  for (size_t input = 0; input < kept->inputs.size(); ++input) {
    inputs.push_back(fuse(kept->inputs[input], other->inputs[input]));
    if (inputs.back() == nullptr) return nullptr;
    sources.emplace_back(ours.sources[input].begin(), ours.sources[input].end());
  }
  std::vector<ColumnId> columns(ours.columns.begin(), ours.columns.end());
  for (size_t i = 0; i < theirs.columns.size(); ++i) {
    const auto holds_the_same = [&](size_t place) {
      return std::ranges::all_of(std::views::iota(size_t{0}, inputs.size()), [&](size_t input) {
        return sources[input][place] == renamed_(theirs.sources[input][i]);
      });
    };
    size_t place = 0;
    while (place < columns.size() && !holds_the_same(place)) ++place;
    if (place == columns.size()) {
      columns.push_back(builder_.twin(theirs.columns[i]));
      for (size_t input = 0; input < inputs.size(); ++input) {
        sources[input].push_back(renamed_(theirs.sources[input][i]));
      }
    }
    renamed_.add(theirs.columns[i], columns[place]);
  }
  Arena& arena = builder_.arena();
  std::vector<ColumnList> lists;
  for (const std::vector<ColumnId>& list : sources) lists.push_back(arena.copy(list));
  return builder_.make(UnionAll{arena.copy(columns), arena.copy(lists)}, inputs);
}

ExprVector Fusion::renamed(ExprList exprs) const {
  ExprVector result;
  for (const Expr* expr : exprs) result.push_back(renamed_(expr));
  return result;
}

ColumnId add_call_once(PlanBuilder& builder, std::vector<AggregateCall>& calls,
                       AggregateCall call) {
  for (const AggregateCall& known : calls) {
    if (known.function == call.function && known.distinct == call.distinct &&
        known.filter == call.filter && std::ranges::equal(known.args, call.args) &&
        std::ranges::equal(known.order, call.order)) {
      return known.column;
    }
  }
  call.column = builder.twin(call.column);
  return calls.emplace_back(call).column;
}

}  // namespace sextant
