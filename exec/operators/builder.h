#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include "exec/data/batch_views.h"
#include "exec/pipeline/step.h"

namespace sextant::exec {

// The plan columns that a batch holds, in order. kNoColumn stands for a value that has no column in
// the plan, such as a computed join key.
using Layout = std::vector<ColumnId>;

inline Layout layout_of(const ColumnSet& columns) { return {columns.begin(), columns.end()}; }
// Throws Internal if a column is missing.
size_t position_in(const Layout& layout, ColumnId column);
Positions positions_in(const Layout& layout, ColumnList columns);

// The output of a plan node, as pipelines that have no sink yet. Its rows are those of each
// pipeline in turn: a UNION ALL of two scans has two pipelines. The layout has the node's columns,
// and may have more.
struct Stream {
  std::vector<Pipeline> pipelines;
  Layout layout;

  static Stream from(const PlanNode& node, std::shared_ptr<Source> source, Layout layout);
  void add(const Stage& stage);
};

// Marks the point in a fragment's steps by which another fragment must have run.
struct Dependency {
  uint32_t fragment = 0;
};
using ScheduleItem = std::variant<std::unique_ptr<Step>, Dependency>;

class Exchanges;
class RecursiveRows;

// Compiles one instance of a fragment into steps, which run in the order in which they are added.
// Every instance of a fragment adds the same sequence of steps.
//
// A streaming operator only adds a stage to its input's pipelines, while a pipeline breaker adds
// steps. For a hash join of two scans, build() adds steps that collect and index the build side,
// and returns a stream that scans the other table and probes.
class Builder {
 public:
  Builder(QueryContext& context, std::shared_ptr<Exchanges> exchanges, uint32_t instance,
          uint32_t instances)
      : context_(context),
        exchanges_(std::move(exchanges)),
        instance_(instance),
        instances_(instances) {}

  QueryContext& context() const { return context_; }
  Exchanges& exchanges() const { return *exchanges_; }
  uint32_t instance() const { return instance_; }
  uint32_t instances() const { return instances_; }
  Types types(ColumnList columns) const;

  // Adds the steps that must run before the node's rows can flow.
  Stream build(const PlanNode& node);
  // As above, but states whether the consumer relies on the row order that the plan promises.
  Stream build(const PlanNode& node, bool order_matters);
  // Whether the consumer of the node that is being built relies on its order.
  bool order_matters() const { return order_matters_; }
  // Returns a pipeline whose source is chosen just before it runs, when it is known, for example,
  // whether its input has spilled. `choose` may add steps, and may return null for no rows. The
  // source that it returns must keep each group in one morsel (see Source::cut_between_groups).
  Pipeline when_due(const PlanNode& node,
                    std::function<std::shared_ptr<Source>(Builder&)> choose) const;

  void drain(Stream stream, const Sink& sink);
  void add_work(const PlanNode& node, std::function<size_t()> count,
                std::function<void(size_t)> work);
  void add_work(const PlanNode& node, std::function<void()> work);
  void add_step(std::unique_ptr<Step> step) { items_.emplace_back(std::move(step)); }
  void depend_on(uint32_t fragment) { items_.emplace_back(Dependency{fragment}); }

  std::vector<ScheduleItem> take_items() { return std::move(items_); }
  // Like take_items(), but drops the dependencies, which must have run already.
  std::vector<std::unique_ptr<Step>> take_steps();

  // Returns a builder for one iteration of a recursive CTE, with `rows` as its work table.
  Builder for_round(ColumnId table, std::shared_ptr<RecursiveRows> rows) const;
  const std::shared_ptr<RecursiveRows>& work_table(ColumnId table) const {
    return work_tables_.at(table);
  }

 private:
  QueryContext& context_;
  std::shared_ptr<Exchanges> exchanges_;
  uint32_t instance_;
  uint32_t instances_;
  bool order_matters_ = true;
  std::vector<ScheduleItem> items_;
  absl::flat_hash_map<ColumnId, std::shared_ptr<RecursiveRows>> work_tables_;
};

// Each overload compiles one kind of plan operator. Builder::build() chooses among them.
Stream build_op(Builder& builder, const PlanNode& node, const TableScan& op);
Stream build_op(Builder& builder, const PlanNode& node, const IndexScan& op);
Stream build_op(Builder& builder, const PlanNode& node, const Values& op);
Stream build_op(Builder& builder, const PlanNode& node, const Series& op);
Stream build_op(Builder& builder, const PlanNode& node, const TableFunction& op);
Stream build_op(Builder& builder, const PlanNode& node, const CteScan& op);
Stream build_op(Builder& builder, const PlanNode& node, const Filter& op);
Stream build_op(Builder& builder, const PlanNode& node, const Project& op);
Stream build_op(Builder& builder, const PlanNode& node, const PhysicalJoin& op);
Stream build_op(Builder& builder, const PlanNode& node, const LookupJoin& op);
Stream build_op(Builder& builder, const PlanNode& node, const PhysicalAggregate& op);
Stream build_op(Builder& builder, const PlanNode& node, const Window& op);
Stream build_op(Builder& builder, const PlanNode& node, const UnionAll& op);
Stream build_op(Builder& builder, const PlanNode& node, const Sort& op);
Stream build_op(Builder& builder, const PlanNode& node, const TopK& op);
Stream build_op(Builder& builder, const PlanNode& node, const Limit& op);
Stream build_op(Builder& builder, const PlanNode& node, const Motion& op);
Stream build_op(Builder& builder, const PlanNode& node, const Spool& op);
Stream build_op(Builder& builder, const PlanNode& node, const Recursion& op);
Stream build_op(Builder& builder, const PlanNode& node, const WorkScan& op);

}  // namespace sextant::exec
