#include "optimizer/emit/sql/query_writer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "optimizer/emit/sql/layout.h"
#include "optimizer/emit/sql/native_writer.h"
#include "optimizer/emit/sql/table_name.h"
#include "optimizer/ir/ctes.h"
#include "optimizer/ir/operator_tools.h"

namespace sextant::sql_out {
namespace {

std::string union_all_of(const std::vector<std::string>& queries) {
  return absl::StrJoin(queries, absl::StrCat(kNewLine, "UNION ALL", kNewLine));
}

}  // namespace

std::unique_ptr<ExprWriter> expr_writer(const Dialect& dialect, ExprFactory& exprs) {
  if (!exprs.is_native()) return dialect.target()->translator(exprs);
  return std::make_unique<NativeWriter>(*dialect.target(), dialect.syntax(), exprs);
}

QueryWriter::QueryWriter(PlanContext& context, const ChosenTree& tree, const Dialect& dialect,
                         Pinning pinning)
    : context_(context),
      tree_(tree),
      target_(*dialect.target()),
      forms_(target_.forms()),
      spelling_(target_.spelling()),
      pinning_(pinning),
      exprs_(expr_writer(dialect, context.builder.exprs())),
      cte_names_(tree.query.ctes.size()) {
  for (const auto& table : context.builder.tables()) {
    table_names_.insert(absl::AsciiStrToLower(table->name.name));
  }
}

std::string QueryWriter::query() {
  const LogicalQuery& query = tree_.query;
  const std::vector<uint32_t> live = live_ctes(query);
  ColumnSet shared;
  const auto note_reads = [&](const LogicalNode* node) {
    if (const auto* scan = node->as<CteScan>()) shared |= ColumnSet(scan->sources);
  };
  for_each_node(query.root, note_reads);
  for (const uint32_t number : live) for_each_node(query.ctes[number].root, note_reads);

  const bool materializes = forms_.has_materialized_ctes;
  for (const uint32_t number : live) {
    const Cte& cte = query.ctes[number];
    if (cte.root->has_volatile && !materializes) refuse("a volatile subquery that is read twice");
    const ColumnSet columns = shared & cte.root->columns;
    const Select select = write(cte.root, columns);
    cte_names_[number] = fresh_name(cte.name);
    with_.push_back(absl::StrCat(cte_names_[number], materializes ? " AS MATERIALIZED " : " AS ",
                                 nested(text_of(select, columns | columns_of(select.order)))));
  }
  const std::string body = result(query);
  if (with_.empty()) return laid_out(body);
  return laid_out(absl::StrCat("WITH ", absl::StrJoin(with_, ", "), kNewLine, body));
}

std::string QueryWriter::result(const LogicalQuery& query) {
  const ColumnSet shown = result_columns(query);
  const ColumnSet wanted = shown | columns_of(query.order);
  Select select = write(query.root, wanted);
  const bool is_closed = select.computes || !select.limit.empty();
  const bool sorts_as_it_limits =
      select.limit.empty() || std::ranges::equal(select.order, query.order);
  if (is_closed && (!sorts_as_it_limits || wanted != shown || query.root->has_volatile)) {
    select = derived(select, wanted);
  }

  std::vector<Output> list;
  absl::flat_hash_map<ColumnId, size_t> positions;
  absl::flat_hash_set<std::string> names;
  for (const ResultColumn& column : query.result) {
    std::string name = column.name;
    while (forms_.needs_distinct_result_names && !names.insert(name).second) {
      absl::StrAppend(&name, ":", list.size());
    }
    list.push_back({branch_value(column.column), spelling_.name(name)});
    positions.try_emplace(column.column, list.size());
  }
  std::vector<std::string> order;
  for (const SortKey& key : query.order) {
    const auto found = positions.find(key.column);
    order.push_back(exprs_->sort_key(
        found != positions.end() ? absl::StrCat(found->second) : exprs_->column(key.column), key));
  }
  return text_of(select, list, absl::StrJoin(order, ", "));
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const ColumnSet& wanted) {
  context_.check_cancelled();
  return std::visit([&](const auto& op) { return write(node, op, wanted & node->columns); },
                    node->op);
}

QueryWriter::Select QueryWriter::write(const LogicalNode* /*node*/, const Scan& op,
                                       const ColumnSet& wanted) {
  const Table& table = *op.source.table;
  const std::string alias = fresh_name(op.source.alias);
  for (const ColumnId column : wanted) {
    const std::string& name = table.columns[op.source.ordinal(column)].name;
    exprs_->define(column, absl::StrCat(alias, ".", spelling_.name(name)));
  }
  const bool says_only = op.source.only && forms_.has_heirs;
  return {
      .from = absl::StrCat(says_only ? "ONLY " : "",
                           dotted(spelling_, table_name(context_, target_, table)), " AS ", alias),
      .alias = alias};
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Values& op,
                                       const ColumnSet& wanted) {
  ExprFactory& exprs = context_.builder.exprs();
  const size_t width = op.columns.size();
  if (op.row_count <= 1) {
    for (size_t i = 0; i < width; ++i) {
      if (!wanted.contains(op.columns[i])) continue;
      if (op.row_count == 0 && is_native()) refuse("the types of a result without rows");
      const Expr* cell =
          op.row_count == 1 ? op.cells[i] : exprs.null(exprs.info(op.columns[i]).type);
      exprs_->define(op.columns[i], exprs_->value(cell));
    }
    Select select{.computes = !wanted.empty()};
    if (op.row_count == 0) select.where.emplace_back("FALSE");
    return select;
  }

  const auto is_literal = [&](const Expr* cell) {
    return is_native() ? cell->is_constant() : cell->is_literal();
  };
  const bool needs_selects =
      !forms_.has_expressions_in_values_and_limit && !std::ranges::all_of(op.cells, is_literal);
  std::vector<std::string> rows;
  for (size_t row = 0; row < op.row_count; ++row) {
    std::vector<std::string> cells;
    for (size_t i = 0; i < width; ++i) {
      cells.push_back(exprs_->value(op.cells[(row * width) + i]));
      if (needs_selects) absl::StrAppend(&cells.back(), " AS ", name_of(op.columns[i]));
    }
    const std::string list = cells.empty() ? "1" : absl::StrJoin(cells, ", ");
    rows.push_back(needs_selects ? "SELECT " + list : absl::StrCat("(", list, ")"));
  }
  if (needs_selects) return derived(union_all_of(rows), node->columns);
  const std::string alias = fresh_name("t");
  std::vector<std::string> names;
  for (const ColumnId column : op.columns) {
    names.push_back(name_of(column));
    exprs_->define(column, absl::StrCat(alias, ".", names.back()));
  }
  if (names.empty()) names.push_back(spelling_.name("one"));
  return {.from = absl::StrCat("(VALUES ", absl::StrJoin(rows, ", "), ") AS ", alias, " (",
                               absl::StrJoin(names, ", "), ")"),
          .alias = alias};
}

QueryWriter::Select QueryWriter::write(const LogicalNode* /*node*/, const CteScan& op,
                                       const ColumnSet& /*wanted*/) {
  const std::string alias = fresh_name(tree_.query.ctes[op.cte].name);
  for (size_t i = 0; i < op.columns.size(); ++i) {
    exprs_->define(op.columns[i], absl::StrCat(alias, ".", name_of(op.sources[i])));
  }
  return {.from = absl::StrCat(cte_names_[op.cte], " AS ", alias), .alias = alias};
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Filter& op,
                                       const ColumnSet& wanted) {
  Select select = readable(node->input(), wanted | columns_of(op.conjuncts));
  std::ranges::move(exprs_->conjuncts(op.conjuncts), std::back_inserter(select.where));
  return select;
}

// Whether these expressions would grow too large if the engine flattened the subqueries below them.
// Flattening substitutes a column's expression at each use, so with b = a + a, c = b + b and so on,
// the size doubles at each level. The caller then adds an optimization fence.
bool QueryWriter::multiplies_when_flattened(std::span<const Assignment> computed) {
  constexpr size_t kMaxAddedTerms = 1024;
  const auto flattened = [&](const auto& self, const Expr* expr) -> size_t {
    if (const auto found = flattened_terms_.find(expr->column); found != flattened_terms_.end())
      return found->second;
    size_t terms = 1;
    for (const Expr* arg : expr->args) terms += self(self, arg);
    return terms;
  };
  bool multiplies = false;
  for (const auto& [column, expr] : computed) {
    const size_t terms = flattened(flattened, expr);
    flattened_terms_[column] = terms;
    multiplies = multiplies || terms > expr->size + kMaxAddedTerms;
  }
  if (multiplies) {
    for (const auto& [column, expr] : computed) flattened_terms_[column] = expr->size;
  }
  return multiplies;
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Project& op,
                                       const ColumnSet& wanted) {
  std::vector<Assignment> computed;
  ColumnSet read = wanted & op.kept;
  for (const Assignment& assignment : op.computed) {
    if (!wanted.contains(assignment.column)) continue;
    computed.push_back(assignment);
    read |= assignment.expr->columns;
    if (joined_on_.contains(assignment.column)) joined_on_ |= assignment.expr->columns;
  }
  if (computed.empty()) return write(node->input(), read);
  Select select = write(node->input(), read);
  const bool is_fenced = multiplies_when_flattened(computed);
  if (is_fenced && forms_.fence_call.empty() && select.limit.empty()) select.limit = "OFFSET 0";
  if (select.computes || !select.limit.empty())
    select = derived(select, read & node->input()->columns);
  for (const auto& [column, expr] : computed) {
    std::string text = exprs_->value(expr);
    const Expr* written = without_conversion(expr);
    if (written != expr && written->is_literal()) untyped_literals_[column] = text;
    if (is_fenced && !forms_.fence_call.empty())
      text = absl::StrCat("CASE WHEN ", forms_.fence_call, " >= 0 THEN ", text, " END");
    exprs_->define(column, std::move(text));
  }
  select.computes = true;
  return select;
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Window& op,
                                       const ColumnSet& wanted) {
  Select select = readable(node->input(), wanted | columns_read(node->op));
  for (const WindowCall& call : op.calls) {
    if (wanted.contains(call.column)) exprs_->define(call.column, exprs_->window(call, op));
  }
  select.computes = true;
  return select;
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const UnionAll& op,
                                       const ColumnSet& wanted) {
  std::vector<std::string> branches;
  for (size_t input = 0; input < node->inputs.size(); ++input) {
    ColumnSet sources;
    for (const ColumnId column : wanted) {
      sources.insert(source_of(op, column, input));
      if (joined_on_.contains(column)) joined_on_.insert(source_of(op, column, input));
    }
    Select select = write(node->inputs[input], sources);
    if (!select.limit.empty() || (select.computes && node->inputs[input]->has_volatile)) {
      select = derived(select, sources);
    }
    std::vector<Output> list;
    for (const ColumnId column : wanted) {
      list.push_back({branch_value(source_of(op, column, input)), name_of(column)});
    }
    branches.push_back(text_of(select, list));
  }
  return derived(union_all_of(branches), wanted);
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Limit& op,
                                       const ColumnSet& wanted) {
  const ColumnSet read = wanted | columns_of(op.order);
  const ColumnSet joined = joined_on_ & wanted;
  Select select = write(node->input(), read);
  const std::string count = row_count(op.count);
  const std::string offset = row_count(op.offset);
  if (count.empty() && offset.empty()) return select;
  if (!select.limit.empty()) select = derived(select, read);
  select.order = op.order;
  if (!count.empty()) select.limit = "LIMIT " + count;
  if (!offset.empty()) absl::StrAppend(&select.limit, count.empty() ? "" : " ", "OFFSET ", offset);
  if (joined.empty()) return select;
  select = derived(select, wanted);
  stop_join_filters(joined);
  select.computes = true;
  return select;
}

// Writes the number of a LIMIT or an OFFSET. Returns "" if it is absent or NULL.
std::string QueryWriter::row_count(const Expr* count) {
  if (count == nullptr || count->is_null()) return {};
  if (forms_.has_expressions_in_values_and_limit || is_native()) return exprs_->comparand(count);
  const std::optional<uint64_t> literal = literal_count(count);
  if (!literal || *literal > forms_.largest_limit) {
    refuse("a LIMIT or OFFSET that is not a literal integer");
  }
  return absl::StrCat(*literal);
}

}  // namespace sextant::sql_out
