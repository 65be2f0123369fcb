// Runs generate_series, either as a source of rows or laterally, once for each row of an input.

#include <array>
#include <limits>

#include "exec/operators/builder.h"
#include "exec/operators/projection.h"
#include "exec/operators/range_source.h"
#include "optimizer/functions/kernel.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/error.h"

namespace sextant::exec {
namespace {

Int128 as_number(const Value& value) {
  if (value.type().id == TypeId::Interval) return length_in_micros(value.as_interval());
  return value.type().id == TypeId::Decimal ? value.as_unscaled() : value.as_integer();
}

// The values of one call of generate_series. From 1 to 10 in steps of 4, they are 1, 5 and 9.
class Progression {
 public:
  Progression(const QueryContext& context, const Value& start, const Value& stop,
              const Value& step) {
    if (start.is_null() || stop.is_null() || step.is_null()) return;
    start_ = as_number(start);
    step_ = as_number(step);
    if (step_ == 0)
      throw Error(ErrorCode::InvalidArgument, "the step of generate_series must not be zero");
    if (step.type().id == TypeId::Interval && step.as_interval().months != 0) {
      list_by_months(context, start, as_number(stop), step);
      return;
    }
    Int128 length = 0;
    const bool overflows = __builtin_sub_overflow(as_number(stop), start_, &length);
    if (overflows || length / step_ >= std::numeric_limits<int64_t>::max()) {
      throw Error(ErrorCode::OutOfRange, "generate_series would give too many rows to count");
    }
    if (length == 0 || (length < 0) == (step_ < 0))
      size_ = static_cast<uint64_t>(length / step_) + 1;
  }

  uint64_t size() const { return size_; }

  // Writes the `count` values that begin at index `first` to `out`, starting at its row `row`.
  void write(uint64_t first, size_t count, VectorBuffer& out, size_t row) const {
    const auto fill = [&]<typename T>(T* values) {
      for (size_t i = 0; i < count; ++i) {
        values[row + i] =
            static_cast<T>(listed_.empty() ? start_ + (step_ * (first + i)) : listed_[first + i]);
      }
    };
    switch (out.type().representation()) {
      case Representation::Int32: fill(out.values<int32_t>()); break;
      case Representation::Int64: fill(out.values<int64_t>()); break;
      default: fill(out.values<Int128>());
    }
  }

 private:
  // Months differ in length, so the nth value cannot be found by multiplying. This lists all the
  // values, adding the step to each one to get the next.
  void list_by_months(const QueryContext& context, const Value& start, Int128 stop,
                      const Value& step) {
    const auto signature = builtin::kAdd.resolve(std::array{start.type(), step.type()});
    if (!signature) throw Error(ErrorCode::Internal, "a series of this type cannot step by months");
    const auto add = builtin::kAdd.make_kernel(*signature, std::array<const Value*, 2>{});
    VectorBuffer current(start.type());
    VectorBuffer next(start.type());
    VectorBuffer interval(step.type());
    current.append(start);
    interval.append(step);
    const auto at = [&] { return current.vector().at<int64_t>(0); };
    reservation_.emplace(context.memory());
    while (step_ > 0 ? at() <= stop : at() >= stop) {
      context.check_stopped();
      reservation_->add(sizeof(int64_t));
      listed_.push_back(at());
      next.reset(1);
      add->run(std::array{current.vector(), interval.vector()}, next);
      std::swap(current, next);
    }
    size_ = listed_.size();
  }

  Int128 start_ = 0;
  Int128 step_ = 0;
  uint64_t size_ = 0;
  std::vector<int64_t> listed_;
  std::optional<Reservation> reservation_;
};

class SeriesSource final : public RangeSource {
 public:
  SeriesSource(const QueryContext& context, const Series& op) : RangeSource(context), op_(op) {}

  bool cut_between_groups() override { return true; }

 private:
  std::vector<uint64_t> measure_parts() override {
    const QueryContext& query = context();
    return {values_
                .emplace(query, query.evaluate(op_.start), query.evaluate(op_.stop),
                         query.evaluate(op_.step))
                .size()};
  }

  Produce make_producer() override {
    return [this, buffer = VectorBuffer(op_.start->type), batch = Batch()](
               size_t, uint64_t first, size_t count) mutable -> const Batch& {
      buffer.reset(count);
      values_->write(first, count, buffer, 0);
      return slice_into(std::array{buffer.vector()}, 0, count, batch);
    };
  }

  const Series& op_;
  std::optional<Progression> values_;
};

// Repeats each row with every value of its series.
class SeriesExpander final : public Operator {
 public:
  SeriesExpander(const QueryContext& context, DataType type, Positions kept, Positions arguments)
      : context_(context),
        kept_(std::move(kept)),
        arguments_(std::move(arguments)),
        buffer_(type) {}

  void push(const Batch& batch) override {
    input_ = &batch;
    row_ = 0;
  }

  const Batch* next() override {
    if (input_ == nullptr || row_ == input_->size) {
      input_ = nullptr;
      return nullptr;
    }
    const size_t room = context_.batch_rows();
    buffer_.reset(room);
    rows_.clear();
    while (rows_.size() < room && row_ < input_->size) {
      const auto argument = [&](size_t i) { return input_->columns[arguments_[i]].value(row_); };
      if (given_ == 0) values_.emplace(context_, argument(0), argument(1), argument(2));
      const size_t count = std::min<uint64_t>(values_->size() - given_, room - rows_.size());
      values_->write(given_, count, buffer_, rows_.size());
      rows_.insert(rows_.end(), count, row_);
      given_ += count;
      if (given_ == values_->size()) {
        given_ = 0;
        ++row_;
      }
    }
    output_ = rows_.empty() ? Batch() : kept_.select(input_->columns, Selection(rows_));
    output_.columns.push_back(buffer_.vector().slice(0, rows_.size()));
    return &output_;
  }

 private:
  const QueryContext& context_;
  Selector kept_;
  Positions arguments_;
  const Batch* input_ = nullptr;
  uint32_t row_ = 0;
  std::optional<Progression> values_;
  uint64_t given_ = 0;  // how many values of the current row's series have been emitted
  std::vector<uint32_t> rows_;
  VectorBuffer buffer_;
  Batch output_;
};

}  // namespace

Stream build_op(Builder& /*builder*/, const PlanNode& /*node*/, const TableFunction& op) {
  throw Error(ErrorCode::Unimplemented, "only its engine can run the function " +
                                            std::string(op.calls.front()->function->name));
}

Stream build_op(Builder& builder, const PlanNode& node, const Series& op) {
  if (node.inputs.empty()) {
    return Stream::from(node, std::make_shared<SeriesSource>(builder.context(), op), {op.column});
  }
  Stream stream = builder.build(*node.input());
  const Positions arguments =
      compute_columns(builder, stream, node, std::array{op.start, op.stop, op.step});
  Layout output = layout_of(node.columns - ColumnSet{op.column});
  stream.add(
      {node.id, true,
       [&context = builder.context(), &op, arguments, kept = positions_in(stream.layout, output)] {
         return std::make_unique<SeriesExpander>(context, op.start->type, kept, arguments);
       }});
  output.push_back(op.column);
  stream.layout = std::move(output);
  return stream;
}

}  // namespace sextant::exec
