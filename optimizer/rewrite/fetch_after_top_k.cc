// Leaves a table's text columns out until a top-k has chosen its rows, then fetches them by key.
//
// This is valid because a column keeps its id only while its value is passed on unchanged. So if a
// row of the top-k has a table's key, and that is not NULL, the row's other columns from that table
// are those of the one table row with that key.
//
//   Before: SELECT id, body FROM post ORDER BY score LIMIT 10
//   After:  SELECT id, body FROM (SELECT id, score FROM post ORDER BY score LIMIT 10) k
//           JOIN post USING (id) ORDER BY k.score

#include <algorithm>
#include <vector>

#include "optimizer/ir/properties.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

constexpr uint64_t kMaxFetchedRows = 10'000;

class LateFetcher {
 public:
  LateFetcher(PlanBuilder& builder, const LogicalNode* limit, Substitution& renamed)
      : builder_(builder),
        exprs_(builder.exprs()),
        properties_(builder, limit->input()),
        carried_(limit->columns),
        result_(limit),
        renamed_(renamed) {}

  const LogicalNode* fetch() {
    const LogicalNode* limit = result_;
    ColumnSet only_carried = carried_ - columns_of(limit->as<Limit>()->order);
    for_each_node(limit->input(), [&](const LogicalNode* node) {
      for_each_expr(node->op, [&](const Expr* expr) { only_carried -= expr->columns; });
    });
    for_each_node(limit->input(), [&](const LogicalNode* node) {
      if (const auto* scan = node->as<Scan>())
        fetch_from(scan->source, scan->columns & only_carried);
    });
    return result_;
  }

 private:
  void fetch_from(const TableRef& source, const ColumnSet& columns) {
    const auto is_wide = [&](ColumnId column) {
      return exprs_.info(column).type.representation() == Representation::String;
    };
    if (std::ranges::none_of(columns, is_wide)) return;
    for (const UniqueKey* key : builder_.facts().unique_keys(source)) {
      const auto is_carried = [&](Ordinal ordinal) {
        return carried_.contains(source.column(ordinal)) &&
               properties_.is_never_null(exprs_.column(source.column(ordinal)));
      };
      if (std::ranges::all_of(key->columns, is_carried)) {
        join_back(source, *key, columns);
        return;
      }
    }
  }

  void join_back(const TableRef& source, const UniqueKey& key, ColumnSet columns) {
    for (const Ordinal ordinal : key.columns) columns.erase(source.column(ordinal));
    if (columns.empty()) return;
    const LogicalNode* scan = builder_.scan(source);
    const TableRef& again = scan->as<Scan>()->source;
    ExprVector conditions;
    for (const Ordinal ordinal : key.columns) {
      conditions.push_back(exprs_.compare(Comparison::Equal, exprs_.column(source.column(ordinal)),
                                          exprs_.column(again.column(ordinal))));
    }
    for (const ColumnId column : columns) {
      renamed_.supersede(column, again.column(source.ordinal(column)));
    }
    result_ = builder_.join(JoinKind::Inner, result_, scan, conditions);
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  Properties properties_;
  ColumnSet carried_;
  const LogicalNode* result_;
  Substitution& renamed_;
};

}  // namespace

void fetch_after_top_k(PlanContext& context, LogicalQuery& query) {
  if (!context.profile.lookup_join) return;
  map_nodes_renaming(context.builder, query, [&](const LogicalNode* node, Substitution& renamed) {
    const auto* limit = node->as<Limit>();
    if (limit == nullptr || limit->order.empty() ||
        literal_count(limit->count).value_or(UINT64_MAX) > kMaxFetchedRows) {
      return node;
    }
    return LateFetcher(context.builder, node, renamed).fetch();
  });
}

}  // namespace sextant
