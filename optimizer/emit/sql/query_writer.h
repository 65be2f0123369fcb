#pragma once

#include <absl/container/flat_hash_set.h>

#include <string>
#include <string_view>
#include <vector>

#include "optimizer/dialects/dialect.h"
#include "optimizer/dialects/expr_writer.h"
#include "optimizer/emit/chosen_tree.h"
#include "optimizer/ir/plan_context.h"

namespace sextant::sql_out {

enum class Pinning : uint8_t {
  None,
  ByForm,      // by the nesting of the SQL and by hints, without the profile's settings
  BySettings,  // by those settings as well
};

// Returns a NativeWriter if the query was bound in the engine's own dialect, and otherwise a
// translator.
std::unique_ptr<ExprWriter> expr_writer(const Dialect& dialect, ExprFactory& exprs);

// Writes the chosen tree as one query, whose joins nest as the tree's do.
class QueryWriter {
 public:
  QueryWriter(PlanContext& context, const ChosenTree& tree, const Dialect& dialect,
              Pinning pinning);

  std::string query();

  // These two are valid only after query() has been called.
  bool needs_utc() const { return exprs_->needs_utc(); }
  bool places_every_build_side() const { return places_every_build_side_; }

 private:
  struct WorkTable {
    std::string name;
    ColumnList columns;
  };

  // A SELECT under construction. Its select list is written last, so that the operators above can
  // add their clauses to it instead of wrapping it in a subquery.
  struct Select {
    std::string from;   // empty for a SELECT without FROM
    std::string alias;  // the alias of `from`, or empty if that is a join
    std::string hint;
    std::vector<std::string> where;
    std::string grouping;
    std::string filler = "1";  // the select list if no column is wanted
    bool computes = false;     // some columns are expressions, which other clauses cannot refer to
    Order order;
    std::string limit;
  };

  struct Output {
    std::string text;
    std::string name;
  };

  // Writes a node. Afterwards `exprs_` has the text of each `wanted` column, for use in the select
  // list of the returned Select.
  Select write(const LogicalNode* node, const ColumnSet& wanted);
  Select write(const LogicalNode* node, const Scan& op, const ColumnSet& wanted);
  Select write(const LogicalNode* node, const Values& op, const ColumnSet& wanted);
  Select write(const LogicalNode* node, const CteScan& op, const ColumnSet& wanted);
  Select write(const LogicalNode* node, const Filter& op, const ColumnSet& wanted);
  Select write(const LogicalNode* node, const Project& op, const ColumnSet& wanted);
  Select write(const LogicalNode* node, const Window& op, const ColumnSet& wanted);
  Select write(const LogicalNode* node, const UnionAll& op, const ColumnSet& wanted);
  Select write(const LogicalNode* node, const Limit& op, const ColumnSet& wanted);
  bool multiplies_when_flattened(std::span<const Assignment> computed);
  std::string row_count(const Expr* count);
  std::string result(const LogicalQuery& query);

  // generator_sql.cc
  Select write(const LogicalNode* node, const Series& op, const ColumnSet& wanted);
  Select write(const LogicalNode* node, const Recursion& op, const ColumnSet& wanted);
  Select write(const LogicalNode* node, const WorkScan& op, const ColumnSet& wanted);
  Select write(const LogicalNode* node, const TableFunction& op, const ColumnSet& wanted);

  // grouping_sql.cc
  Select write(const LogicalNode* node, const Aggregate& op, const ColumnSet& wanted);
  Select write_groups(const LogicalNode* node, const Aggregate& op, const ColumnSet& wanted);
  Select write_grouping_sets(const LogicalNode* node, const Aggregate& op, const ColumnSet& wanted);
  std::string set_index(const Aggregate& op, const ColumnSet& grouped);

  // join_sql.cc
  Select write(const LogicalNode* node, const Join& op, const ColumnSet& wanted);
  Select write_exists(const LogicalNode* node, const Join& op, const ColumnSet& wanted);
  Select write_lateral(const LogicalNode* node, const Join& op, const ColumnSet& wanted);
  void stop_join_filters(const ColumnSet& columns);
  Select join_input(const LogicalNode* input, const ColumnSet& wanted);

  // select_sql.cc
  // Writes the input so that further clauses can be added and can refer to its columns. It becomes
  // a subquery if it computes columns or has a limit.
  Select readable(const LogicalNode* input, const ColumnSet& wanted);
  Select derived(const Select& select, ColumnSet columns);
  // Makes `query` a derived table. It must name each of its columns by name_of().
  Select derived(std::string_view query, const ColumnSet& columns);
  std::vector<Output> outputs(const ColumnSet& columns) const;
  std::string branch_value(ColumnId column) const;
  static std::string text_of(const Select& select, std::span<const Output> list,
                             std::string_view order = {});
  std::string text_of(const Select& select, const ColumnSet& columns) const;
  std::string name_of(ColumnId column) const;
  std::string fresh_name(std::string_view stem);
  [[noreturn]] void refuse(std::string_view construct) const { spelling_.refuse(construct); }
  bool is_native() const { return context_.builder.exprs().is_native(); }

  PlanContext& context_;
  const ChosenTree& tree_;
  const Target& target_;
  const QueryForms& forms_;
  const Spelling& spelling_;
  Pinning pinning_;
  std::unique_ptr<ExprWriter> exprs_;
  absl::flat_hash_set<std::string> table_names_;  // in lower case
  std::vector<std::string> cte_names_;
  std::vector<std::string> with_;
  absl::flat_hash_map<ColumnId, WorkTable> work_tables_;
  // Each computed column's size in terms, once the columns that it reads are substituted.
  absl::flat_hash_map<ColumnId, size_t> flattened_terms_;
  absl::flat_hash_map<ColumnId, std::string> untyped_literals_;
  // The columns that the joins written so far compare, and those from which they are computed. It
  // is filled only under QueryForms::leaks_join_filters; see stop_join_filters().
  ColumnSet joined_on_;
  uint32_t names_made_ = 0;
  bool places_every_build_side_ = true;
};

}  // namespace sextant::sql_out
