// GROUP BY.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "optimizer/emit/sql/layout.h"
#include "optimizer/emit/sql/query_writer.h"
#include "optimizer/ir/operator_tools.h"

namespace sextant::sql_out {
namespace {

std::string listed(const ExprWriter& exprs, const ColumnSet& columns) {
  std::string text;
  for (const ColumnId column : columns) {
    absl::StrAppend(&text, text.empty() ? "" : ", ", exprs.column(column));
  }
  return text;
}

}  // namespace

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Aggregate& op,
                                       const ColumnSet& wanted) {
  const ColumnSet joined = joined_on_ & wanted & (op.keys | ColumnSet(op.key_outputs));
  Select select = op.grouping_sets.empty() ? write_groups(node, op, wanted)
                                           : write_grouping_sets(node, op, wanted);
  stop_join_filters(joined);
  return select;
}

QueryWriter::Select QueryWriter::write_groups(const LogicalNode* node, const Aggregate& op,
                                              const ColumnSet& wanted) {
  Select select = readable(node->input(), columns_read(node->op));
  select.grouping = listed(*exprs_, op.keys);
  for (const AggregateCall& call : op.calls) {
    if (wanted.contains(call.column)) exprs_->define(call.column, exprs_->aggregate(call, {}));
  }
  select.filler = "count(*)";
  select.computes = true;
  return select;
}

QueryWriter::Select QueryWriter::write_grouping_sets(const LogicalNode* node, const Aggregate& op,
                                                     const ColumnSet& wanted) {
  ExprFactory& exprs = context_.builder.exprs();
  const ColumnSet read = columns_read(node->op);
  Select select = readable(node->input(), read);

  // The empty grouping set () must give a row even if the input is empty, but some engines omit it.
  // For those, a dummy row with is_real = FALSE is added to the input. The aggregates ignore it,
  // and a group that holds nothing else is dropped below, unless it belongs to the empty set.
  std::string is_real;
  if (forms_.omits_total_of_no_rows && !is_native() &&
      std::ranges::any_of(op.grouping_sets, &ColumnSet::empty)) {
    const ColumnId flag = exprs.add_column({.name = "is_real", .type = kBool});
    const ColumnSet columns = read | ColumnSet{flag};
    exprs_->define(flag, "TRUE");
    const std::string rows = text_of(select, columns);
    for (const ColumnId column : read) {
      exprs_->define(column, exprs_->value(exprs.null(exprs.info(column).type)));
    }
    exprs_->define(flag, "FALSE");
    select =
        derived(absl::StrCat(rows, kNewLine, "UNION ALL", kNewLine, text_of({}, columns)), columns);
    is_real = exprs_->column(flag);
  }

  ColumnSet grouped;
  std::vector<std::string> sets;
  for (const ColumnSet& set : op.grouping_sets) {
    grouped |= set;
    sets.push_back(absl::StrCat("(", listed(*exprs_, set), ")"));
  }
  // GROUPING() cannot tell two equal sets apart, so their set index cannot be computed.
  const bool repeats =
      absl::flat_hash_set<std::string>(sets.begin(), sets.end()).size() < sets.size();
  if (repeats && (wanted.contains(op.set_index) || forms_.drops_repeated_grouping_sets)) {
    refuse("a grouping set that is listed twice");
  }
  select.grouping = absl::StrCat("GROUPING SETS (", absl::StrJoin(sets, ", "), ")");

  for (const AggregateCall& call : op.calls) {
    if (wanted.contains(call.column)) exprs_->define(call.column, exprs_->aggregate(call, is_real));
  }
  for (size_t i = 0; const ColumnId key : op.keys) {
    const Expr* output =
        grouped.contains(key) ? exprs.column(key) : exprs.null(exprs.info(key).type);
    exprs_->define(op.key_outputs[i++], exprs_->value(output));
  }
  if (wanted.contains(op.set_index)) exprs_->define(op.set_index, set_index(op, grouped));
  select.filler = "count(*)";
  select.computes = true;
  if (is_real.empty() || grouped.empty()) return select;

  // Drop the groups that hold only the dummy row. The test is a column that an outer query filters
  // on, because not every engine accepts GROUPING in a HAVING.
  std::vector<std::string> absent;
  for (const ColumnId key : grouped) {
    absent.push_back(absl::StrCat("GROUPING(", exprs_->column(key), ") = 1"));
  }
  const ColumnId stays = exprs.add_column({.name = "stays", .type = kBool});
  exprs_->define(stays, absl::StrCat("(count(CASE WHEN ", is_real, " THEN 1 END) > 0 OR ",
                                     absl::StrJoin(absent, " AND "), ")"));
  select = derived(select, wanted | ColumnSet{stays});
  select.where.push_back(exprs_->column(stays));
  return select;
}

// Computes the index of a row's grouping set from a bit mask of the keys that the set leaves out.
// For the sets (a, b) and (a), it is CASE 1 * GROUPING(a) + 2 * GROUPING(b) WHEN 0 THEN 0 WHEN 2
// THEN 1 END.
std::string QueryWriter::set_index(const Aggregate& op, const ColumnSet& grouped) {
  constexpr size_t kMaxKeys = 30;
  if (grouped.size() > kMaxKeys) refuse("grouping sets over more than 30 columns");
  if (grouped.empty()) return spelling_.cast("0", kInt32);
  std::vector<std::string> bits;
  for (const ColumnId key : grouped) {
    bits.push_back(absl::StrCat(1U << bits.size(), " * GROUPING(", exprs_->column(key), ")"));
  }
  std::string text = "CASE " + absl::StrJoin(bits, " + ");
  for (size_t index = 0; index < op.grouping_sets.size(); ++index) {
    uint32_t absent = 0;
    for (uint32_t bit = 1; const ColumnId key : grouped) {
      if (!op.grouping_sets[index].contains(key)) absent |= bit;
      bit <<= 1U;
    }
    absl::StrAppend(&text, " WHEN ", absent, " THEN ", index);
  }
  return spelling_.cast(text + " END", kInt32);
}

}  // namespace sextant::sql_out
