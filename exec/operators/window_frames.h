#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/operators/builder.h"

namespace sextant::exec {

// Divides sorted rows into runs of equal keys, such as a window's partitions or peer groups. For
// the keys a, a, b, `of_row` is 0, 0, 1 and `starts` is 0, 2, 3.
struct Runs {
  std::vector<uint32_t> of_row;
  std::vector<uint32_t> starts;  // the first row of each run, and then the number of rows

  Runs(Columns keys, size_t size);

  uint32_t begin(size_t row) const { return starts[of_row[row]]; }
  uint32_t end(size_t row) const { return starts[of_row[row] + 1]; }
};

// The input of a window's calls: one or more whole partitions, with their rows sorted.
struct WindowRows {
  const QueryContext& context;
  const Window& window;
  const Layout& layout;
  const Batch& rows;
  Runs partitions;
  Runs peers;  // rows of one partition that tie in the window's order
};

// One row's window frame: the rows [begin, end).
struct FrameRows {
  uint32_t begin = 0;
  uint32_t end = 0;

  friend bool operator==(FrameRows, FrameRows) = default;
};

// The frame of each row. Throws InvalidArgument for a negative or NULL offset.
std::vector<FrameRows> find_frames(const WindowRows& input, const Frame& frame);

}  // namespace sextant::exec
