// Series and recursions.

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/emit/sql/layout.h"
#include "optimizer/emit/sql/query_writer.h"
#include "optimizer/ir/operator_tools.h"

namespace sextant::sql_out {
namespace {

using enum Dialect;

// SQL lets a step name its work table once, and neither under a grouping or a limit nor on the
// inner side of an outer, semi or anti join.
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

// A function in the list, whose values multiply the rows.
std::string QueryWriter::series_call(const Series& op) {
  const DataType type = context_.builder.exprs().info(op.column).type;
  const std::string start = exprs_.value(op.start);
  const std::string stop = exprs_.value(op.stop);
  const std::string arguments = absl::StrCat(start, ", ", stop, ", ", exprs_.value(op.step));
  if (dialect_ == Postgres) return absl::StrCat("generate_series(", arguments, ")");
  if (dialect_ == DuckDb && (type.is_integer() || type == kTimestamp)) {
    return absl::StrCat("unnest(generate_series(", arguments, "))");
  }
  const bool has_known_step = type.is_integer() && op.step->is_literal() && !op.step->is_null() &&
                              op.step->value->as_integer() != 0;
  if (dialect_ != Spark || !has_known_step || op.start->is_volatile() || op.stop->is_volatile()) {
    refuse(absl::StrCat("this generate_series over ", type.name()));
  }
  // To Spark an empty sequence is an error.
  return absl::StrCat("explode(CASE WHEN ", start,
                      op.step->value->as_integer() > 0 ? " <= " : " >= ", stop, " THEN sequence(",
                      arguments, ") END)");
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Series& op,
                                       const ColumnSet& wanted) {
  const Select input =
      node->inputs.empty() ? Select{} : readable(node->input(), wanted | columns_read(node->op));
  exprs_.define(op.column, series_call(op));
  const Select select = derived(input, wanted | ColumnSet{op.column});
  // DuckDB counts in bigints.
  const DataType type = context_.builder.exprs().info(op.column).type;
  if (dialect_ == DuckDb)
    exprs_.define(op.column, cast_to(dialect_, exprs_.column(op.column), type));
  return select;
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Recursion& op,
                                       const ColumnSet& /*wanted*/) {
  if (dialect_ != Postgres && dialect_ != DuckDb) refuse("a recursive query");
  if (!reads_work_table_plainly(node->right())) refuse("this use of a recursion's own rows");
  const std::string name = fresh_name("recursion");
  work_tables_[op.table] = {name, op.rows.columns};

  // The seed's types, with their lengths and scales, must be the step's.
  const auto branch = [&](size_t input) {
    const Select select = readable(node->inputs[input], ColumnSet(op.rows.sources[input]));
    std::vector<Output> list;
    for (size_t i = 0; i < op.rows.columns.size(); ++i) {
      const DataType type = context_.builder.exprs().info(op.rows.columns[i]).type;
      const std::string& text = exprs_.column(op.rows.sources[input][i]);
      list.push_back(
          {type == kOpaque || type.id == TypeId::Null ? text : cast_to(dialect_, text, type),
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
    exprs_.define(op.columns[i], absl::StrCat(alias, ".", name_of(table.columns[i])));
  }
  return {.from = absl::StrCat(table.name, " AS ", alias), .alias = alias};
}

}  // namespace sextant::sql_out
