#include "clients/advisor/workload.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ranges>

#include "optimizer/catalog/snapshot.h"
#include "optimizer/dialects/spelling.h"

namespace sextant::advisor {
namespace {

const v1::TableSource* source_of(const v1::Node& node) {
  if (node.has_table_scan()) return &node.table_scan().source();
  return node.has_index_scan() ? &node.index_scan().source() : nullptr;
}

}  // namespace

std::string sql_name(std::string_view name) { return quoted_name(name); }

std::string sql_name(const v1::QualifiedName& name) {
  return absl::StrCat(name.catalog() == kDefaultCatalog ? "" : sql_name(name.catalog()) + ".",
                      sql_name(name.schema()), ".", sql_name(name.name()));
}

void Workload::add(v1::PlanRequest query) {
  // With lookup joins disabled, every table appears as a scan and every join lists its keys.
  v1::PlanRequest plain = query;
  (*plain.mutable_settings())["disabled_rules"] = "lookup_join";
  const v1::PlanResponse plan = plan_(plain);
  for (const std::string& warning : plan.warnings()) {
    if (warnings_.insert(warning).second) warn_(warning);
  }
  add_keys(plan, queries_.emplace_back(std::move(query)));
}

size_t Workload::place_of(const v1::QualifiedName& name, const v1::PlanRequest& like) {
  const auto known = std::ranges::find(tables_, sql_name(name),
                                       [](const Table& table) { return sql_name(table.name); });
  if (known != tables_.end()) return known - tables_.begin();
  v1::PlanRequest whole = like;
  whole.set_sql("SELECT * FROM " + sql_name(name));
  whole.mutable_settings()->erase("dialect");
  const v1::PlanResponse plan = plan_(whole);
  const v1::Node& scan = plan.fragments(0).nodes(0);
  tables_.push_back({name, scan.rows() * scan.width()});
  return tables_.size() - 1;
}

void Workload::add_keys(const v1::PlanResponse& plan, Query& query) {
  const auto nodes = plan.fragments() |
                     std::views::transform(
                         [](const v1::Fragment& fragment) -> auto& { return fragment.nodes(); }) |
                     std::views::join;
  std::map<uint32_t, Key> origins;
  for (const v1::Node& node : nodes) {
    if (const v1::TableSource* source = source_of(node)) {
      const size_t table = place_of(source->table(), query.request);
      query.tables.insert(table);
      for (const auto& binding : source->columns())
        origins[binding.column()] = {{table, binding.name()}};
    }
    const auto origin_of = [&](uint32_t expression) {
      const v1::Expression& key = plan.expressions(static_cast<int>(expression));
      return key.has_column() ? origins[key.column()] : Key();
    };
    for (const uint32_t column : node.aggregate().keys()) keys_.insert(origins[column]);
    for (const uint32_t column : node.window().partition()) keys_.insert(origins[column]);
    for (const v1::Join::Key& key : node.join().keys()) {
      Key left = origin_of(key.left());
      Key right = origin_of(key.right());
      keys_.insert({left, right});
      left.merge(right);
      keys_.insert(left);
    }
  }
}

const v1::Cost& Workload::cost(Query& query, const Layout& layout) const {
  Layout own;
  for (const size_t table : query.tables) own.push_back(layout[table]);
  if (const auto known = query.costs.find(own); known != query.costs.end()) return known->second;
  v1::PlanRequest request = query.request;
  for (const size_t table : query.tables) {
    const Placement& placement = layout[table];
    if (placement == Placement()) continue;
    v1::WhatIf& change = *request.add_what_if();
    *change.mutable_table() = tables_[table].name;
    v1::Distribution& distribution = *change.mutable_distribution();
    distribution.set_kind(placement.replicated ? v1::Distribution::KIND_REPLICATED
                                               : v1::Distribution::KIND_HASH);
    if (!placement.replicated) distribution.add_columns(placement.column);
  }
  return query.costs[own] = plan_(request).cost();
}

v1::Cost Workload::cost(const Layout& layout) {
  v1::Cost sum;
  for (Query& query : queries_) {
    const v1::Cost& own = cost(query, layout);
    sum.set_total(sum.total() + own.total());
    sum.set_network(sum.network() + own.network());
  }
  return sum;
}

}  // namespace sextant::advisor
