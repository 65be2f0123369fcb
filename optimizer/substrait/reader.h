#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/build/plan_draft.h"
#include "optimizer/build/rows.h"
#include "optimizer/ir/plan_context.h"
#include "optimizer/substrait/path.h"
#include "sextant/substrait/v1/plan.pb.h"

namespace sextant::substrait {

template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;
using sql::Rows;

// What a Project without `emit` gives.
enum class ProjectStyle : uint8_t {
  Appending,  // its input's fields and then its expressions, as the specification says
  Replacing,  // its expressions alone, as older DuckDB and DataFusion mean it
};

// Turns one decoded plan into a logical query.
class Reader {
 public:
  Reader(PlanContext& context, const v1::Plan& plan, std::span<const Value> parameters,
         ProjectStyle style, Path& path)
      : context_(context),
        builder_(context.builder),
        exprs_(builder_.exprs()),
        coercion_(exprs_),
        rows_(builder_, coercion_),
        plan_(plan),
        parameters_(parameters),
        style_(style),
        path_(path) {}

  LogicalQuery read();

 private:
  // A relation's input while its expressions are read: the fields that they refer to, and the plan
  // that their subqueries are joined to.
  struct Input {
    sql::PlanDraft draft;
    std::vector<sql::Output> fields;
    std::vector<SortKey> order;
    // Null where window functions are not allowed.
    std::vector<sql::WindowDraft>* windows = nullptr;

    Rows rows() && { return {draft.plan(), std::move(fields), std::move(order)}; }
  };

  struct Enclosing {
    const Input* input = nullptr;
    // False for the left side of a lateral join, which a reference's `steps_out` does not count.
    bool is_subquery = true;
  };

  struct Subtree {
    bool started = false;
    std::optional<uint32_t> cte;
    Rows rows;
  };

  struct Function {
    std::string name;  // in lower case, without its signature
    std::string_view extension;
  };

  // A call of any kind of function.
  struct Call {
    std::string_view name;
    bool standard = false;  // from a standard extension, and not the producer's own
    bool is_ours = false;   // from Sextant's extension
    std::vector<std::string> enums;
    ExprVector args;
    const Repeated<v1::FunctionOption>* options = nullptr;
  };

  // relations.cc
  Rows relation(const v1::Rel& rel, std::string_view field, int index = Path::kNoIndex);
  Input input_of(Rows rows);
  Rows emit(const v1::RelCommon& common, Rows rows);
  bool ends_in_set_index(const std::vector<sql::Output>& fields) const;
  Rows direct(const v1::FilterRel& rel);
  Rows direct(const v1::FetchRel& rel);
  Rows direct(const v1::SortRel& rel);
  Rows direct(const v1::ProjectRel& rel);
  Rows direct(const v1::WindowRel& rel);
  Rows direct(const v1::SetRel& rel);
  Rows filtered(Rows rows, const v1::Expression& condition);
  Rows shared(const v1::ReferenceRel& rel);
  const Expr* fetch_count(const v1::FetchRel& rel);
  const Expr* row_count(const Expr* count);
  const Expr* row_count(const v1::Expression& count);

  // tables.cc
  Rows direct(const v1::ReadRel& rel);
  Rows named_table(const v1::ReadRel& rel);
  Rows virtual_table(const v1::ReadRel& rel);

  // joins.cc
  Rows direct(const v1::CrossRel& rel);
  Rows direct(const v1::JoinRel& rel);
  Rows direct(const v1::NestedLoopJoinRel& rel);
  Rows direct(const v1::HashJoinRel& rel);
  Rows direct(const v1::MergeJoinRel& rel);
  Rows lateral(const v1::JoinRel& rel);
  Rows logical_join(const v1::JoinRel& rel, Rows left, Rows right);
  template <typename KeyedJoin>
  Rows keyed_join(const KeyedJoin& rel);
  Rows join(v1::JoinRel::JoinType type, Rows left, Rows right, const v1::Expression* condition,
            ExprVector keys = {});
  Rows mark_join(Rows kept, const LogicalNode* other, const Expr* condition);

  // aggregates.cc
  Rows direct(const v1::AggregateRel& rel);
  std::vector<ColumnSet> grouping_sets(const v1::AggregateRel& rel, Input& input,
                                       std::vector<ColumnId>& keys);
  AggregateCall aggregate_call(const Call& call, v1::AggregationInvocation invocation);
  const Expr* aggregate_result(const Call& call, ColumnId column, const v1::Type& declared);
  const Expr* window_function(const v1::WindowFunction& function,
                              const Repeated<v1::Expression>& partition,
                              const Repeated<v1::SortField>& order, Input& input);
  Frame frame(const v1::WindowFunction& function, std::span<const sql::SortExpr> order,
              Input& input);

  // expressions.cc
  const Expr* expression(const v1::Expression& expr, Input& input);
  ExprVector expressions(const Repeated<v1::Expression>& list, Input& input);
  ExprVector repeatable(const Repeated<v1::Expression>& list, Input& input);
  const Expr* field(const v1::FieldReference& reference,
                    const std::vector<sql::Output>& fields) const;
  const Expr* outer_field(const v1::FieldReference& reference) const;
  const Expr* conditional(const v1::Expression& expr, Input& input);
  const Expr* cast(const v1::Expression::Cast& cast, Input& input);
  const Expr* parameter(const v1::Expression::Parameter& parameter);
  const Expr* subquery(const v1::Subquery& subquery, Input& input);
  std::vector<sql::SortExpr> sort_exprs(const Repeated<v1::SortField>& sorts, Input& input);

  // functions.cc
  void declare_functions();
  template <typename Message>
  Call call_of(const Message& function, Input& input);
  Call named_call(uint32_t anchor, const Repeated<v1::FunctionOption>& options) const;
  const Expr* scalar_function(const v1::ScalarFunction& function, Input& input);
  const Expr* sql_function(const Call& call);
  const Expr* built_in(Call& call, Input& input);
  const Expr* extract(const Call& call);
  static std::string_view option(const Call& call, std::string_view name);

  PlanContext& context_;
  PlanBuilder& builder_;
  ExprFactory& exprs_;
  sql::Coercion coercion_;
  sql::RowsBuilder rows_;
  const v1::Plan& plan_;
  std::span<const Value> parameters_;
  ProjectStyle style_;
  Path& path_;

  absl::flat_hash_map<uint32_t, Function> functions_;
  absl::flat_hash_map<uint32_t, std::vector<sql::Output>> anchored_;
  std::vector<Enclosing> enclosing_;
  std::vector<Subtree> subtrees_;
  std::vector<Cte> ctes_;
  ColumnSet set_indexes_;
};

template <typename Message>
Reader::Call Reader::call_of(const Message& function, Input& input) {
  Call call = named_call(function.function_reference(), function.options());
  if (function.arguments().empty()) call.args = expressions(function.args(), input);
  for (const v1::FunctionArgument& argument : function.arguments()) {
    if (argument.has_enum_()) {
      call.enums.push_back(absl::AsciiStrToLower(argument.enum_()));
    } else {
      call.args.push_back(expression(argument.value(), input));
    }
  }
  return call;
}

// Throws if there is no such field.
const sql::Output& field_at(const std::vector<sql::Output>& fields, int64_t index);

}  // namespace sextant::substrait
