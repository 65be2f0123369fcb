#include "exec/operators/window_frames.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>

#include "optimizer/functions/cast.h"
#include "optimizer/functions/kernel.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/types/error.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

enum class FrameSide : uint8_t { Begin, End };

// Returns a bound's distance from the current row, in rows or peer groups: -3 for 3 PRECEDING. It
// is clamped to the number of rows, so adding it to a position cannot overflow.
int64_t frame_distance(const WindowRows& input, const FrameBound& bound) {
  if (bound.edge == FrameEdge::CurrentRow) return 0;
  const Value offset = input.context.evaluate(bound.offset);
  if (offset.is_null() || offset.as_integer() < 0) {
    throw Error(ErrorCode::InvalidArgument, "a frame offset must not be negative or NULL");
  }
  const int64_t distance = std::min(offset.as_integer(), static_cast<int64_t>(input.rows.size));
  return bound.edge == FrameEdge::Preceding ? -distance : distance;
}

// Binary search for the first row in [begin, end) for which `before` is false.
template <typename Before>
uint32_t first_row_not(uint32_t begin, uint32_t end, Before before) {
  const auto rows = std::views::iota(begin, end);
  return begin + static_cast<uint32_t>(std::ranges::partition_point(rows, before) - rows.begin());
}

Vector widen(const Vector& flat, VectorBuffer& wide) {
  if (flat.type() == wide.type()) return flat;
  wide.reset(flat.size());
  if (flat.may_have_nulls()) std::copy_n(flat.validity(), flat.size(), wide.validity());
  make_cast_kernel(flat.type(), wide.type())->run(std::array{flat}, wide);
  return wide.vector();
}

bool is_finite(const Vector& keys, uint32_t row) {
  return !keys.type().is_float() || std::isfinite(keys.at<double>(row));
}

bool overflows(Evaluator& bound, const Batch& batch, Selection rows) {
  try {
    bound.evaluate(batch, rows);
    return false;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::OutOfRange) throw;
    return true;
  }
}

// Returns, in order, the rows whose RANGE bound does not overflow its type. Overflow happens at the
// greatest keys if the bound `adds` its distance, and otherwise at the least, so a binary search
// finds the limit with few evaluations.
std::vector<uint32_t> rows_with_a_bound(Evaluator& bound, const Batch& batch, const Vector& keys,
                                        bool adds) {
  std::vector<uint32_t> rows(batch.size);
  std::iota(rows.begin(), rows.end(), 0U);
  if (!overflows(bound, batch, Selection::all(batch.size))) return rows;
  const auto finite = std::ranges::partition(
      rows, [&](uint32_t row) { return keys.is_null(row) || !is_finite(keys, row); });
  std::ranges::sort(finite, [&](uint32_t a, uint32_t b) {
    return adds ? compare_rows(keys, a, keys, b) < 0 : compare_rows(keys, a, keys, b) > 0;
  });
  rows.erase(std::ranges::partition_point(
                 finite, [&](uint32_t row) { return !overflows(bound, batch, {&row, 1}); }),
             rows.end());
  std::ranges::sort(rows);
  return rows;
}

std::vector<uint32_t> edges_by_value(const WindowRows& input, const FrameBound& bound,
                                     FrameSide side) {
  const SortKey key = input.window.order.front();
  VectorBuffer wide(bound.offset->type);
  const Vector keys = widen(input.rows.columns[position_in(input.layout, key.column)], wide);
  const bool ascends = key.direction != Direction::Descending;
  const bool adds = (bound.edge == FrameEdge::Following) == ascends;
  Evaluator evaluator({&bound.offset, 1}, input.layout, input.context.now());
  const std::vector<uint32_t> bounded = rows_with_a_bound(evaluator, input.rows, keys, adds);
  // Only an overflow of key plus or minus distance is tolerated. Evaluating the operands alone
  // raises the error if the distance itself overflows.
  if (bounded.size() < input.rows.size)
    Evaluator(bound.offset->args, input.layout, input.context.now()).evaluate(input.rows);
  const Vector limits = evaluator.evaluate(input.rows, Selection(bounded)).front();
  std::vector<uint32_t> edges(input.rows.size);
  size_t next = 0;
  for (uint32_t row = 0; row < edges.size(); ++row) {
    const bool has_limit = next < bounded.size() && bounded[next] == row;
    const size_t limit = has_limit ? next++ : 0;
    if (keys.is_null(row)) {
      edges[row] = side == FrameSide::Begin ? input.peers.begin(row) : input.peers.end(row);
      continue;
    }
    if (has_limit && limits.is_null(limit)) {
      throw Error(ErrorCode::InvalidArgument, "a frame offset must not be NULL");
    }
    const auto against_limit = [&](uint32_t other) {
      if (has_limit) return compare_rows(keys, other, limits, limit);
      if (!is_finite(keys, other)) return compare_rows(keys, other, keys, row);
      return adds ? std::weak_ordering::less : std::weak_ordering::greater;
    };
    const auto before = [&](uint32_t other) {
      if (keys.is_null(other)) return key.nulls_first;
      const std::weak_ordering order = against_limit(other);
      if (order == 0) return side == FrameSide::End;
      return (order < 0) == ascends;
    };
    edges[row] = first_row_not(input.partitions.begin(row), input.partitions.end(row), before);
  }
  return edges;
}

std::vector<uint32_t> frame_edges(const WindowRows& input, FrameUnit unit, const FrameBound& bound,
                                  FrameSide side) {
  const auto& [context, window, layout, rows, partitions, peers] = input;
  std::vector<uint32_t> edges(rows.size);
  if (bound.edge == FrameEdge::UnboundedPreceding || bound.edge == FrameEdge::UnboundedFollowing) {
    const bool first = bound.edge == FrameEdge::UnboundedPreceding;
    for (size_t row = 0; row < rows.size; ++row) {
      edges[row] = first ? partitions.begin(row) : partitions.end(row);
    }
    return edges;
  }
  if (unit == FrameUnit::Range && bound.edge != FrameEdge::CurrentRow) {
    return edges_by_value(input, bound, side);
  }
  const int64_t distance = frame_distance(input, bound) + (side == FrameSide::End ? 1 : 0);
  const auto peer_groups = static_cast<int64_t>(peers.starts.size() - 1);
  for (uint32_t row = 0; row < rows.size; ++row) {
    const int64_t edge =
        unit == FrameUnit::Rows
            ? row + distance
            : peers.starts[std::clamp<int64_t>(peers.of_row[row] + distance, 0, peer_groups)];
    edges[row] = std::clamp<int64_t>(edge, partitions.begin(row), partitions.end(row));
  }
  return edges;
}

}  // namespace

Runs::Runs(Columns keys, size_t size) : of_row(size) {
  std::vector<uint8_t> same(size);
  compare_neighbours(keys, size, same.data());
  for (uint32_t row = 0; row < size; ++row) {
    if (same[row] == 0) starts.push_back(row);
    of_row[row] = static_cast<uint32_t>(starts.size() - 1);
  }
  starts.push_back(static_cast<uint32_t>(size));
}

std::vector<FrameRows> find_frames(const WindowRows& input, const Frame& frame) {
  const std::vector<uint32_t> begins =
      frame_edges(input, frame.unit, frame.start, FrameSide::Begin);
  const std::vector<uint32_t> ends = frame_edges(input, frame.unit, frame.end, FrameSide::End);
  std::vector<FrameRows> frames(begins.size());
  for (size_t row = 0; row < frames.size(); ++row) {
    frames[row] = {begins[row], std::max(begins[row], ends[row])};
  }
  return frames;
}

}  // namespace sextant::exec
