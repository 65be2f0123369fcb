#include "optimizer/search/joins/lookup_paths.h"

#include <algorithm>

#include "optimizer/ir/operator_tools.h"
#include "optimizer/search/grouping.h"
#include "optimizer/search/index_match.h"
#include "optimizer/search/table_access.h"

namespace sextant {
namespace {

ExprList peel_filter(const LogicalNode*& node) {
  const auto* filter = node->as<Filter>();
  if (filter == nullptr) return {};
  node = node->input();
  return filter->conjuncts;
}

// Fills in the path's table, filters and grouping. Returns false unless the relation is a scan,
// with at most a filter, a grouping and another filter above it.
bool match_lookup_form(const LogicalNode* node, LookupPath& path) {
  if (node->has_volatile) return false;
  path.filters = peel_filter(node);
  path.aggregate = node->as<Aggregate>();
  if (path.aggregate != nullptr) {
    const auto is_plain = [](const AggregateCall& call) {
      return !call.distinct && call.order.empty();
    };
    if (!path.aggregate->grouping_sets.empty() ||
        !std::ranges::all_of(path.aggregate->calls, is_plain))
      return false;
    node = node->input();
    path.having = std::exchange(path.filters, peel_filter(node));
  }
  const auto* scan = node->as<Scan>();
  if (scan == nullptr) return false;
  path.source = scan->source;
  return true;
}

}  // namespace

const TermKey* LookupPath::key_for(std::span<const TermKey> keys, size_t position) const {
  const ColumnId column = source.column(index->columns[position]);
  const auto found = std::ranges::find_if(keys, [&](const TermKey& key) {
    return key.key.right->column == column && !key.key.nulls_match;
  });
  return found != keys.end() ? &*found : nullptr;
}

size_t LookupPath::probed_columns(std::span<const TermKey> keys) const {
  size_t count = 0;
  while (count < rows_per_probe.size() && key_for(keys, count) != nullptr) ++count;
  return aggregate == nullptr || count == aggregate->keys.size() ? count : 0;
}

std::vector<LookupPath> find_lookup_paths(Searcher& searcher, JoinProblem& problem,
                                          size_t relation) {
  const GraphRelation& input = problem.graph().relations[relation];
  const JoinKind kind = input.join != nullptr ? input.join->kind : JoinKind::Inner;
  std::vector<LookupPath> paths;
  LookupPath form;
  if (kind == JoinKind::Full || kind == JoinKind::Mark || kind == JoinKind::Single ||
      (input.join != nullptr && input.join->test != nullptr) ||
      !match_lookup_form(input.node, form) || form.source.table->indexes.empty()) {
    return paths;
  }
  const Locus locus = table_locus(searcher, form.source);
  ColumnSet read = columns_of(form.filters);
  if (form.aggregate != nullptr) {
    if (!keeps_together(locus, form.aggregate->keys)) return paths;
    read |= columns_read(*form.aggregate);
    form.work = CostModel::work(form.aggregate->calls);
  } else {
    read |= problem.input(relation).plans[0]->columns;
  }
  form.work += CostModel::work(form.filters);
  form.locus = problem.term_locus(locus);

  std::optional<Estimate> table;
  for (const Index& index : form.source.table->indexes) {
    if (index.columns.empty() || !may_use_index(searcher.context, form.source, index)) continue;
    // A probe never matches NULL, so it can use a partial index WHERE the first column IS NOT NULL.
    const ColumnSet probed = ColumnSet{form.source.column(index.columns.front())} & read;
    const std::optional<ExprList> predicate =
        implied_predicate(searcher.builder, form.source, index, form.filters, probed);
    if (!predicate) continue;
    LookupPath path = form;
    ColumnSet prefix;
    for (const Ordinal ordinal : index.columns) {
      const ColumnId column = form.source.column(ordinal);
      if (!read.contains(column) || problem.term(problem.term_of(column)).joined_by == 0) break;
      if (!table) table = searcher.estimator.scan({form.source, read});
      prefix.insert(column);
      const double indexed =
          predicate->empty() ? 1 : searcher.estimator.selectivity(*table, *predicate);
      path.rows_per_probe.push_back(indexed * table->rows /
                                    std::max(searcher.estimator.groups(*table, prefix), 1.0));
    }
    if (prefix.empty()) continue;
    const std::vector<OrderedColumn>& stored = form.source.table->row_order;
    path.index = &index;
    path.table_rows = table->rows;
    path.width = table->width(read - prefix);
    path.follows_storage = !stored.empty() && stored[0].column == index.columns[0];
    paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace sextant
