#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/ir/ctes.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/verifier.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

class LogicalVerifier {
 public:
  LogicalVerifier(const PlanBuilder& builder, const LogicalQuery& query, std::string_view step)
      : exprs_(builder.exprs()), query_(query), step_(step) {}

  void check_query() {
    check_root(query_.root);
    for (const uint32_t cte : live_ctes(query_)) check_root(query_.ctes[cte].root);
    for (const ResultColumn& result : query_.result) {
      require(query_.root->columns.contains(result.column), "a result column is missing");
    }
    require(query_.root->columns.contains(columns_of(query_.order)), "a sort column is missing");
  }

 private:
  void require(bool holds, std::string_view fault) const {
    if (holds) return;
    throw Error(ErrorCode::Internal, absl::StrCat("malformed plan after ", step_, ": ", fault));
  }

  DataType type_of(ColumnId column) const { return exprs_.info(column).type; }

  void check_root(const LogicalNode* root) {
    require(root->outer_columns.empty(), "a column is read where it is not visible");
    for_each_node(root, [this](const LogicalNode* node) { check_node(node); });
  }

  void check_node(const LogicalNode* node) {
    const ColumnSet defined = columns_defined(node);
    require(!defined.intersects(defined_), "a column is defined twice");
    defined_ |= defined;

    ColumnSet visible;
    for (const LogicalNode* input : node->inputs) visible |= input->columns;
    for_each_expr(node->op, [&](const Expr* expr) {
      check_expr(expr);
      visible |= expr->columns;
    });
    require(visible.contains(columns_read(node->op)), "an operator names a missing column");
    std::visit([&](const auto& op) { check_operator(op, node); }, node->op);
  }

  void check_expr(const Expr* expr) const {
    const auto all_of_type = [&](DataType type) {
      return std::ranges::all_of(expr->args, [&](const Expr* arg) { return arg->type == type; });
    };
    if (expr->kind == ExprKind::Compare || expr->kind == ExprKind::InList) {
      require(all_of_type(expr->args[0]->type), "compared values differ in type");
    } else if (expr->kind == ExprKind::Case) {
      for (size_t i = 0; i + 1 < expr->args.size(); i += 2) {
        require(expr->args[i]->type == kBool && expr->args[i + 1]->type == expr->type,
                "a CASE branch has the wrong type");
      }
    } else if (expr->kind >= ExprKind::Not) {
      require(all_of_type(expr->type), "an argument has the wrong type");
    }
    for (const Expr* arg : expr->args) check_expr(arg);
  }

  void check_conditions(ExprList conditions) const {
    for (const Expr* condition : conditions) {
      require(condition->type == kBool, "a condition is not boolean");
    }
  }

  void check_same_types(ColumnList columns, ColumnList sources) const {
    const auto type = [this](ColumnId column) { return type_of(column); };
    require(std::ranges::equal(columns, sources, {}, type, type), "renamed columns differ in type");
  }

  void check_operator(const auto& /*op*/, const LogicalNode* /*node*/) const {}

  void check_operator(const Values& values, const LogicalNode* /*node*/) const {
    require(values.cells.size() == values.row_count * values.columns.size(), "ragged VALUES");
    for (size_t i = 0; i < values.cells.size(); ++i) {
      require(values.cells[i]->type == type_of(values.columns[i % values.columns.size()]),
              "a VALUES cell has the wrong type");
    }
  }

  void check_operator(const CteScan& scan, const LogicalNode* /*node*/) const {
    const LogicalNode* source = query_.ctes.at(scan.cte).root;
    require(source->columns.contains(ColumnSet(scan.sources)), "a CTE lacks a column that is read");
    check_same_types(scan.columns, scan.sources);
  }

  void check_operator(const Filter& filter, const LogicalNode* /*node*/) const {
    check_conditions(filter.conjuncts);
  }

  void check_operator(const Project& project, const LogicalNode* node) const {
    require(node->input()->columns.contains(project.kept), "a kept column is missing");
    for (const auto& [column, expr] : project.computed) {
      require(type_of(column) == expr->type, "a computed column has the wrong type");
    }
  }

  void check_operator(const Join& join, const LogicalNode* node) const {
    check_conditions(join.conditions);
    require(!node->left()->outer_columns.intersects(node->right()->columns),
            "a join's left input reads its right");
    require(join.test == nullptr || join.kind == JoinKind::Mark || join.kind == JoinKind::Anti,
            "this kind of join takes no test");
  }

  void check_operator(const Aggregate& aggregate, const LogicalNode* node) const {
    require(node->input()->columns.contains(aggregate.keys), "a grouping key is missing");
    require(
        aggregate.grouping_sets.empty() || aggregate.key_outputs.size() == aggregate.keys.size(),
        "grouping sets need an output for each key");
  }

  void check_operator(const Recursion& recursion, const LogicalNode* node) const {
    require(!node->left()->outer_columns.contains(recursion.table),
            "a seed reads its own work table");
    check_operator(recursion.rows, node);
  }

  void check_operator(const UnionAll& union_all, const LogicalNode* node) const {
    require(union_all.sources.size() == node->inputs.size(), "a union's input has no columns");
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      require(node->inputs[i]->columns.contains(ColumnSet(union_all.sources[i])),
              "a union's input lacks a column");
      check_same_types(union_all.columns, union_all.sources[i]);
    }
  }

  const ExprFactory& exprs_;
  const LogicalQuery& query_;
  std::string_view step_;
  ColumnSet defined_;
};

}  // namespace

void verify(const PlanBuilder& builder, const LogicalQuery& query, std::string_view after_step) {
  LogicalVerifier(builder, query, after_step).check_query();
}

}  // namespace sextant
