#include "exec/operators/builder.h"
#include "exec/operators/range_source.h"

namespace sextant::exec {
namespace {

class ValuesSource final : public RangeSource {
 public:
  ValuesSource(const QueryContext& context, const Values& op, Types types)
      : RangeSource(context), op_(op), types_(std::move(types)) {}

 private:
  std::vector<uint64_t> measure_parts() override { return {op_.row_count}; }

  Produce make_producer() override {
    return [this, buffers = std::vector<VectorBuffer>(types_.begin(), types_.end()),
            batch = Batch()](size_t, uint64_t first, size_t count) mutable -> const Batch& {
      batch = {.size = count};
      for (size_t c = 0; c < buffers.size(); ++c) {
        buffers[c].clear();
        for (size_t row = first; row < first + count; ++row) {
          buffers[c].append(context().evaluate(op_.cells[(row * buffers.size()) + c]));
        }
        batch.columns.push_back(buffers[c].vector());
      }
      return batch;
    };
  }

  const Values& op_;
  Types types_;
};

}  // namespace

Stream build_op(Builder& builder, const PlanNode& node, const Values& op) {
  auto source = std::make_shared<ValuesSource>(builder.context(), op, builder.types(op.columns));
  return Stream::from(node, std::move(source), Layout(op.columns.begin(), op.columns.end()));
}

}  // namespace sextant::exec
