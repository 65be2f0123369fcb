#include <algorithm>
#include <array>
#include <limits>

#include "exec/operators/builder.h"
#include "exec/operators/range_source.h"
#include "optimizer/functions/kernel.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/error.h"
#include "optimizer/types/ordering.h"

// The rows of VALUES and generate_series.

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

Int128 as_number(const Value& value) {
  if (value.type().id == TypeId::Interval) return length_in_micros(value.as_interval());
  return value.type().id == TypeId::Decimal ? value.as_unscaled() : value.as_integer();
}

class SeriesSource final : public RangeSource {
 public:
  SeriesSource(const QueryContext& context, const Series& op)
      : RangeSource(context), op_(op), listed_(Types{op.start->type}, context.memory()) {}

  bool cut_between_groups() override { return true; }

 private:
  std::vector<uint64_t> measure_parts() override {
    const Value start = context().evaluate(op_.start);
    const Value stop = context().evaluate(op_.stop);
    const Value step = context().evaluate(op_.step);
    if (start.is_null() || stop.is_null() || step.is_null()) return {};
    start_ = as_number(start);
    step_ = as_number(step);
    if (step_ == 0) {
      throw Error(ErrorCode::InvalidArgument, "the step of generate_series must not be zero");
    }
    if (step.type().id == TypeId::Interval && step.as_interval().months != 0) {
      list_by_months(start, as_number(stop), step);
      return {listed_.size()};
    }
    Int128 length = 0;
    const bool overflows = __builtin_sub_overflow(as_number(stop), start_, &length);
    if (overflows || length / step_ >= std::numeric_limits<int64_t>::max()) {
      throw Error(ErrorCode::OutOfRange, "generate_series would give too many rows to count");
    }
    if (length != 0 && (length < 0) != (step_ < 0)) return {};
    return {static_cast<uint64_t>(length / step_) + 1};
  }

  // Months differ in length, so each value comes from the one before.
  void list_by_months(const Value& start, Int128 stop, const Value& step) {
    const auto signature = builtin::kAdd.resolve(std::array{start.type(), step.type()});
    if (!signature) throw Error(ErrorCode::Internal, "a series of this type cannot step by months");
    const auto add = builtin::kAdd.make_kernel(*signature, std::array<const Value*, 2>{});
    VectorBuffer current(start.type());
    VectorBuffer next(start.type());
    VectorBuffer interval(step.type());
    current.append(start);
    interval.append(step);
    const auto at = [&] { return current.vector().at<int64_t>(0); };
    while (step_ > 0 ? at() <= stop : at() >= stop) {
      context().check_stopped();
      listed_.append(std::array{current.vector()}, Selection::all(1));
      next.reset(1);
      add->run(std::array{current.vector(), interval.vector()}, next);
      std::swap(current, next);
    }
  }

  Produce make_producer() override {
    return [this, buffer = VectorBuffer(op_.start->type), batch = Batch()](
               size_t, uint64_t first, size_t count) mutable -> const Batch& {
      if (listed_.size() > 0) return slice_into(listed_.rows().columns, first, count, batch);
      buffer.reset(count);
      switch (buffer.type().representation()) {
        case Representation::Int32: fill(buffer.values<int32_t>(), first, count); break;
        case Representation::Int64: fill(buffer.values<int64_t>(), first, count); break;
        default: fill(buffer.values<Int128>(), first, count);
      }
      return slice_into(std::array{buffer.vector()}, 0, count, batch);
    };
  }

  template <typename T>
  void fill(T* values, uint64_t first, size_t count) const {
    for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(start_ + (step_ * (first + i)));
  }

  const Series& op_;
  Int128 start_ = 0;
  Int128 step_ = 0;
  RowBuffer listed_;
};

}  // namespace

Stream build_op(Builder& builder, const PlanNode& node, const Values& op) {
  auto source = std::make_shared<ValuesSource>(builder.context(), op, builder.types(op.columns));
  return Stream::from(node, std::move(source), Layout(op.columns.begin(), op.columns.end()));
}

Stream build_op(Builder& builder, const PlanNode& node, const Series& op) {
  return Stream::from(node, std::make_shared<SeriesSource>(builder.context(), op), {op.column});
}

}  // namespace sextant::exec
