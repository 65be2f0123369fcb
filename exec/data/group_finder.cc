#include "exec/data/group_finder.h"

#include <algorithm>

#include "exec/data/integers.h"

namespace sextant::exec {
namespace {

constexpr uint64_t kMaxCells = uint64_t{1} << 21U;
constexpr uint32_t kCellBeingFilled = kNoRow - 1;

// The size of a key's dimension of the array: one place for each value in the range, and a last one
// for NULL.
uint64_t places_for(CodeRange range) {
  return range.empty() ? 1 : std::min(distance_from(range.low, range.high), kMaxCells) + 2;
}

// Extends `range` to cover `seen`, with slack on the side that grew. Otherwise steadily rising keys
// would force the array to be cleared for every batch.
CodeRange widened(CodeRange range, CodeRange seen) {
  if (range.empty()) return seen;
  CodeRange wide = range | seen;
  const Int128 slack = places_for(wide) / 2;
  if (seen.low < range.low) {
    wide.low = static_cast<int64_t>(std::max<Int128>(wide.low - slack, kLeastCode));
  }
  if (seen.high > range.high) {
    wide.high = static_cast<int64_t>(std::min<Int128>(wide.high + slack, kGreatestCode));
  }
  return wide;
}

}  // namespace

GroupFinder::GroupFinder(std::span<const DataType> types, MemoryBudget& budget)
    : table_(types, budget),
      reservation_(budget),
      ranges_(types.size(), CodeRange::none()),
      unknown_keys_(first_positions(types.size())) {}

void GroupFinder::find(const Batch& keys, uint32_t* groups) {
  const size_t size = keys.size;
  rows_seen_ += size;
  if (gave_up_ || !prepare_array(keys)) {
    table_.insert(keys, Selection::all(size), groups);
    return;
  }
  uint32_t* cells = room_for(cells_, size);
  compute_cells(keys, cells);

  uint32_t* array = array_.data();
  uint32_t* unknown = room_for(unknown_rows_, size);
  size_t count = 0;
  for (uint32_t row = 0; row < size; ++row) {
    groups[row] = array[cells[row]];
    if (groups[row] != kNoRow) continue;
    array[cells[row]] = kCellBeingFilled;
    unknown[count++] = row;
  }
  if (count == 0) return;
  uint32_t* found = room_for(unknown_groups_, count);
  table_.insert(unknown_keys_.select(keys.columns, {unknown, count}), Selection::all(count), found);
  for (size_t i = 0; i < count; ++i) array[cells[unknown[i]]] = found[i];
  for (size_t row = unknown[0]; row < size; ++row) groups[row] = array[cells[row]];
}

bool GroupFinder::prepare_array(const Batch& keys) {
  uint64_t cells = 1;
  bool lasts = true;
  for (const Vector& key : keys.columns) {
    if (is_held_as_integer(key.type())) continue;
    lasts = false;
    cells *= key.entry_count();
    if (cells * 4 > keys.size) return false;
  }
  for (size_t k = 0; k < ranges_.size(); ++k) {
    if (!is_held_as_integer(keys.columns[k].type())) continue;
    const CodeRange seen = code_range(keys.columns[k]);
    if (!ranges_[k].contains(seen)) {
      ranges_[k] = widened(ranges_[k], seen);
      array_lasts_ = false;
    }
    cells *= places_for(ranges_[k]);
    if (cells > kMaxCells) {
      gave_up_ = true;
      return false;
    }
  }
  if (array_lasts_) return true;
  // Use the array only if clearing it is cheap compared with the number of rows that it serves.
  if (cells > (lasts ? rows_seen_ * 16 : keys.size * 4)) return false;
  reservation_.resize(std::max<size_t>(array_.capacity(), cells) * sizeof(uint32_t));
  array_.assign(cells, kNoRow);
  array_lasts_ = lasts;
  return true;
}

void GroupFinder::compute_cells(const Batch& keys, uint32_t* cells) const {
  const size_t size = keys.size;
  std::fill_n(cells, size, 0);
  for (size_t k = 0; k < ranges_.size(); ++k) {
    const Vector& key = keys.columns[k];
    if (is_held_as_integer(key.type())) {
      const auto places = static_cast<uint32_t>(places_for(ranges_[k]));
      const bool nullable = key.may_have_nulls();
      with_integers(key, [&, low = ranges_[k].low](auto at) {
        for (size_t row = 0; row < size; ++row) {
          const uint64_t place =
              nullable && key.is_null(row) ? places - 1 : distance_from(low, at(row));
          cells[row] = (cells[row] * places) + static_cast<uint32_t>(place);
        }
      });
    } else if (key.is_dictionary()) {
      const auto places = static_cast<uint32_t>(key.entry_count());
      const uint32_t* indices = key.indices();
      for (size_t row = 0; row < size; ++row) cells[row] = (cells[row] * places) + indices[row];
    }
  }
}

}  // namespace sextant::exec
