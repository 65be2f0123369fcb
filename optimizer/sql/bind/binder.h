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
#include "optimizer/build/native_coercion.h"
#include "optimizer/dialects/reader.h"
#include "optimizer/dialects/target.h"
#include "optimizer/ir/plan_context.h"
#include "optimizer/sql/bind/block.h"
#include "optimizer/sql/bind/call_lookup.h"
#include "optimizer/sql/bind/transcript.h"
#include "optimizer/sql/parse/source.h"

namespace sextant::sql {

// Whose semantics a query is bound with.
enum class Goal : uint8_t {
  Translation,  // Sextant's own, for its executor or another engine
  NativePlan,   // those of the engine whose dialect the query is in
  NativeSql,    // the same, but the original text can be returned if no plan can express it
};

// Thrown when a query that is bound for its own engine has something that only Sextant has, such as
// one of its functions. The query is then bound again, to be translated.
struct NeedsTranslation : std::exception {};

// What a statement shares with the views and defaults that it expands.
struct BindState {
  BindState(PlanContext& plan_context, std::span<const Value> parameter_values,
            Goal binding_goal = Goal::Translation)
      : context(plan_context),
        parameters(parameter_values),
        goal(binding_goal),
        own_coercion(plan_context.builder.exprs(),
                     dialect_of(plan_context.settings.dialect).reader().rules().coercion),
        natives(plan_context.builder),
        native_coercion(plan_context.builder.exprs(), natives, own_coercion),
        coercion(goal == Goal::Translation ? own_coercion : native_coercion),
        rows(plan_context.builder, coercion) {}

  PlanContext& context;
  std::span<const Value> parameters;
  Goal goal;
  Coercion own_coercion;
  NativeBuilder natives;
  NativeCoercion native_coercion;
  Coercion& coercion;  // `own_coercion` or `native_coercion`, according to the goal
  RowsBuilder rows;
  std::vector<Cte> ctes;
  std::vector<const View*> open_views;
  ColumnSet shared_columns;   // the columns that USING has merged
  size_t expanded_bytes = 0;  // SQL text of the views and correlated CTEs expanded so far
  int depth = 0;
};

std::vector<Identifier> identifiers(ast::Path path);

// A placeholder for the name of a result column, when only the engine knows what it would be.
inline constexpr std::string_view kEngineNamed = "?unnamed?";

// Turns the syntax tree of one text, such as a request's or a view's, into logical plans and
// expressions.
class Binder {
 public:
  // A bound FROM clause, or a part of one.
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
      : Binder(state, source, search_path, text, state.goal != Goal::Translation) {}

  Rows query(const ast::Query& query, Block* outer = nullptr);
  Rows values(const ast::Values& values, Block* outer, CellBinder bind_cell);
  From scan(std::shared_ptr<const Table> table, const ast::Name& alias, bool only = false);
  // Cross joins the items, starting from `first` if that has a plan.
  From from_list(From first, ast::FromItems items, Block* outer);
  Block open_block(From from, Block* outer, Clause clause);
  void where(const ast::Expr* condition, Block& block);
  const Expr* bind(const ast::Expr& expr, Block& block);
  // Binds the fields of a row or the columns of a subquery. Any other expression is a single field.
  ExprVector bind_row(const ast::Expr& expr, Block& block);
  // Throws NotFound.
  Relation relation(ast::Path path);
  DataType known_type(const ast::TypeName& name) const;
  // Records the text's operators as facts, if the engine lets its users define operators.
  void note_operators();

 private:
  class Descent;

  struct VisibleCte {
    const ast::Cte* syntax = nullptr;
    Rows body;         // has no plan until the definition, or a recursive one's seed, is bound
    size_t bytes = 0;  // the size of its text, plus all the text that it expands
    std::optional<uint32_t> number;  // its index in BindState::ctes, once it is read
    bool used = false;
  };

  Binder(BindState& state, const Source& source, std::span<const std::string> search_path,
         Text text, bool is_native)
      : state_(state),
        builder_(state.context.builder),
        exprs_(builder_.exprs()),
        coercion_(is_native ? state.native_coercion : state.own_coercion),
        source_(source),
        syntax_(source.syntax()),
        reader_(dialect_of(source.dialect).reader()),
        engine_(is_native ? dialect_of(source.dialect).target() : nullptr),
        search_path_(search_path),
        text_(text) {}

  bool is_native() const { return engine_ != nullptr; }
  ExprKit kit(Block& block) { return {exprs_, coercion_, block.draft}; }
  bool is_redefined(std::string_view name) const {
    return reader_.meaning_of(name) == Meaning::Redefined;
  }
  // An engine that does not fold names gives them back in the case that they were written in.
  std::string_view spelt(const ast::Name& name) const {
    return is_native() && !name.written.empty() ? name.written : name.text;
  }
  // Handles a construct that a plan cannot express. If the goal is SQL for the query's own engine,
  // that SQL will be the original text. Otherwise this throws Unimplemented.
  void leave_to_engine(Offset at, std::string_view construct);
  // Refuses a built-in function or operator to which the dialect may give another meaning.
  void check_meaning(std::string_view name) const;

  // bind_query.cc
  void with(const ast::Query& query, Block* outer);
  void name_outputs(Rows& body, const ast::Cte& cte) const;
  Rows read_cte(VisibleCte& cte, Offset at);
  Rows expand_view(const View& view, Offset at);
  void charge_expansion(size_t bytes, Offset at);
  Rows set_chain(const ast::SetChain& chain, Block* outer);
  void align_by_name(Rows& left, Rows& right);
  Rows sorted(Rows rows, ast::SortItems order, Block* outer);
  Rows limited(Rows rows, const ast::Query& query, Block* outer);
  const Expr* row_count(const ast::Expr* expr, Block& block, std::string_view clause);

  // bind_recursion.cc
  Rows recursive_query(size_t slot, Block* outer);

  // bind_table_function.cc
  From table_function(const ast::TableFunction& function, const ast::FromItem& item,
                      Block* lateral);
  From series(const ast::TableFunction& function, const ast::FromItem& item, Block* lateral);
  std::vector<Column> function_columns(const ast::Call& call, const CallFacts& facts,
                                       const ast::FromItem& item) const;
  const Expr* call_for_rows(const ast::Expr& expr, const CallFacts& facts, std::string_view suffix,
                            Block& block);
  ColumnId function_column(const Column& column, const Expr* call);
  const Expr* set_call(const ast::Expr& expr, const CallFacts& facts, Block& block);

  // bind_from.cc
  From from_item(const ast::FromItem& item, Block* outer, Block* lateral);
  VisibleCte* cte_named(const Identifier& name);
  From named_table(const ast::NamedTable& table, const ast::FromItem& item);
  From as_range(Rows rows, std::string_view name);
  void rename(From& from, const ast::FromItem& item);
  void note_all_columns(std::span<const Range> ranges);

  // bind_join.cc
  From join_chain(const ast::JoinChain& chain, Block* outer, Block* lateral);
  From join(From left, const From& right, const ast::JoinStep& step, Block* outer);
  From join_using(From left, const From& right, const ast::JoinStep& step);
  const Expr* shared_value(const Expr* first, const Expr* second, JoinKind kind);
  From join_as_of(From left, const From& right, const ast::JoinStep& step, Block* outer);
  From item_beside(From& left, const ast::FromItem& item, Block* outer, Block* lateral);

  // bind_select.cc
  Rows select(const ast::Select& select, ast::SortItems written_order, Block* outer);
  void select_list(std::span<const ast::SelectItem> items, Block& block);
  std::string_view unaliased_name(const ast::Expr& expr, const Expr* bound, Block& block);
  std::vector<SortExpr> order_by(ast::SortItems items, Block& block);
  Output* referenced_output(const ast::Expr& expr, Block& block);
  const Expr* output_or_expr(const ast::Expr& expr, Block& block);
  const Expr* condition(const ast::Expr* expr, Block& block, Clause clause);
  std::vector<SortKey> distinct(Block& block, std::span<const SortExpr> order,
                                ast::SortItems written);

  // bind_star.cc
  void expand_star(const ast::Star& star, Offset at, Block& block);
  const Expr* whole_row(const Range& range, Offset at);

  // bind_grouping.cc
  ColumnSet keys_of_all(Block& block);
  std::vector<ColumnSet> grouping_sets(const ast::Select& select, Block& block);
  std::vector<ColumnSet> grouping_element(const ast::Grouping& element, Block& block);
  ColumnId grouping_key(const ast::Expr& expr, Block& block);

  // bind_name.cc
  const Expr* bind_node(const ast::ColumnRef& node, Offset at, Block& block);
  const Expr* qualified_column(ast::Path path, Block& block);
  const Expr* field_of(const NamedColumn& column, ast::Path fields);
  const Expr* aliased_value(const ast::Name& name, Block& block);
  const Expr* alias_over_column(const ast::Name& name, ColumnId column, Block& block);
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
  const Expr* bind_node(const ast::Special& node, Offset at, Block& block);
  uint32_t parameter_number(const ast::Parameter& node) const;
  const Expr* bind_parts(const ast::Expr& expr, Block& block);
  const Expr* rounded_time(const Expr* time, uint32_t digits, Block& block);
  std::pair<const LogicalNode*, ExprVector> subquery(const ast::Query& query, Block& block);

  // bind_call.cc
  const Expr* bind_node(const ast::Call& node, Offset at, Block& block);
  const Expr* special_form(const ast::Call& call, Block& block);
  AggregateDraft aggregate_draft(const AggregateFunction& function, const ast::Call& call,
                                 Block& block);
  const Expr* aggregate(const AggregateFunction& function, const ast::Call& call, Block& block);
  const Expr* add_aggregate(AggregateDraft draft, bool takes_input_order, Block& block);
  const Expr* grouping_call(const ast::Call& call, Offset at, Block& block);
  std::vector<SortExpr> sort_exprs(ast::SortItems items, Block& block);

  // bind_window.cc
  const Expr* window_call(const ast::Call& call, Offset at, Block& block);
  void frame_window(const ast::Call& call, WindowDraft& draft, Block& block);
  const Expr* add_window(WindowDraft draft, Offset at, Block& block);
  ast::Window resolve_window(const ast::Window& window, std::span<const ast::Window> named) const;
  Frame frame(const ast::Frame& frame, std::span<const SortExpr> order, Block& block);

  // bind_native.cc
  const Expr* bind_native(const ast::Expr& expr, Block& block);
  bool is_structural(const ast::Expr& expr) const;
  const Expr* native_expression(const ast::Expr& expr, const CallFacts& facts, Block& block);
  const Expr* native_null_test(const ast::IsNull& test, Block& block);
  void note_hidden_columns(const ast::Expr& argument, const Block& block);
  ExprVector bind_holes(const Transcript& transcript, Block& block);
  const Expr* like(const ast::Expr& expr, std::span<const ast::Expr* const> holes, ExprList args);
  NativeTraits unknown_traits(const ast::Expr& expr, const CallFacts& facts, const NativeText& text,
                              ExprList args);
  void type_cast(const ast::Cast& cast, const NativeText& text, ExprList args,
                 NativeTraits& traits);

  // bind_native_call.cc
  void note_function(const ast::Call& call, const CallFacts& facts, FunctionFact fact);
  CallFacts facts_of(const ast::Call& call, CallPlace place = CallPlace::SelectList);
  const Expr* native_call(const ast::Expr& expr, Block& block);
  AggregateCall native_aggregate(const ast::Expr& expr, const CallFacts& facts, Block& block);
  AggregateCall simple_aggregate(const AggregateFunction& own, ExprVector args);
  const Expr* mean_from_parts(const AggregateCall& mean, Block& block);
  WindowCall native_window_call(const ast::Expr& expr, const CallFacts& facts, Block& block);
  const Expr* native_grouping(const ast::Call& call, Offset at, Block& block);

  BindState& state_;
  PlanBuilder& builder_;
  ExprFactory& exprs_;
  Coercion& coercion_;
  Source source_;
  const Syntax& syntax_;
  const Reader& reader_;
  const Target* engine_;  // null unless the query is bound natively, for this engine
  std::span<const std::string> search_path_;
  Text text_;
  std::vector<VisibleCte> visible_ctes_;
  // The SELECT that an EXISTS is testing, which therefore needs no columns.
  const ast::Select* tested_for_rows_ = nullptr;
  // While like() binds an expression, this maps its operands to their placeholders.
  absl::flat_hash_map<const ast::Expr*, const Expr*> stand_ins_;
};

// Limits the binder's depth of recursion. The parser's limit on nesting is not enough, because a
// chain of operators or of views recurses without nesting in the text.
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

// Throws ResourceExhausted if `length` exceeds kMaxListLength.
void check_list_length(size_t length, std::string_view items);

}  // namespace sextant::sql
