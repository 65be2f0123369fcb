#pragma once

#include <initializer_list>
#include <memory>
#include <string_view>
#include <vector>

#include "optimizer/ir/arena.h"
#include "optimizer/ir/expr_factory.h"
#include "optimizer/ir/facts.h"
#include "optimizer/ir/logical.h"

namespace sextant {

// Every pass recurses over the plan. For a plan of this depth, that needs less stack than
// kPlannerStackBytes.
inline constexpr uint32_t kMaxPlanDepth = 4'000;
inline constexpr size_t kPlannerStackBytes = size_t{256} << 20;

// The bound keys and predicate of a partial or expression index. They read the columns of `source`,
// a scan that is made just for them and is in no plan.
struct IndexTerms {
  const Index* index = nullptr;
  TableRef source;
  ExprList keys;
  ExprList predicate;
};

// Makes the logical nodes of one query, and owns the memory of all its plans. The named methods,
// such as filter() and join(), copy the lists that they are given. An operator passed to make()
// must already have its lists in the arena.
class PlanBuilder {
 public:
  PlanBuilder() : exprs_(arena_) {}

  const Limits& limits() const { return limits_; }
  void set_limits(const Limits& limits);

  Arena& arena() { return arena_; }
  ExprFactory& exprs() { return exprs_; }
  const ExprFactory& exprs() const { return exprs_; }
  FactRecorder& facts() { return facts_; }
  const FactRecorder& facts() const { return facts_; }

  const LogicalNode* make(LogicalOp op, LogicalInputs inputs = {});
  const LogicalNode* make(LogicalOp op, std::initializer_list<const LogicalNode*> inputs) {
    return make(std::move(op), LogicalInputs(inputs));
  }
  // The same operator over other inputs. Gives the node itself if they are its present inputs.
  const LogicalNode* with_inputs(const LogicalNode* node, LogicalInputs inputs);

  // A scan of every column, under fresh ids. The builder keeps the table alive.
  const LogicalNode* scan(std::shared_ptr<const Table> table, std::string_view alias,
                          bool only = false);
  const LogicalNode* scan(const TableRef& same_table);
  const LogicalNode* single_row();
  const LogicalNode* no_rows(const ColumnSet& columns);
  // Splits ANDs and merges with a filter below. Gives the input itself for no conditions.
  const LogicalNode* filter(const LogicalNode* input, ExprList conditions);
  // Gives the input itself if the projection would change nothing.
  const LogicalNode* project(const LogicalNode* input, ColumnSet kept,
                             std::span<const Assignment> computed = {});
  // A projection that keeps every column of the input and adds the computed ones.
  const LogicalNode* extend(const LogicalNode* input, std::span<const Assignment> computed);
  // Splits any AND among the conditions into its terms.
  const LogicalNode* join(JoinKind kind, const LogicalNode* left, const LogicalNode* right,
                          ExprList conditions = {}, const Expr* test = nullptr,
                          ColumnId mark = kNoColumn);
  const LogicalNode* aggregate(const LogicalNode* input, ColumnSet keys,
                               std::span<const AggregateCall> calls = {});

  // A call with a fresh result column, its arguments cast to the overload that fits them. Throws
  // InvalidArgument if none does.
  AggregateCall aggregate_call(const AggregateFunction& function, ExprList args);
  WindowCall window_call(const WindowFunction& function, ExprList args);
  // A fresh column for the expression.
  Assignment assign(const Expr* expr, std::string_view name = {});
  // A fresh column with the name and type of another.
  ColumnId twin(ColumnId column) { return exprs_.add_column(exprs_.info(column)); }

  const std::vector<std::shared_ptr<const Table>>& tables() const { return tables_; }
  const std::vector<TableRef>& mentions() const { return mentions_; }
  // Clears the recorded table mentions and facts, so that the query can be bound again.
  void forget_mentions() {
    mentions_.clear();
    facts_ = {};
  }
  std::vector<IndexTerms>& index_terms() { return index_terms_; }

 private:
  ExprList split_conjuncts(ExprList first, ExprList second = {});

  Limits limits_;
  Arena arena_;
  ExprFactory exprs_;
  std::vector<std::shared_ptr<const Table>> tables_;
  std::vector<TableRef> mentions_;
  FactRecorder facts_;
  std::vector<IndexTerms> index_terms_;
};

}  // namespace sextant
