#include "exec/operators/limit.h"

#include <algorithm>
#include <atomic>
#include <format>

#include "exec/operators/builder.h"
#include "optimizer/types/error.h"

namespace sextant::exec {
namespace {

class RowLimiter final : public Transform {
 public:
  RowLimiter(RowRange range, std::atomic<uint64_t>& seen) : range_(range), seen_(seen) {}

  bool satisfied() const override { return range_.first == range_.end || seen_ >= range_.end; }

 private:
  const Batch& transform(const Batch& batch) override {
    const uint64_t before = seen_.fetch_add(batch.size);
    const uint64_t first = std::clamp(range_.first, before, before + batch.size);
    const uint64_t end = std::clamp(range_.end, before, before + batch.size);
    return slice_into(batch.columns, first - before, end - first, output_);
  }

  RowRange range_;
  std::atomic<uint64_t>& seen_;
  Batch output_;
};

}  // namespace

RowRange rows_kept(const Limit& limit, const QueryContext& context) {
  const auto number = [&](const Expr* expr, std::string_view clause) -> std::optional<uint64_t> {
    const Value value = expr == nullptr ? Value() : context.evaluate(expr);
    if (value.is_null()) return std::nullopt;
    if (value.as_integer() >= 0) return value.as_integer();
    throw Error(ErrorCode::InvalidArgument, std::format("{} must not be negative", clause));
  };
  const uint64_t offset = number(limit.offset, "OFFSET").value_or(0);
  const std::optional<uint64_t> count = number(limit.count, "LIMIT");
  return {offset, count ? offset + *count : RowRange::kNoEnd};
}

Stream build_op(Builder& builder, const PlanNode& node, const Limit& op) {
  Stream stream = builder.build(*node.input(), /*order_matters=*/true);
  const RowRange range = rows_kept(op, builder.context());
  // An OFFSET needs a fixed order even without ORDER BY. Otherwise a client that pages through the
  // result could see a row twice, or miss it.
  const bool in_order = !node.input()->order.empty() || !node.order.empty() || range.first > 0;
  for (Pipeline& pipeline : stream.pipelines) {
    pipeline.morsels =
        std::max(pipeline.morsels, in_order ? Morsels::InOrder : Morsels::FirstAlone);
  }
  stream.add({node.id, true, [range, seen = std::make_shared<std::atomic<uint64_t>>(0)] {
                return std::make_unique<RowLimiter>(range, *seen);
              }});
  return stream;
}

}  // namespace sextant::exec
