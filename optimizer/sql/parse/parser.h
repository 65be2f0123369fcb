#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "optimizer/sql/parse/ast_statement.h"
#include "optimizer/sql/parse/token_cursor.h"

namespace sextant::sql {

// A recursive-descent parser that never backtracks, with precedence climbing for expressions. The
// syntax tree points into the source's text and the arena.
class Parser : TokenCursor {
 public:
  using TokenCursor::TokenCursor;

  // Each of these fails unless it consumes the whole text.
  const ast::Statement* whole_statement();
  const ast::Query* whole_query();
  const ast::Expr* whole_expression();
  // Reads a query, or an INSERT or CREATE TABLE AS around one. Only the query is parsed, and the
  // rest is kept as text.
  ast::EmbeddedQuery embedded_query();

 private:
  // Sets `expr->written` to the tokens from `first` to the cursor, and to the operands that were
  // parsed among them.
  const ast::Expr* written(const Token& first, const ast::Expr* expr,
                           Precedence precedence = Precedence::Atom);
  // Forgets the operands from `first` on, because they are part of a literal or of a subquery.
  void drop_operands(const Token& first);

  // parse_operator.cc
  const ast::Expr* expression(Precedence above = Precedence::None);
  ast::Exprs expressions();
  const ast::Expr* prefix_expression();
  Precedence infix_precedence() const;
  const ast::Expr* infix_expression(const ast::Expr* left, Precedence precedence);
  const ast::Expr* connective(const ast::Expr* first, Precedence precedence);
  const ast::Expr* is_test(const ast::Expr* left);
  const ast::Expr* comparison(const ast::Expr* left);
  const ast::Expr* membership(const ast::Expr* left);
  const ast::Expr* pattern_match(const ast::Expr* left);
  const ast::Expr* quantified_operator(Offset start);
  const ast::Expr* postfix(const ast::Expr* left);
  const ast::Expr* arrow(const ast::Expr* left);
  const ast::Expr* make(Offset at, const ast::Expr::Node& node);
  const ast::Expr* make_operator(Offset at, std::string_view name,
                                 std::initializer_list<const ast::Expr*> args);
  const ast::Expr* make_string(Offset at, std::string_view text);
  const ast::Expr* make_number(Offset at, std::string_view text);
  const ast::Expr* negate_if(bool negated, const ast::Expr* expr);

  // parse_primary.cc
  const ast::Expr* primary();
  const ast::Expr* unmarked_primary();
  const ast::Expr* parenthesized();
  const ast::Expr* keyword_expression();
  const ast::Expr* case_expression();
  const ast::Expr* interval_literal();
  const ast::Expr* column_or_call();

  // parse_collection.cc
  const ast::Expr* array_expression();
  const ast::Expr* list_literal(Offset start);
  const ast::Expr* struct_literal(Offset start);
  const ast::Expr* lambda_expression();
  void subscripts();

  // parse_call.cc
  const ast::Expr* call(const Token& first, ast::Call node);
  const ast::Expr* argument(ast::Call& call);
  void null_treatment(ast::Call& call);
  void within_group(ast::Call& call);
  bool keyword_arguments(ast::Call& call);
  bool at_unit_argument() const;
  void trim_arguments(ast::Call& call);
  ast::Window window();
  ast::Frame frame();
  ast::FrameBound frame_bound();
  ast::SortItems sort_items();

  // parse_type.cc
  bool at_typed_literal() const;
  const ast::TypeName* type_name();
  void type_modifiers(ast::TypeName& type);

  // parse_query.cc
  bool at_query(size_t ahead = 0) const;
  bool at_subquery() const;
  const ast::Query* query();
  const ast::Query* subquery();
  ast::Cte cte();
  ast::Query set_chain(bool intersections);
  ast::Query simple_query();
  void query_tail(ast::Query& query);
  void fetch_clause(ast::Query& query);
  void engine_clauses(ast::Query& query);
  void group_by(ast::Select& select);
  std::span<const ast::StarChange> star_changes();
  ast::Query select();
  ast::SelectItem select_item();
  ast::Grouping grouping();
  ast::Grouping grouping_set();

  // parse_from.cc
  ast::FromItems from_list();
  const ast::FromItem* joined_table();
  std::optional<ast::JoinStep> join_step();
  bool join_operator(ast::JoinStep& step);
  bool at_filtering_join() const;
  bool at_bare_alias() const;
  const ast::FromItem* table_primary();
  const ast::FromItem* lateral_view();
  bool at_table_function() const;
  void column_aliases(ast::FromItem& item);
  void sample(ast::FromItem& item);

  // parse_statement.cc
  ast::Statement::Node statement();
  ast::Explain explain();
  ast::Insert insert();
  ast::Modify modify(bool is_update);
  ast::Statement::Node create();
  ast::CreateView create_view(bool or_replace);
  ast::Statement::Node drop();
  ast::Truncate truncate();
  ast::Analyze analyze();
  const Set* set(bool reset);

  // parse_table.cc
  ast::Statement::Node create_table(bool foreign);
  void table_elements(ast::CreateTable& table);
  ast::ColumnDefinition column_definition(std::vector<ast::Constraint>& constraints);
  bool column_option(ast::ColumnDefinition& column);
  ast::ColumnDefault column_default();
  bool table_option(ast::CreateTable& table);
  bool ignored_option();
  ast::Distribution distribution();
  ast::CollectStatistics collect_statistics();

  // parse_alter.cc
  ast::AlterTable alter_table();
  ast::Alteration alteration();
  ast::AddColumn added_column();
  ast::Alteration altered_column(Offset start);

  // parse_partition.cc
  void partitioning(ast::CreateTable& table);
  ast::PartitionBound partition_bound();
  ast::Partition partition(ast::Name partition_name);
  ast::AlterTable partition_of(ast::Path partition_name);

  // parse_function.cc
  ast::Name function_name();
  std::span<const ast::TypeName* const> parameter_types();
  ast::CreateFunction create_function(bool or_replace);
  bool function_option(ast::CreateFunction& function);
  ast::DropFunction drop_function();

  // parse_constraint.cc
  bool at_table_constraint() const;
  ast::Constraint constraint(const ast::Name* column = nullptr);
  void references(ast::Constraint& constraint);
  void constraint_options(ast::Constraint& constraint);
  ast::Names index_columns();
  void index_method();
  ast::AlterTable create_index(bool unique);

  // The expressions that have been parsed but are not yet part of a larger one.
  std::vector<ast::Operand> operands_;
  uint32_t question_marks_ = 0;
};

}  // namespace sextant::sql
