#include "exec/operators/window_calls.h"

#include <algorithm>
#include <format>

#include "exec/operators/group_states.h"
#include "optimizer/types/error.h"

namespace sextant::exec {
namespace {

// Computes an aggregate over window frames by merging aggregate states. There is a state for each
// row and one for each distinct frame. A sliding frame, such as ROWS 100 PRECEDING, is assembled
// from a segment tree over the rows' states. A frame that extends the previous one, as in a running
// total, starts from that frame's state.
class FrameAggregator {
 public:
  FrameAggregator(const WindowRows& input, const WindowCall& call)
      : input_(input),
        plan_{.column = call.column,
              .function = call.aggregate,
              .args = call.args,
              .filter = call.filter},
        calls_(input.context, {&plan_, 1}),
        states_(calls_, input.context.memory()),
        size_(static_cast<uint32_t>(input.rows.size)),
        first_leaf_(call.frame.start.edge == FrameEdge::UnboundedPreceding ? 0 : size_) {}

  VectorBuffer aggregate(std::span<const FrameRows> frames) {
    std::vector<FrameRows> distinct;
    std::vector<uint32_t> frame_of(size_);
    for (size_t row = 0; row < size_; ++row) {
      if (distinct.empty() || distinct.back() != frames[row]) distinct.push_back(frames[row]);
      frame_of[row] = static_cast<uint32_t>(distinct.size() - 1);
    }
    const size_t first_frame = size_t{first_leaf_} + size_;
    check_row_count(first_frame + distinct.size());
    states_.resize(first_frame + distinct.size());
    fill_leaves();
    for (uint32_t node = first_leaf_; node-- > 1;) {
      merge(node, node * 2);
      merge(node, (node * 2) + 1);
    }
    for (size_t i = 0; i < distinct.size(); ++i) {
      const auto state = static_cast<uint32_t>(first_frame + i);
      FrameRows rows = distinct[i];
      if (i > 0 && distinct[i - 1].begin == rows.begin && distinct[i - 1].end <= rows.end) {
        merge(state, state - 1);
        rows.begin = distinct[i - 1].end;
      }
      merge_rows(state, rows);
    }
    flush();
    std::vector<VectorBuffer> results;
    std::vector<Vector> by_frame;
    states_.finish(first_frame, distinct.size(), results, by_frame);
    VectorBuffer result(by_frame[0].type());
    result.append(by_frame[0], Selection(frame_of));
    return result;
  }

 private:
  void fill_leaves() {
    CallInputs inputs(calls_, input_.layout, input_.context.now());
    std::vector<uint32_t> leaves;
    Batch stride;
    for (uint32_t first = 0; first < size_; first += kStrideRows) {
      leaves.resize(std::min<size_t>(kStrideRows, size_ - first));
      std::ranges::iota(leaves, first_leaf_ + first);
      inputs.evaluate(slice_into(input_.rows.columns, first, leaves.size(), stride));
      states_.update(inputs, leaves.data());
    }
  }

  // States are merged in row order, because some aggregates depend on it.
  void merge_rows(uint32_t state, FrameRows rows) {
    if (first_leaf_ == 0) {
      for (uint32_t row = rows.begin; row < rows.end; ++row) merge(state, row);
      return;
    }
    absl::InlinedVector<uint32_t, 32> from_the_end;
    for (uint32_t begin = first_leaf_ + rows.begin, end = first_leaf_ + rows.end; begin < end;
         begin /= 2, end /= 2) {
      if (begin % 2 == 1) merge(state, begin++);
      if (end % 2 == 1) from_the_end.push_back(--end);
    }
    for (const uint32_t node : std::views::reverse(from_the_end)) merge(state, node);
  }

  void merge(uint32_t target, uint32_t source) {
    targets_.push_back(target);
    sources_.push_back(source);
    if (targets_.size() == kStrideRows) flush();
  }

  void flush() {
    input_.context.check_stopped();
    states_.merge(states_, Selection(sources_), Selection(targets_));
    targets_.clear();
    sources_.clear();
  }

  const WindowRows& input_;
  AggregateCall plan_;
  CallSet calls_;
  GroupStates states_;
  uint32_t size_;
  // The index of row 0's state, or 0 if there is no segment tree. The states before it are the
  // tree's inner nodes, where node i is the merge of nodes 2i and 2i + 1.
  uint32_t first_leaf_;
  std::vector<uint32_t> targets_;
  std::vector<uint32_t> sources_;
};

int64_t integer_at(const Vector& column, size_t row) {
  const bool narrow = column.type().representation() == Representation::Int32;
  return narrow ? column.at<int32_t>(row) : column.at<int64_t>(row);
}

int64_t positive_at(const Vector& column, size_t row, const WindowCall& call) {
  const int64_t value = integer_at(column, row);
  if (value > 0) return value;
  throw Error(ErrorCode::InvalidArgument,
              std::format("the argument of {} must be greater than zero", call.function->name));
}

// Computes ntile(tiles) for the row at `index` in a partition of `size` rows. The first `size %
// tiles` tiles have one row more than the others.
int64_t tile_of(int64_t index, int64_t size, int64_t tiles) {
  const int64_t small = size / tiles;
  const int64_t in_large = (size % tiles) * (small + 1);
  return 1 +
         (index < in_large ? index / (small + 1) : (size % tiles) + ((index - in_large) / small));
}

void rank_rows(const WindowRows& input, const WindowCall& call, Columns args,
               VectorBuffer& result) {
  const Runs& peers = input.peers;
  result.reset(input.rows.size);
  const bool narrow = result.type().representation() == Representation::Int32;
  for (uint32_t row = 0; row < input.rows.size; ++row) {
    const uint32_t first = input.partitions.begin(row);
    const uint32_t size = input.partitions.end(row) - first;
    const auto set = [&](int64_t number) {
      if (narrow) {
        result.values<int32_t>()[row] = static_cast<int32_t>(number);
      } else {
        result.values<int64_t>()[row] = number;
      }
    };
    switch (call.function->kind) {
      case WindowKind::RowNumber: set(row - first + 1); break;
      case WindowKind::Rank: set(peers.begin(row) - first + 1); break;
      case WindowKind::DenseRank: set(peers.of_row[row] - peers.of_row[first] + 1); break;
      case WindowKind::PercentRank:
        result.values<double>()[row] = (peers.begin(row) - first) / std::max(size - 1.0, 1.0);
        break;
      case WindowKind::CumeDist:
        result.values<double>()[row] = static_cast<double>(peers.end(row) - first) / size;
        break;
      default:
        if (args[0].is_null(first)) {
          result.set_null(row);
        } else {
          set(tile_of(row - first, size, positive_at(args[0], first, call)));
        }
    }
  }
}

void shift_rows(const WindowRows& input, const WindowCall& call, Columns args,
                VectorBuffer& result) {
  const int64_t sign = call.function->kind == WindowKind::Lag ? -1 : 1;
  const auto size = static_cast<int64_t>(input.rows.size);
  std::vector<uint32_t> sources(size, kNoRow);
  std::vector<uint32_t> outside;
  for (uint32_t row = 0; row < size; ++row) {
    if (args.size() > 1 && args[1].is_null(row)) continue;
    const int64_t offset = args.size() > 1 ? std::clamp(integer_at(args[1], row), -size, size) : 1;
    const int64_t source = row + (sign * offset);
    if (source >= input.partitions.begin(row) && source < input.partitions.end(row)) {
      sources[row] = static_cast<uint32_t>(source);
    } else {
      outside.push_back(row);
    }
  }
  result.take_or_null(args[0], Selection(sources));
  if (args.size() < 3 || outside.empty()) return;
  result.scatter(args[2].select(Selection(outside), sources), Selection(outside));
}

void pick_from_frames(const WindowRows& input, const WindowCall& call, Columns args,
                      VectorBuffer& result) {
  const std::vector<FrameRows> frames = find_frames(input, call.frame);
  std::vector<uint32_t> sources(frames.size(), kNoRow);
  for (size_t row = 0; row < frames.size(); ++row) {
    const int64_t size = frames[row].end - frames[row].begin;
    int64_t nth = call.function->kind == WindowKind::LastValue ? size : 1;
    if (call.function->kind == WindowKind::NthValue) {
      nth = args[1].is_null(row) ? 0 : positive_at(args[1], row, call);
    }
    if (nth >= 1 && nth <= size) sources[row] = static_cast<uint32_t>(frames[row].begin + nth - 1);
  }
  result.take_or_null(args[0], Selection(sources));
}

}  // namespace

VectorBuffer compute_window_call(const WindowRows& input, const WindowCall& call) {
  if (call.aggregate != nullptr) {
    return FrameAggregator(input, call).aggregate(find_frames(input, call.frame));
  }
  Evaluator evaluator(call.args, input.layout, input.context.now());
  const Columns args = evaluator.evaluate(input.rows);
  VectorBuffer result(input.context.type_of(call.column));
  switch (call.function->kind) {
    case WindowKind::Lag:
    case WindowKind::Lead: shift_rows(input, call, args, result); break;
    case WindowKind::FirstValue:
    case WindowKind::LastValue:
    case WindowKind::NthValue: pick_from_frames(input, call, args, result); break;
    default: rank_rows(input, call, args, result); return result;
  }
  VectorBuffer owned(result.type());
  owned.append(result.vector());
  return owned;
}

}  // namespace sextant::exec
