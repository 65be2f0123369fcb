#include "optimizer/emit/fragment_queries.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/physical_tools.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

[[noreturn]] void refuse_to_cut(std::string_view reason) {
  throw Error(ErrorCode::Unimplemented,
              absl::StrCat("the query cannot be cut into fragments, since ", reason));
}

bool is_collated(const EngineType* type) { return type != nullptr && !type->collation.empty(); }

bool has_collation(const Expr* expr) {
  return is_collated(expr->engine_type) || std::ranges::any_of(expr->args, has_collation);
}

// Refuses text with a collation anywhere but in a filter. Text loses its collation between workers
// and is hashed by its bytes, so 'a' and 'A' could go to different segments even where they are
// equal. A filter is safe, since its result is only true or false.
void refuse_collations(const ExprFactory& exprs, const LogicalQuery& query) {
  bool found = std::ranges::any_of(query.result, [&](const ResultColumn& result) {
    return is_collated(exprs.info(result.column).engine_type);
  });
  for_each_node(query.root, [&](const LogicalNode* node) {
    if (node->as<Filter>() == nullptr)
      for_each_expr(node->op, [&](const Expr* expr) { found |= has_collation(expr); });
  });
  if (found) refuse_to_cut("it compares or hands on text under a collation");
}

// Returns why running the fragment again, as after a worker fails, could give different rows, or ""
// if it cannot. `fans_out` says that several instances depend on its rows. Then even a difference
// in rounding matters, since one may have read the first run's rows and another the second's.
std::string_view why_unrepeatable(const ExprFactory& exprs, const Fragment& fragment,
                                  const LogicalNode* root, bool fans_out) {
  if (root->has_volatile) return "a volatile call";
  bool takes_any_rows = false;
  for_each_node(root, [&](const LogicalNode* node) {
    takes_any_rows |= node->as<Limit>() != nullptr && node->as<Limit>()->order.empty();
  });
  if (takes_any_rows) return "a limit without an order";
  // A partial aggregate is exempt. Its result for a group goes to just one instance, so no two
  // readers can disagree on how it was rounded.
  const auto* aggregate = fragment.root->as<PhysicalAggregate>();
  if (aggregate != nullptr && aggregate->phase == AggregatePhase::Partial) root = root->input();
  return fans_out && !is_repeatable(exprs, root) ? "a value that depends on the order of rows" : "";
}

class QueryCutter {
 public:
  QueryCutter(PlanContext& context, const PhysicalPlan& plan)
      : builder_(context.builder), exprs_(builder_.exprs()), plan_(plan) {}

  std::vector<FragmentQuery> cut() && {
    for (const Fragment& fragment : plan_.fragments) queries_.push_back(query_of(fragment));
    // A spool may have several readers, and each instance of a reader is one more.
    std::vector<uint32_t> readers(queries_.size());
    for (const Fragment& fragment : plan_.fragments | std::views::reverse) {
      FragmentQuery& query = queries_[fragment.id];
      const bool fans_out = readers[fragment.id] > 1;
      query.unrepeatable = why_unrepeatable(exprs_, fragment, roots_[fragment.id], fans_out);
      for (const FragmentQuery::Input& input : query.inputs)
        readers[input.fragment] += fragment.instances + (fans_out ? 1 : 0);
    }
    return std::move(queries_);
  }

 private:
  FragmentQuery query_of(const Fragment& fragment) {
    FragmentQuery query;
    query.tree = chosen_tree(
        builder_, fragment, [&](const PlanNode* node) { return read_input(node, query); },
        [&](const TableRef& source, const ColumnSet& columns, ExprList filters) {
          return read_stored(fragment, source, columns, filters, query);
        });
    roots_.push_back(query.tree.query.root);
    if (&fragment == &plan_.fragments.back()) {
      query.tree.query.result = plan_.result;
      query.tree.query.order = plan_.order;
    } else {
      choose_output(fragment, query);
    }
    if (plan_.fragments.size() > 1) refuse_collations(exprs_, query.tree.query);
    estimate_added_nodes(query.tree);
    return query;
  }

  void choose_output(const Fragment& fragment, FragmentQuery& query) {
    const Motion* motion = fragment.consumer != nullptr ? fragment.consumer->as<Motion>() : nullptr;
    LogicalQuery& logical = query.tree.query;
    ColumnSet sent = fragment.root->columns;
    std::vector<Assignment> computed;
    std::vector<ColumnId> keys;
    if (motion != nullptr) {
      logical.order = motion->merge;
      sent = fragment.consumer->columns | columns_of(motion->merge);
      for (const Expr* key : motion->keys) {
        keys.push_back(key->is_column() ? key->column
                                        : computed.emplace_back(builder_.assign(key)).column);
        sent.insert(keys.back());
      }
    }
    // If no column is needed, send a dummy one, since few engines allow a table without columns.
    if (sent.empty())
      sent.insert(computed.emplace_back(builder_.assign(exprs_.boolean(true))).column);
    logical.root = builder_.extend(logical.root, computed);
    for (const ColumnId column : sent)
      logical.result.push_back({absl::StrCat("c", logical.result.size()), column});
    for (const ColumnId key : keys) query.hash_keys.push_back(position_in_result(logical, key));
  }

  uint32_t sender_of(const PlanNode* node) const {
    const auto* scan = node->as<CteScan>();
    return std::ranges::find_if(plan_.fragments,
                                [&](const Fragment& fragment) {
                                  const auto* spool = fragment.root->as<Spool>();
                                  return scan != nullptr
                                             ? spool != nullptr && spool->cte == scan->cte
                                             : fragment.consumer == node;
                                })
        ->id;
  }

  // Returns a scan of the table that holds another fragment's output. A table's columns must have
  // consecutive ids, so the scan uses new ones, and a projection maps them to the ids that the plan
  // uses.
  const LogicalNode* read_input(const PlanNode* node, FragmentQuery& query) {
    const uint32_t sender = sender_of(node);
    const LogicalQuery& sent = queries_[sender].tree.query;
    Table& table = own_table("input", query.inputs.size());
    query.inputs.push_back({table.name.name, sender});
    const TableRef source{&table, table.name.name, static_cast<ColumnId>(exprs_.column_count())};
    for (const auto& [name, column] : sent.result) {
      builder_.twin(column);
      table.columns.push_back({.name = name, .type = exprs_.info(column).type});
    }
    std::vector<Assignment> renamed;
    const auto rename = [&](ColumnId column, ColumnId original) {
      if (const uint32_t position = position_in_result(sent, original);
          position < sent.result.size())
        renamed.push_back({column, exprs_.column(source.column(position))});
    };
    if (const auto* scan = node->as<CteScan>()) {
      for (size_t i = 0; i < scan->columns.size(); ++i) rename(scan->columns[i], scan->sources[i]);
    } else {
      for (const ResultColumn& result : sent.result) rename(result.column, result.column);
    }
    return builder_.project(builder_.make(Scan{source, source.all_columns()}), {}, renamed);
  }

  TableRef read_stored(const Fragment& fragment, TableRef source, const ColumnSet& columns,
                       ExprList filters, FragmentQuery& query) {
    const DistributionKind kind = source.table->distribution.kind;
    Table& table = own_table("scan", query.scans.size());
    table.columns = source.table->columns;
    FragmentQuery::StoredScan& scan = query.scans.emplace_back(table.name.name, source, columns);
    if (columns.empty()) scan.columns.insert(column_to_count_by(source));
    scan.is_shared_out = fragment.instances > 1 &&
                         (kind == DistributionKind::Random || kind == DistributionKind::Hash);
    std::ranges::remove_copy_if(filters, std::back_inserter(scan.conditions), &Expr::is_volatile);
    return {&table, source.alias, source.first_column, source.mention};
  }

  // Picks a column to read when only the number of rows matters, as for count(*). It must be the
  // one that the Substrait writer picks: the first that is not opaque.
  static ColumnId column_to_count_by(const TableRef& source) {
    const std::vector<Column>& columns = source.table->columns;
    const auto known =
        std::ranges::find_if(columns, [](const Column& each) { return each.type != kOpaque; });
    return source.column(known != columns.end() ? known - columns.begin() : 0);
  }

  // Makes a placeholder table such as `input1`. Its name cannot clash with the SQL writer's
  // aliases, which all contain an underscore.
  Table& own_table(std::string_view stem, size_t index) {
    Table& table = *builder_.arena().make<Table>();
    table.name.name = absl::StrCat(stem, index + 1);
    return table;
  }

  static void estimate_added_nodes(ChosenTree& tree) {
    const auto estimate = [&](const auto& self, const LogicalNode* node, double above) -> void {
      const double rows = tree.rows.try_emplace(node, above).first->second;
      for (const LogicalNode* input : node->inputs) self(self, input, rows);
    };
    const LogicalNode* known = tree.query.root;
    while (!tree.rows.contains(known)) known = known->input();
    estimate(estimate, tree.query.root, tree.rows.at(known));
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  const PhysicalPlan& plan_;
  std::vector<FragmentQuery> queries_;
  std::vector<const LogicalNode*> roots_;  // each fragment's root, before its hash keys are added
};

}  // namespace

uint32_t position_in_result(const LogicalQuery& query, ColumnId column) {
  return std::ranges::find(query.result, column, &ResultColumn::column) - query.result.begin();
}

std::vector<FragmentQuery> fragment_queries(PlanContext& context, const PhysicalPlan& plan) {
  if (!context.reason_to_keep.empty()) refuse_to_cut(context.reason_to_keep);
  if (!context.statement.before.empty()) refuse_to_cut("it writes");
  return QueryCutter(context, plan).cut();
}

}  // namespace sextant
