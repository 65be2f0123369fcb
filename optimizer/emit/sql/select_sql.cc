// Names, and the text of one SELECT.

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "optimizer/emit/sql/layout.h"
#include "optimizer/emit/sql/query_writer.h"

namespace sextant::sql_out {
namespace {

// Reduces a name to a stem for generated names. It is short enough for any engine, and in lower
// case so that case sensitivity does not matter.
std::string stem_of(std::string_view name) {
  constexpr size_t kMaxStemLength = 40;
  std::string stem;
  for (const char c : name.substr(0, kMaxStemLength)) {
    if (absl::ascii_isalnum(c) || c == '_') stem += absl::ascii_tolower(c);
  }
  return stem.empty() ? "c" : stem;
}

}  // namespace

std::string QueryWriter::name_of(ColumnId column) const {
  const std::string_view name = context_.builder.exprs().info(column).name;
  return spelling_.name(absl::StrCat(stem_of(name), "_", column));
}

// Returns a new alias. It avoids the names of the query's tables, which a CTE of that name would
// hide.
std::string QueryWriter::fresh_name(std::string_view stem) {
  std::string name;
  while (name.empty() || table_names_.contains(name)) {
    name = absl::StrCat(stem_of(stem), "_", ++names_made_);
  }
  return spelling_.name(name);
}

QueryWriter::Select QueryWriter::readable(const LogicalNode* input, const ColumnSet& wanted) {
  Select select = write(input, wanted);
  if (!select.computes && select.limit.empty()) return select;
  return derived(select, wanted & input->columns);
}

QueryWriter::Select QueryWriter::derived(const Select& select, ColumnSet columns) {
  columns |= columns_of(select.order);
  return derived(text_of(select, columns), columns);
}

QueryWriter::Select QueryWriter::derived(std::string_view query, const ColumnSet& columns) {
  if (query.size() > kMaxSqlBytes) refuse("a query of this size");
  const std::string alias = fresh_name("t");
  for (const ColumnId column : columns) {
    exprs_->define(column, absl::StrCat(alias, ".", name_of(column)));
  }
  if (!forms_.wants_subqueries_in_with) {
    return {.from = absl::StrCat(nested(query), " AS ", alias), .alias = alias};
  }
  with_.push_back(absl::StrCat(alias, " AS ", nested(query)));
  return {.from = alias, .alias = alias};
}

// Returns a column's text for a UNION branch or the final select list. An untyped literal, such as
// NULL or '2024-01-31', is written in place, so that it takes its type from the UNION or the
// INSERT. Read from a subquery, it would already have become text.
std::string QueryWriter::branch_value(ColumnId column) const {
  const auto literal = untyped_literals_.find(column);
  return literal != untyped_literals_.end() ? literal->second : exprs_->column(column);
}

std::vector<QueryWriter::Output> QueryWriter::outputs(const ColumnSet& columns) const {
  std::vector<Output> list;
  for (const ColumnId column : columns) list.push_back({exprs_->column(column), name_of(column)});
  return list;
}

std::string QueryWriter::text_of(const Select& select, const ColumnSet& columns) const {
  std::vector<std::string> order;
  for (const SortKey& key : select.order) {
    order.push_back(exprs_->sort_key(name_of(key.column), key));
  }
  return text_of(select, outputs(columns), absl::StrJoin(order, ", "));
}

std::string QueryWriter::text_of(const Select& select, std::span<const Output> list,
                                 std::string_view order) {
  std::string text = absl::StrCat("SELECT ", select.hint, list.empty() ? select.filler : "");
  for (const Output& output : list) {
    if (&output != list.data()) absl::StrAppend(&text, ",", kNewLine, "  ");
    absl::StrAppend(&text, output.text, " AS ", output.name);
  }
  const auto add = [&](std::string_view keyword, std::string_view clause) {
    if (!clause.empty()) absl::StrAppend(&text, kNewLine, keyword, clause);
  };
  add("FROM ", select.from);
  add("WHERE ", absl::StrJoin(select.where, absl::StrCat(kNewLine, "  AND ")));
  add("GROUP BY ", select.grouping);
  add("ORDER BY ", order);
  add("", select.limit);
  return text;
}

}  // namespace sextant::sql_out
