#include "optimizer/search/table_access.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "optimizer/ir/expr_tools.h"
#include "optimizer/search/index_match.h"
#include "optimizer/search/partition_pruning.h"

namespace sextant {
namespace {

struct OrderedFilters {
  ExprList conjuncts;
  double work = 0;  // the cost of all the filters for one row of the table
};

// Cheap filters that drop many rows go first. Those that can fail go last and keep their order, so
// that whatever guarded them still does.
OrderedFilters order_filters(Searcher& searcher, const Estimate& table, ExprList conjuncts) {
  if (conjuncts.size() <= 1) return {conjuncts, CostModel::work(conjuncts)};
  struct Ranked {
    const Expr* expr;
    double work;
    double selectivity;
    size_t position;

    std::tuple<bool, double, size_t> rank() const {
      const bool stays = expr->can_fail || expr->is_volatile();
      return {stays, stays ? 0 : (selectivity - 1) / (work + 1), position};
    }
  };
  absl::InlinedVector<Ranked, 8> ranked;
  for (const Expr* const& conjunct : conjuncts) {
    ranked.push_back({conjunct, CostModel::work(conjunct),
                      searcher.estimator.selectivity(table, {&conjunct, 1}), ranked.size()});
  }
  std::ranges::sort(ranked, {}, &Ranked::rank);
  OrderedFilters ordered{
      searcher.builder.arena().copy(ranked | std::views::transform(&Ranked::expr))};
  double passing = 1;
  for (const Ranked& filter : ranked) {
    ordered.work += passing * filter.work;
    passing *= filter.selectivity;
  }
  return ordered;
}

Order stored_order(Arena& arena, const TableRef& source) {
  return arena.copy(source.table->row_order | std::views::transform([&](const OrderedColumn& key) {
                      return SortKey{source.column(key.column), key.direction, key.nulls_first};
                    }));
}

}  // namespace

Locus table_locus(Searcher& searcher, const TableRef& source) {
  const Distribution& distribution = source.table->distribution;
  const PlanContext& context = searcher.context;
  if (context.segments() == 1) return {LocusKind::Entry};
  const bool same_segments =
      distribution.segments == 0 || distribution.segments == context.segments();
  switch (distribution.kind) {
    case DistributionKind::Coordinator: return {LocusKind::Entry};
    case DistributionKind::Random: return {LocusKind::Strewn};
    case DistributionKind::Replicated:
      return {same_segments ? LocusKind::SegmentGeneral : LocusKind::SingleQE};
    case DistributionKind::Hash: break;
  }
  if (!same_segments || (!distribution.hash_family.empty() &&
                         distribution.hash_family != context.profile.hash_family)) {
    return {LocusKind::Strewn};
  }
  absl::InlinedVector<ColumnSet, 4> keys;
  for (const Ordinal ordinal : distribution.columns) keys.push_back({source.column(ordinal)});
  return {LocusKind::Hashed, searcher.builder.arena().copy(keys)};
}

Alternatives plan_table_access(Searcher& searcher, const LogicalNode* node, const Demand& demand) {
  NodeFactory& nodes = searcher.nodes;
  Arena& arena = searcher.builder.arena();
  const auto* filter = node->as<Filter>();
  const TableRef& source = (filter != nullptr ? node->input() : node)->as<Scan>()->source;
  const ExprList conjuncts = filter != nullptr ? filter->conjuncts : ExprList{};
  const ColumnSet read = demand.columns | columns_of(conjuncts);

  Estimate table = searcher.estimator.scan({source, read});
  const OrderedFilters filters = order_filters(searcher, table, conjuncts);
  Locus locus = table_locus(searcher, source);
  if (any_volatile(conjuncts)) locus.kind = run_once(locus.kind);
  const Flow stored{table.rows, table.width(read), nodes.parallelism(locus.kind)};

  Alternatives result{conjuncts.empty() ? std::exchange(table, {})
                                        : searcher.estimator.filter(table, conjuncts)};
  if (!conjuncts.empty() && !searcher.filtered_mentions.contains(source.mention)) {
    searcher.filtered_mentions.insert(source.mention);
    searcher.log_selectivity +=
        std::log2(std::max(result.estimate.rows, 1.0) / std::max(stored.rows, 1.0));
  }
  const PlanContext& context = searcher.context;
  if (const auto hint = find_hint(context, HintKind::Rows, source)) {
    result.estimate.rows = context.hints[*hint].rows;
    result.estimate.fingerprint = 0;
    searcher.hints.placed |= hint_bit(*hint);
  }
  if (const auto hint = find_hint(context, HintKind::NoIndex, source)) {
    searcher.hints.placed |= hint_bit(*hint);
  }
  const Flow output{result.estimate.rows, result.estimate.width(demand.columns),
                    stored.parallelism};
  const auto offer = [&](PhysicalOp op, Order order, const Cost& cost) {
    nodes.offer(
        result,
        nodes.make(
            {std::move(op), {}, demand.columns, locus, order, output.rows, output.width, cost}),
        demand);
  };
  TableScan table_scan{source, filters.conjuncts};
  Flow scanned = stored;
  if (const auto& partitioning = source.table->partitioning) {
    table_scan.partitions = arena.copy(partitions_to_read(searcher.context, source, conjuncts));
    const auto all = static_cast<double>(std::max<size_t>(partitioning->partitions.size(), 1));
    scanned.rows = std::max(stored.rows * static_cast<double>(table_scan.partitions.size()) / all,
                            output.rows);
  }
  offer(table_scan, stored_order(arena, source), nodes.costs().scan(scanned, filters.work, output));

  if (!searcher.methods.index_scan) return result;
  for (const Index& index : source.table->indexes) {
    ExprVector used;
    const std::optional<IndexScan> scan =
        match_index(searcher.builder, source, index, filters.conjuncts, used);
    if (!scan || !may_use_index(context, source, index)) continue;
    if (const auto hint = find_hint(context, HintKind::Index, source)) {
      result.plans.clear();
      searcher.hints.placed |= hint_bit(*hint);
    }
    Flow fetched = stored;
    fetched.rows *= searcher.estimator.selectivity(table, used);
    offer(*scan, {},
          nodes.costs().index_scan(fetched, stored.rows, CostModel::work(scan->filters)));
  }
  return result;
}

}  // namespace sextant
