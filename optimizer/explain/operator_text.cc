#include "optimizer/explain/operator_text.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

namespace sextant {

OperatorText& OperatorText::add(std::string_view label, const std::string& text) {
  if (!text.empty()) details.push_back(absl::StrCat(label, ": ", text));
  return *this;
}

std::string_view join_kind_name(JoinKind kind) {
  switch (kind) {
    case JoinKind::Inner: return "Inner";
    case JoinKind::Left: return "Left";
    case JoinKind::Full: return "Full";
    case JoinKind::Semi: return "Semi";
    case JoinKind::Anti: return "Anti";
    case JoinKind::Mark: return "Mark";
    case JoinKind::Single: break;
  }
  return "Single";
}

std::string table_text(const TableRef& source) {
  const std::string& name = source.table->name.name;
  if (source.alias.empty() || absl::EqualsIgnoreCase(source.alias, name)) return display_name(name);
  return absl::StrCat(display_name(name), " ", display_name(source.alias));
}

OperatorText describe(const ExprText& text, const Values& op) {
  if (op.row_count == 0) return {"No Rows"};
  OperatorText result{
      absl::StrCat("Values (", op.row_count, op.row_count == 1 ? " row)" : " rows)")};
  return result.add("columns", text.list(op.columns));
}

OperatorText describe(const ExprText& text, const Series& op) {
  return {absl::StrCat("Series ", text(op.column), " from ", text(op.start), " to ", text(op.stop),
                       " by ", text(op.step))};
}

OperatorText describe(const ExprText& text, const TableFunction& op) {
  return OperatorText{"Table Function"}
      .add("calls", text.list(op.calls))
      .add("columns", text.list(op.columns));
}

OperatorText describe(const ExprText& text, const CteScan& op) {
  return OperatorText{absl::StrCat("Scan spool ", op.cte)}.add("columns", text.list(op.columns));
}

OperatorText describe(const ExprText& text, const Filter& op) {
  return OperatorText{"Filter"}.add("filter", text.conjunction(op.conjuncts));
}

OperatorText describe(const ExprText& text, const Project& op) {
  OperatorText result{"Project"};
  for (const Assignment& assignment : op.computed) result.details.push_back(text(assignment));
  return result;
}

OperatorText describe(const ExprText& text, const Aggregate& op) {
  OperatorText result{"Aggregate"};
  result.add("by", text.list(op.keys));
  std::string sets;
  for (const ColumnSet& set : op.grouping_sets) {
    absl::StrAppend(&sets, sets.empty() ? "(" : ", (", text.list(set), ")");
  }
  result.add("sets", sets);
  for (const AggregateCall& call : op.calls) result.details.push_back(text(call));
  return result;
}

OperatorText describe(const ExprText& text, const Window& op) {
  OperatorText result{"Window"};
  result.add("partition", text.list(op.partition)).add("order", text.list(op.order));
  for (const WindowCall& call : op.calls) result.details.push_back(text(call));
  return result;
}

OperatorText describe(const ExprText& text, const UnionAll& op) {
  return OperatorText{"Union All"}.add("columns", text.list(op.columns));
}

OperatorText describe(const ExprText& text, const Limit& op) {
  OperatorText result{op.order.empty() ? "Limit" : "Top"};
  if (op.count != nullptr) absl::StrAppend(&result.heading, " ", text(op.count));
  if (op.offset != nullptr) absl::StrAppend(&result.heading, " after ", text(op.offset));
  return result.add("order", text.list(op.order));
}

OperatorText describe(const ExprText& text, const Recursion& op) {
  return OperatorText{op.distinct ? "Recursive Union" : "Recursive Union All"}
      .add("columns", text.list(op.rows.columns))
      .add("enough rows", op.enough ? absl::StrCat(*op.enough) : "");
}

OperatorText describe(const ExprText& text, const WorkScan& op) {
  return OperatorText{"Scan work table"}.add("columns", text.list(op.columns));
}

}  // namespace sextant
