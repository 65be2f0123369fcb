// Window functions are written as expressions in a project, which more consumers support than
// Substrait's window relation.

#include <algorithm>
#include <array>

#include <cmath>
#include "optimizer/emit/substrait/plan_writer.h"
#include "optimizer/functions/registry.h"

namespace sextant::substrait {
namespace {

constexpr Frame kWholePartition{
    FrameUnit::Rows, {FrameEdge::UnboundedPreceding}, {FrameEdge::UnboundedFollowing}};

// Whether DataFusion computes the aggregate correctly over a sliding frame. Its min and max do not
// qualify: they keep a value that has left the frame.
bool slides_in_datafusion(const AggregateFunction& function) {
  return function.trait != AggregateTrait::None && function.trait != AggregateTrait::Pick;
}

// Returns a frame offset as an integer, if it is one. The specification allows only a literal whole
// number there, so not 1.5 or a parameter.
std::optional<int64_t> whole_number(const Expr* distance) {
  constexpr double kLargestExact = 9e15;
  if (distance == nullptr || !distance->is_literal() || distance->is_null() ||
      !distance->type.is_numeric())
    return {};
  const double number = distance->value->to_double();
  if (number < 0) return {};
  if (distance->type.is_integer()) return distance->value->as_integer();
  if (number > kLargestExact || number != std::floor(number)) return {};
  return static_cast<int64_t>(number);
}

}  // namespace

PlanWriter::Rel PlanWriter::write(const LogicalNode* node, const Window& op,
                                  const ColumnSet& wanted) {
  std::vector<Assignment> before;
  std::vector<WindowCall> calls;
  std::vector<Assignment> after;
  for (WindowCall call : op.calls) {
    if (!wanted.contains(call.column)) continue;
    if (!call.reads_frame()) call.frame = kWholePartition;
    if (call.function == nullptr) {
      if (for_datafusion() && call.frame.start.edge != FrameEdge::UnboundedPreceding &&
          !slides_in_datafusion(*call.aggregate)) {
        refuse(call.aggregate->name, " over a moving frame");
      }
      Measures measures{.before = std::move(before)};
      add_measure({call.column, call.aggregate, call.args, false, call.filter}, measures, false);
      before = std::move(measures.before);
      for (const AggregateCall& part : measures.calls) {
        calls.push_back({part.column, nullptr, part.function, part.args, nullptr, call.frame});
      }
      after.insert(after.end(), measures.after.begin(), measures.after.end());
      continue;
    }
    if (for_datafusion() && !call.args.empty()) {
      ExprVector args(call.args.begin(), call.args.end());
      args[0] = as_field(args[0], before);
      call.args = builder_.arena().copy(args);
    } else if (for_datafusion() && exprs_.info(call.column).type == kInt64) {
      // DataFusion's ranking functions return unsigned integers, so the result is cast to bigint.
      const ColumnId rank = fresh_column(DataType::decimal(kMaxDecimalDigits, 0));
      after.push_back({std::exchange(call.column, rank), exprs_.cast(exprs_.column(rank), kInt64)});
    }
    calls.push_back(call);
  }
  Rel input = write_input(node, wanted);
  if (calls.empty()) return input;

  ColumnSet partition = op.partition;
  if (for_datafusion() && partition.empty() && op.order.empty()) {
    // Partitioning by a uniquely named constant makes the names of the calls unique too.
    partition.insert(as_field(exprs_.boolean(true), before)->column);
  }
  // DataFusion refuses a call that a project has twice.
  absl::flat_hash_map<std::string, ColumnId> distinct;
  std::vector<ColumnId> results;
  std::vector<Assignment> repeats;
  Rel rel = over(extended(std::move(input), before), &v1::Rel::mutable_project, [&](auto& body) {
    for (const WindowCall& call : calls) {
      v1::WindowFunction out;
      if (call.function != nullptr && call.function->kind == WindowKind::Ntile &&
          for_datafusion()) {
        refuse("ntile, whose buckets it fills otherwise,");
      }
      const std::string_view name =
          call.function != nullptr ? call.function->name : call.aggregate->name;
      writer_->write_call(writer_->measure(name, call.args, exprs_.info(call.column).type), out);
      out.set_phase(v1::AGGREGATION_PHASE_INITIAL_TO_RESULT);
      out.set_invocation(v1::AGGREGATION_INVOCATION_ALL);
      for (const ColumnId key : partition) {
        *out.add_partitions() = writer_->write(exprs_.column(key)).message;
      }
      for (const SortKey key : op.order) {
        v1::SortField& sort = *out.add_sorts() = writer_->sort_field(key);
        // DataFusion reads strings as string views, by which it cannot order a frame, so the key is
        // cast to a plain string.
        if (for_datafusion() && exprs_.info(key.column).type == kString) {
          *sort.mutable_expr() = cast_term({sort.expr(), kString}, kString).message;
        }
      }
      write_frame(call.frame, op.order, out);
      const auto [first, is_new] = distinct.try_emplace(out.SerializeAsString(), call.column);
      if (!is_new && for_datafusion()) {
        repeats.push_back({call.column, exprs_.column(first->second)});
        continue;
      }
      *body.add_expressions()->mutable_window_function() = std::move(out);
      results.push_back(call.column);
    }
  });
  rel.fields.insert(rel.fields.end(), results.begin(), results.end());
  rel.order = {};
  return extended(extended(std::move(rel), repeats), after);
}

void PlanWriter::write_frame(const Frame& frame, Order order, v1::WindowFunction& out) {
  if (frame.unit == FrameUnit::Groups) refuse("a frame of GROUPS");
  // Without an order all rows are peers.
  const Frame& written = frame.unit == FrameUnit::Range && order.empty() ? kWholePartition : frame;
  out.set_bounds_type(written.unit == FrameUnit::Rows ? v1::WindowFunction::BOUNDS_TYPE_ROWS
                                                      : v1::WindowFunction::BOUNDS_TYPE_RANGE);
  write_bound(written.start, written.unit, *out.mutable_lower_bound());
  write_bound(written.end, written.unit, *out.mutable_upper_bound());
}

void PlanWriter::write_bound(FrameBound bound, FrameUnit unit, v1::WindowFunction::Bound& out) {
  const Expr* distance = bound.offset;
  if (distance != nullptr && unit == FrameUnit::Range) {
    // The bound is the key plus or minus the distance.
    if ((distance->function != &builtin::kAdd && distance->function != &builtin::kSubtract) ||
        distance->type == kInterval) {
      refuse("this offset of a RANGE frame");
    }
    distance = distance->args[distance->args[1]->is_constant() ? 1 : 0];
  }
  const std::optional<int64_t> count = whole_number(distance);
  if (bound.edge == FrameEdge::CurrentRow || count == 0) {
    out.mutable_current_row();
  } else if (distance == nullptr) {
    out.mutable_unbounded();
  } else {
    if (!count || (for_datafusion() && unit == FrameUnit::Range)) refuse("this offset of a frame");
    auto& side =
        bound.edge == FrameEdge::Preceding ? *out.mutable_preceding() : *out.mutable_following();
    side.set_offset(*count);
  }
}

}  // namespace sextant::substrait
