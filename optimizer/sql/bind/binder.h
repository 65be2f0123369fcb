#pragma once

#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "optimizer/ast/ast.h"
#include "optimizer/ir/plan_context.h"
#include "optimizer/sql/bind/block.h"
#include "optimizer/sql/bind/dialect_forms.h"
#include "optimizer/sql/bind/dialect_vocabulary.h"
#include "optimizer/sql/parse/source.h"

namespace sextant::sql {

// What a statement shares with the views and defaults that it expands.
struct BindState {
  BindState(PlanContext& plan_context, std::span<const Value> parameter_values)
      : context(plan_context),
        parameters(parameter_values),
        coercion(plan_context.builder.exprs(), plan_context.settings.dialect),
        rows(plan_context.builder, coercion) {}

  PlanContext& context;
  std::span<const Value> parameters;
  Coercion coercion;
  RowsBuilder rows;
  std::vector<Cte> ctes;
  std::vector<const View*> open_views;
  size_t expanded_bytes = 0;  // of views and correlated CTEs
  int depth = 0;
};

std::vector<Identifier> identifiers(ast::Path path);

// Turns the syntax of one text into logical plans and expressions.
class Binder {
 public:
  // What a part of FROM comes to.
  struct From {
    const LogicalNode* plan = nullptr;
    Scope scope;
    std::vector<SortKey> order;
  };
  using CellBinder = absl::FunctionRef<const Expr*(const ast::Expr&, size_t column, Block&)>;

  // Stored text, such as a view's, takes no parameters.
  enum class Text : uint8_t { Request, Stored };

  Binder(BindState& state, const Source& source, std::span<const std::string> search_path,
         Text text)
      : state_(state),
        builder_(state.context.builder),
        exprs_(builder_.exprs()),
        coercion_(state.coercion),
        source_(source),
        search_path_(search_path),
        text_(text) {}

  Rows query(const ast::Query& query, Block* outer = nullptr);
  Rows values(const ast::Values& values, Block* outer, CellBinder bind_cell);
  From scan(std::shared_ptr<const Table> table, const ast::Name& alias);
  // Joins the items to `first`, if it has a plan.
  From from_list(From first, ast::FromItems items, Block* outer);
  Block open_block(From from, Block* outer, Clause clause);
  void where(const ast::Expr* condition, Block& block);
  const Expr* bind(const ast::Expr& expr, Block& block);
  // The fields of a row or a subquery; anything else is one field.
  ExprVector bind_row(const ast::Expr& expr, Block& block);
  // Throws NotFound.
  Relation relation(ast::Path path);
  DataType known_type(const ast::TypeName& name) const;

 private:
  class Descent;

  struct VisibleCte {
    const ast::Cte* syntax = nullptr;
    Rows body;                       // without a plan until its definition, or its seed, is bound
    size_t bytes = 0;                // of its text, with all that it expands
    std::optional<uint32_t> number;  // once it is read
    bool used = false;
  };

  DialectForms dialect_forms(Block& block) {
    return {source_.dialect, exprs_, coercion_, block.draft};
  }
  bool is_redefined(std::string_view name) const {
    return meaning_in(source_.dialect, name) == Meaning::Redefined;
  }
  // Refuses a built-in function or operator to which the dialect may give another meaning.
  void check_meaning(std::string_view name) const;

  // bind_query.cc
  void with(const ast::Query& query, Block* outer);
  void name_outputs(Rows& body, const ast::Cte& cte) const;
  Rows read_cte(VisibleCte& cte, Offset at);
  Rows expand_view(const View& view, Offset at);
  void charge_expansion(size_t bytes, Offset at);
  Rows set_chain(const ast::SetChain& chain, Block* outer);
  Rows sorted(Rows rows, ast::SortItems order, Block* outer);
  Rows limited(Rows rows, const ast::Query& query, Block* outer);
  const Expr* row_count(const ast::Expr* expr, Block& block, std::string_view clause);

  // bind_recursion.cc
  Rows recursive_query(size_t slot, Block* outer);

  // bind_function.cc

  // bind_from.cc
  From from_item(const ast::FromItem& item, Block* outer, Block* lateral);
  VisibleCte* cte_named(const Identifier& name);
  From named_table(const ast::NamedTable& table, const ast::FromItem& item);
  From series(const ast::TableFunction& function, const ast::FromItem& item, Block* lateral);
  From as_range(Rows rows, std::string_view name);
  void rename(From& from, const ast::FromItem& item);

  // bind_join.cc
  From join_chain(const ast::JoinChain& chain, Block* outer, Block* lateral);
  From join(From left, const From& right, const ast::JoinStep& step, Block* outer);
  From join_using(From left, const From& right, const ast::JoinStep& step);
  From item_beside(From& left, const ast::FromItem& item, Block* outer, Block* lateral);

  // bind_select.cc
  Rows select(const ast::Select& select, ast::SortItems order_by, Block* outer);
  void select_list(std::span<const ast::SelectItem> items, Block& block);
  void expand_star(const ast::Star& star, Block& block);
  Output* referenced_output(const ast::Expr& expr, Block& block);
  const Expr* output_or_expr(const ast::Expr& expr, Block& block);
  const Expr* condition(const ast::Expr* expr, Block& block, Clause clause);
  std::vector<SortKey> distinct(Block& block, std::span<const SortExpr> order,
                                ast::SortItems written);

  // bind_grouping.cc
  std::vector<ColumnSet> grouping_sets(const ast::Select& select, Block& block);
  std::vector<ColumnSet> grouping_element(const ast::Grouping& element, Block& block);
  ColumnId grouping_key(const ast::Expr& expr, Block& block);

  // bind_name.cc
  const Expr* bind_node(const ast::ColumnRef& node, Offset at, Block& block);
  Output* output_named(const ast::Name& name, Block& block) const;
  const Range& range_named(ast::Path qualifier, const Block& block) const;
  [[noreturn]] void fail_unknown_column(ast::Path path, const Block& block) const;

  // bind_expr.cc
  ExprVector bind_all(ast::Exprs exprs, Block& block);
  ExprVector repeatable_row(const ast::Expr& expr, Block& block);
  const Expr* bind_node(const ast::Star& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Constant& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Parameter& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Default& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Operator& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Cast& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Compare& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Connective& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Not& node, Offset at, Block& block);
  const Expr* bind_node(const ast::IsNull& node, Offset at, Block& block);
  const Expr* bind_node(const ast::IsTruth& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Between& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Quantified& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Exists& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Subquery& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Case& node, Offset at, Block& block);
  const Expr* bind_node(const ast::Row& node, Offset at, Block& block);
  std::pair<const LogicalNode*, ExprVector> subquery(const ast::Query& query, Block& block);

  // bind_call.cc
  const Expr* bind_node(const ast::Call& node, Offset at, Block& block);
  const Expr* special_form(const ast::Call& call, Block& block);
  AggregateDraft aggregate_draft(const AggregateFunction& function, const ast::Call& call,
                                 Block& block);
  const Expr* aggregate(const AggregateFunction& function, const ast::Call& call, Block& block);
  const Expr* grouping_call(const ast::Call& call, Offset at, Block& block);
  std::vector<SortExpr> sort_exprs(ast::SortItems items, Block& block);

  // bind_window.cc
  const Expr* window_call(const ast::Call& call, Offset at, Block& block);
  ast::Window resolve_window(const ast::Window& window, std::span<const ast::Window> named) const;
  Frame frame(const ast::Frame& frame, std::span<const SortExpr> order, Block& block);

  BindState& state_;
  PlanBuilder& builder_;
  ExprFactory& exprs_;
  Coercion& coercion_;
  Source source_;
  std::span<const std::string> search_path_;
  Text text_;
  std::vector<VisibleCte> visible_ctes_;
};

// Bounds the recursion of binding, which chains of operators and of views carry past the nesting of
// the text.
class Binder::Descent {
 public:
  Descent(Binder& binder, Offset at);
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { --depth_; }

 private:
  int& depth_;
};

// Throws InvalidArgument with the parts of a message. The enclosing expression gives the position.
template <typename... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  throw Error(ErrorCode::InvalidArgument, absl::StrCat(parts...));
}

[[noreturn]] void fail_unknown_function(std::string_view name);

// Throws ResourceExhausted past kMaxListLength.
void check_list_length(size_t length, std::string_view items);

}  // namespace sextant::sql
