// Series, table functions and recursions.

#include <absl/strings/str_cat.h>

#include <algorithm>

#include <absl/strings/str_join.h>
#include "optimizer/emit/sql/layout.h"
#include "optimizer/emit/sql/query_writer.h"
#include "optimizer/ir/operator_tools.h"

namespace sextant::sql_out {
namespace {

// Whether SQL allows this recursive term. It may read its work table only once, and not below an
// aggregate call, a limit or another recursion, nor in a full join or the right input of a left,
// semi or anti join.
bool reads_work_table_plainly(const LogicalNode* node) {
  const auto reads = [](const LogicalNode* input) { return !input->outer_columns.empty(); };
  if (!reads(node) || node->as<WorkScan>() != nullptr) return true;
  if (const auto* join = node->as<Join>()) {
    if (join->kind == JoinKind::Full || (join->kind != JoinKind::Inner && reads(node->right()))) {
      return false;
    }
  } else if (node->as<Aggregate>() != nullptr || node->as<Limit>() != nullptr ||
             node->as<Recursion>() != nullptr) {
    return node->as<Aggregate>() != nullptr && node->as<Aggregate>()->calls.empty() &&
           reads_work_table_plainly(node->input());
  }
  return std::ranges::count_if(node->inputs, reads) == 1 &&
         std::ranges::all_of(node->inputs, reads_work_table_plainly);
}

}  // namespace

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Series& op,
                                       const ColumnSet& wanted) {
  const Select input =
      node->inputs.empty() ? Select{} : readable(node->input(), wanted | columns_read(node->op));
  exprs_->define(op.column, exprs_->series(op));
  const Select select = derived(input, wanted | ColumnSet{op.column});
  const DataType type = context_.builder.exprs().info(op.column).type;
  exprs_->define(op.column, exprs_->series_value(exprs_->column(op.column), type));
  return select;
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const TableFunction& op,
                                       const ColumnSet& wanted) {
  const ColumnSet given(op.columns);
  const ColumnSet read = (wanted - given) | columns_of(op.calls);
  Select select = node->inputs.empty() ? Select{} : join_input(node->input(), read);
  if (op.place == CallPlace::SelectList) {
    for (size_t i = 0; i < op.calls.size(); ++i)
      exprs_->define(op.columns[i], exprs_->value(op.calls[i]));
    return derived(select, wanted | given);
  }

  if (forms_.misplans_nested_loops) refuse("a function in FROM");
  const std::string call = exprs_->value(op.calls.front());
  const std::string alias = fresh_name("f");
  std::vector<std::string> names;
  for (const ColumnId column : op.columns) {
    names.push_back(name_of(column));
    exprs_->define(column, absl::StrCat(alias, ".", names.back()));
  }
  if (op.place == CallPlace::From) {
    const std::string item =
        absl::StrCat(call, " AS ", alias, " (", absl::StrJoin(names, ", "), ")");
    if (select.from.empty()) return {.from = item, .alias = alias};
    absl::StrAppend(&select.from, kNewLine, "CROSS JOIN LATERAL ", item);
    select.alias.clear();
    return select;
  }
  // The syntax allows no JOIN after a LATERAL VIEW, so the result is wrapped in a subquery.
  absl::StrAppend(&select.from, select.from.empty() ? "(SELECT 1)" : "", kNewLine, "LATERAL VIEW ",
                  op.place == CallPlace::OuterLateralView ? "OUTER " : "", call, " ", alias, " AS ",
                  absl::StrJoin(names, ", "));
  return derived(select, wanted);
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Recursion& op,
                                       const ColumnSet& /*wanted*/) {
  if (!forms_.has_recursion) refuse("a recursive query");
  if (!reads_work_table_plainly(node->right())) refuse("this use of a recursion's own rows");
  const std::string name = fresh_name("recursion");
  work_tables_[op.table] = {name, op.rows.columns};

  // The seed and the recursive term must have the same types, down to length and scale. So a
  // translation casts both to the types of the CTE's columns.
  const auto branch = [&](size_t input) {
    const Select select = readable(node->inputs[input], ColumnSet(op.rows.sources[input]));
    std::vector<Output> list;
    for (size_t i = 0; i < op.rows.columns.size(); ++i) {
      const DataType type = context_.builder.exprs().info(op.rows.columns[i]).type;
      const std::string text = branch_value(op.rows.sources[input][i]);
      list.push_back({is_native() || type == kOpaque || type.id == TypeId::Null
                          ? text
                          : spelling_.cast(text, type),
                      name_of(op.rows.columns[i])});
    }
    return text_of(select, list);
  };
  const std::string seed = branch(0);
  const std::string rounds =
      absl::StrCat(seed, kNewLine, op.distinct ? "UNION" : "UNION ALL", kNewLine, branch(1));
  return derived(absl::StrCat("WITH RECURSIVE ", name, " AS ", nested(rounds), kNewLine,
                              "SELECT * FROM ", name),
                 node->columns);
}

QueryWriter::Select QueryWriter::write(const LogicalNode* /*node*/, const WorkScan& op,
                                       const ColumnSet& /*wanted*/) {
  const WorkTable& table = work_tables_.at(op.table);
  const std::string alias = fresh_name("work");
  for (size_t i = 0; i < op.columns.size(); ++i) {
    exprs_->define(op.columns[i], absl::StrCat(alias, ".", name_of(table.columns[i])));
  }
  return {.from = absl::StrCat(table.name, " AS ", alias), .alias = alias};
}

}  // namespace sextant::sql_out
