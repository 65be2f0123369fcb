#include "exec/operators/projection.h"

#include <iterator>

#include "optimizer/ir/evaluator.h"

namespace sextant::exec {
namespace {

class Projector final : public Transform {
 public:
  Projector(const Layout& input, Positions kept, ExprList computed, int64_t now)
      : kept_(std::move(kept)), evaluator_(computed, input, now) {}

 private:
  const Batch& transform(const Batch& batch) override {
    output_.size = batch.size;
    output_.columns.clear();
    for (const size_t position : kept_) output_.columns.push_back(batch.columns[position]);
    for (const Vector& values : evaluator_.evaluate(batch)) output_.columns.push_back(values);
    return output_;
  }

  Positions kept_;
  Evaluator evaluator_;
  Batch output_;
};

class RowFilter final : public Transform {
 public:
  RowFilter(const Layout& input, Positions kept, ExprList conjuncts, int64_t now)
      : selector_(std::move(kept)), predicate_(conjuncts, input, now) {}

 private:
  const Batch& transform(const Batch& batch) override {
    return selector_.select(batch.columns, predicate_.select(batch));
  }

  Selector selector_;
  Predicate predicate_;
};

}  // namespace

std::function<std::unique_ptr<Operator>()> projection(const QueryContext& context, Layout input,
                                                      Positions kept,
                                                      std::vector<const Expr*> computed) {
  return [now = context.now(), input = std::move(input), kept = std::move(kept),
          computed = std::move(computed)] {
    return std::make_unique<Projector>(input, kept, computed, now);
  };
}

Stream build_op(Builder& builder, const PlanNode& node, const Project& op) {
  Stream stream = builder.build(*node.input());
  Layout output = layout_of(node.columns & op.kept);
  const Positions kept = positions_in(stream.layout, output);
  std::vector<const Expr*> computed;
  for (const Assignment& assignment : op.computed) {
    if (!node.columns.contains(assignment.column)) continue;
    output.push_back(assignment.column);
    computed.push_back(assignment.expr);
  }
  stream.add({node.id, true, projection(builder.context(), stream.layout, kept, computed)});
  stream.layout = std::move(output);
  return stream;
}

Stream build_op(Builder& builder, const PlanNode& node, const Filter& op) {
  Stream stream = builder.build(*node.input());
  const Layout input = std::exchange(stream.layout, layout_of(node.columns));
  stream.add(
      {node.id, true,
       [&op, input, kept = positions_in(input, stream.layout), now = builder.context().now()] {
         return std::make_unique<RowFilter>(input, kept, op.conjuncts, now);
       }});
  return stream;
}

Stream build_op(Builder& builder, const PlanNode& node, const UnionAll& op) {
  Stream all{.layout = Layout(op.columns.begin(), op.columns.end())};
  std::erase_if(all.layout, [&](ColumnId column) { return !node.columns.contains(column); });
  for (size_t input = 0; input < node.inputs.size(); ++input) {
    Stream stream = builder.build(*node.inputs[input]);
    Positions kept;
    for (size_t i = 0; i < op.columns.size(); ++i) {
      if (!node.columns.contains(op.columns[i])) continue;
      kept.push_back(position_in(stream.layout, op.sources[input][i]));
    }
    stream.add({node.id, true, projection(builder.context(), stream.layout, kept)});
    std::ranges::move(stream.pipelines, std::back_inserter(all.pipelines));
  }
  return all;
}

Stream build_op(Builder& builder, const PlanNode& node, const Spool&) {
  Stream stream = builder.build(*node.input());
  const Layout input = std::exchange(stream.layout, layout_of(node.columns));
  stream.add(
      {node.id, true, projection(builder.context(), input, positions_in(input, stream.layout))});
  return stream;
}

Positions compute_columns(const Builder& builder, Stream& stream, const PlanNode& node,
                          ExprList exprs) {
  const size_t width = stream.layout.size();
  Positions positions;
  std::vector<const Expr*> computed;
  for (const Expr* expr : exprs) {
    if (expr->is_column()) {
      positions.push_back(position_in(stream.layout, expr->column));
    } else {
      positions.push_back(width + computed.size());
      computed.push_back(expr);
    }
  }
  if (computed.empty()) return positions;
  stream.add({node.id, false,
              projection(builder.context(), stream.layout, first_positions(width), computed)});
  stream.layout.resize(width + computed.size(), kNoColumn);
  return positions;
}

}  // namespace sextant::exec
