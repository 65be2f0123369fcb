// Joins, written so that the engine keeps their nesting and builds the chosen side.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "optimizer/emit/sql/layout.h"
#include "optimizer/emit/sql/query_writer.h"
#include "optimizer/ir/operator_tools.h"

namespace sextant::sql_out {
namespace {

using enum Dialect;

std::string_view keyword(JoinKind kind, bool swapped, Dialect dialect) {
  switch (kind) {
    case JoinKind::Left: return swapped ? "RIGHT JOIN " : "LEFT JOIN ";
    case JoinKind::Full: return "FULL JOIN ";
    case JoinKind::Semi:
      if (dialect == DuckDb) return "SEMI JOIN ";
      return swapped ? "RIGHT SEMI JOIN " : "LEFT SEMI JOIN ";
    case JoinKind::Anti:
      if (dialect == DuckDb) return "ANTI JOIN ";
      return swapped ? "RIGHT ANTI JOIN " : "LEFT ANTI JOIN ";
    default: return "JOIN ";
  }
}

std::string spark_hint(const JoinChoice& choice, std::string_view left, std::string_view right) {
  std::string_view method = choice.method == JoinMethod::Merge ? "MERGE" : "SHUFFLE_HASH";
  if (choice.copied) method = "BROADCAST";
  return absl::StrCat("/*+ ", method, "(", choice.build == JoinSide::Left ? left : right, ") */ ");
}

std::string on_clause(const std::vector<std::string>& conditions) {
  return absl::StrCat(" ON ", conditions.empty() ? "TRUE" : absl::StrJoin(conditions, " AND "));
}

}  // namespace

// DataFusion flattens joins that no projection parts, and a hint of Spark's names a relation.
QueryWriter::Select QueryWriter::join_input(const LogicalNode* input, const ColumnSet& wanted) {
  Select select = readable(input, wanted);
  const bool nests_joins = dialect_ == Postgres || dialect_ == DuckDb;
  if (select.where.empty() && !select.from.empty() && (nests_joins || !select.alias.empty())) {
    return select;
  }
  return derived(select, wanted & input->columns);
}

// DuckDB 1.5 sends a join's filter through a limit, and through a grouping to a scan that may read
// it half built. Both lose rows. A function of the column stops it.
void QueryWriter::stop_join_filters(const ColumnSet& columns) {
  for (const ColumnId column : columns) {
    exprs_.define(column, absl::StrCat("greatest(", exprs_.column(column), ")"));
  }
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Join& op,
                                       const ColumnSet& wanted) {
  if (op.kind == JoinKind::Mark || op.kind == JoinKind::Single || op.test != nullptr) {
    refuse("a mark or single join");
  }
  const JoinChoice& choice = tree_.joins.at(node);
  if (dialect_ == Postgres && !emits_right(op.kind)) return write_exists(node, op, wanted);
  if (dialect_ == Postgres && choice.lookup && node->right()->as<Aggregate>() != nullptr) {
    return write_lateral(node, op, wanted);
  }
  const ColumnSet read = wanted | columns_of(op.conditions);
  // DataFusion would give a row for each matching pair.
  if (dialect_ == DataFusion && !emits_right(op.kind) && !read.intersects(node->left()->columns)) {
    refuse("a semi or anti join of which no column is read");
  }
  if (dialect_ == DuckDb) joined_on_ |= columns_of(op.conditions);
  Select first = join_input(node->left(), read);
  Select second = join_input(node->right(), read);
  const auto is_key = [&](const Expr* condition) {
    return as_join_key(condition, node->right()->columns).has_value();
  };
  if (dialect_ == Postgres && op.kind == JoinKind::Full && !columns_of(op.conditions).empty() &&
      std::ranges::none_of(op.conditions, is_key)) {
    refuse("a FULL JOIN without an equality");
  }

  Select joined;
  if (dialect_ == Spark && with_hints_) joined.hint = spark_hint(choice, first.alias, second.alias);
  // DuckDB builds the second input, and DataFusion the first.
  bool swapped = (dialect_ == DuckDb && choice.build == JoinSide::Left) ||
                 (dialect_ == DataFusion && choice.build == JoinSide::Right);
  if (swapped && dialect_ == DuckDb && !emits_right(op.kind)) {
    swapped = places_every_build_side_ = false;
  }
  if (swapped) std::swap(first, second);
  const bool crosses = op.kind == JoinKind::Inner && op.conditions.empty();
  joined.from = absl::StrCat(
      first.from, kNewLine, crosses ? "CROSS JOIN " : keyword(op.kind, swapped, dialect_),
      second.alias.empty() ? nested(second.from) : second.from,
      crosses ? "" : on_clause(exprs_.join_conditions(op.conditions, node->right()->columns)));
  return joined;
}

QueryWriter::Select QueryWriter::write_exists(const LogicalNode* node, const Join& op,
                                              const ColumnSet& wanted) {
  const ColumnSet read = wanted | columns_of(op.conditions);
  Select outer = readable(node->left(), read);
  Select inner = join_input(node->right(), read);
  inner.where = exprs_.join_conditions(op.conditions, node->right()->columns);
  outer.where.push_back(absl::StrCat(op.kind == JoinKind::Anti ? "NOT " : "", "EXISTS ",
                                     nested(text_of(inner, ColumnSet{}))));
  return outer;
}

// PostgreSQL probes an index under a grouping only if the grouping is correlated.
QueryWriter::Select QueryWriter::write_lateral(const LogicalNode* node, const Join& op,
                                               const ColumnSet& wanted) {
  const ColumnSet read = wanted | columns_of(op.conditions);
  const Select outer = join_input(node->left(), read);
  const LogicalNode* grouping = node->right();
  const size_t probed = grouping->as<Aggregate>()->keys.size();
  PlanBuilder& builder = context_.builder;
  const LogicalNode* correlated = builder.with_inputs(
      grouping, std::array{builder.filter(grouping->input(), op.conditions.first(probed))});
  const Select inner = join_input(correlated, read);
  return {.from =
              absl::StrCat(outer.from, kNewLine, keyword(op.kind, false, dialect_), "LATERAL ",
                           inner.from, on_clause(exprs_.conjuncts(op.conditions.subspan(probed))))};
}

}  // namespace sextant::sql_out
