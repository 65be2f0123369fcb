#include "exec/data/key_map.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "exec/data/batch_views.h"

namespace sextant::exec {
namespace {

const Batch& view_rows(Selector& selector, const Batch& keys, Selection rows, size_t first,
                       size_t count) {
  return rows.is_all() ? selector.slice(keys.columns, first, count)
                       : selector.select(keys.columns, {rows.data() + first, count});
}

// Whether at least a quarter of the first keys are distinct. A parallel build reserves a slot for
// every row, and most slots would stay empty if the keys had many duplicates.
bool repeat_little(const Batch& keys, Selection rows, MemoryBudget& budget) {
  const size_t count = std::min(kStrideRows, rows.size());
  Selector selector(first_positions(keys.columns.size()));
  KeyTable sample(types_of(keys.columns), budget);
  std::vector<uint32_t> ids(count);
  sample.insert(view_rows(selector, keys, rows, 0, count), Selection::all(count), ids.data());
  return sample.size() * 4 >= count;
}

// Inserts the rows' keys into the table, and returns the key number of each row.
std::vector<uint32_t> insert_all(const Batch& keys, Selection rows, KeyTable& table) {
  std::vector<uint32_t> ids(rows.size());
  Selector selector(first_positions(keys.columns.size()));
  for (size_t first = 0; first < rows.size(); first += kStrideRows) {
    const size_t count = std::min(kStrideRows, rows.size() - first);
    table.insert(view_rows(selector, keys, rows, first, count), Selection::all(count),
                 ids.data() + first);
    // If the first keys are nearly all distinct, the rest probably are too. So size the table once,
    // instead of growing it step by step.
    if (first == 0 && table.size() * 16 > count * 15) table.reserve(rows.size());
  }
  return ids;
}

}  // namespace

KeyMap::KeyMap(const Batch& keys, const Options& options, MemoryBudget& budget)
    : lists_rows_(options.lists_rows), reservation_(budget) {
  std::vector<Vector> strict;
  bool keeps_nulls = false;
  for (size_t c = 0; c < keys.columns.size(); ++c) {
    if (!options.nulls_match.empty() && options.nulls_match[c]) {
      keeps_nulls = keeps_nulls || keys.columns[c].may_have_nulls();
    } else {
      strict.push_back(keys.columns[c]);
    }
  }
  Reservation while_building(budget, keys.size * sizeof(uint32_t));
  std::vector<uint32_t> valid;
  const Selection rows = rows_without_nulls(strict, keys.size, valid);

  const Vector& first = keys.columns.front();
  const bool one_integer =
      keys.columns.size() == 1 && !keeps_nulls && is_held_as_integer(first.type());
  const CodeRange range = one_integer ? code_range(first) : CodeRange::none();
  if (IntegerSet::suits(range, rows.size())) {
    IntegerSet& integers = integers_.emplace(range, budget);
    integers.insert(first);
    const size_t id_count = integers.number_members();
    if (!lists_rows_) return;
    std::vector<uint32_t> ids(rows.size());
    integers.number(first, rows, ids.data());
    list_rows(rows, ids, id_count, id_count == ids.size());
  } else if (options.piece_rows && rows.size() > *options.piece_rows &&
             repeat_little(keys, rows, budget)) {
    in_place_.emplace(keys, KeySlots(budget)).slots.reserve(rows.size());
    unfinished_.emplace(std::move(while_building), std::move(valid), rows, *options.piece_rows,
                        std::make_unique_for_overwrite<uint32_t[]>(rows.size()));
  } else {
    KeyTable& table = table_.emplace(types_of(keys.columns), budget);
    const std::vector<uint32_t> ids = insert_all(keys, rows, table);
    if (lists_rows_) list_rows(rows, ids, table.size(), table.size() == ids.size());
  }
}

size_t KeyMap::pieces() const {
  return unfinished_ ? ((unfinished_->rows.size() - 1) / unfinished_->piece_rows) + 1 : 0;
}

void KeyMap::add_piece(size_t piece) {
  auto& [keys, slots] = *in_place_;
  const Selection rows = unfinished_->rows;
  const size_t begin = piece * unfinished_->piece_rows;
  const size_t end = std::min(begin + unfinished_->piece_rows, rows.size());
  Selector selector(first_positions(keys.columns.size()));
  KeySlots::Scratch scratch;
  std::vector<uint32_t> numbers;
  for (size_t first = begin; first < end; first += kStrideRows) {
    numbers.resize(std::min(kStrideRows, end - first));
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = rows[first + i];
    slots.enter(keys, Selection(numbers), view_rows(selector, keys, rows, first, numbers.size()),
                &unfinished_->ids[first], scratch);
  }
}

void KeyMap::finish() {
  if (!unfinished_) return;
  const Selection rows = unfinished_->rows;
  const std::span<const uint32_t> ids(unfinished_->ids.get(), rows.size());
  const auto stands_for_itself = [&](size_t i) { return ids[i] == rows[i]; };
  if (lists_rows_ &&
      !std::ranges::all_of(std::views::iota(size_t{0}, ids.size()), stands_for_itself)) {
    list_rows(rows, ids, in_place_->keys.size, /*unique=*/false);
  }
  unfinished_.reset();
}

// Fills `starts_` and `rows_` by a counting sort on the key numbers `ids`. Unique keys need no
// `starts_`, and rows that are already in order of key number need no `rows_`.
void KeyMap::list_rows(Selection rows, std::span<const uint32_t> ids, size_t id_count,
                       bool unique) {
  if (!unique) {
    reservation_.add((id_count + 1) * sizeof(uint32_t));
    starts_.resize(id_count + 1);
    for (const uint32_t id : ids) ++starts_[id];
  }
  if (rows.is_all() && std::ranges::is_sorted(ids)) {
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);
    return;
  }
  reservation_.add(ids.size() * sizeof(uint32_t));
  rows_.resize(ids.size());
  if (unique) {
    for (size_t i = 0; i < ids.size(); ++i) rows_[ids[i]] = rows[i];
    return;
  }
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  for (size_t i = ids.size(); i-- > 0;) rows_[--starts_[ids[i]]] = rows[i];
}

void KeyMap::find(const Batch& keys, Matches& matches, KeyTable::Scratch& scratch) const {
  matches.make_room(keys.size);
  uint32_t* probes = matches.probes.data();
  uint32_t* ids = matches.begin.data();
  size_t count = 0;
  if (integers_) {
    const Selection found = integers_->select(keys.columns[0], Selection::all(keys.size), probes);
    count = found.size();
    if (found.is_all()) std::iota(probes, probes + count, 0);
    if (lists_rows_) integers_->number(keys.columns[0], found, ids);
  } else {
    if (table_) table_->find(keys, ids, scratch);
    if (in_place_) in_place_->slots.find(in_place_->keys, keys, ids, scratch);
    for (uint32_t row = 0; row < keys.size; ++row) {
      const uint32_t id = ids[row];
      probes[count] = row;
      ids[count] = id;
      count += static_cast<size_t>(id != kNoRow);
    }
  }
  matches.size = count;
  matches.one_each = starts_.empty();
  matches.rows = rows_.empty() ? nullptr : rows_.data();
  if (!matches.one_each) {
    const uint32_t* starts = starts_.data();
    uint32_t* ends = matches.end.data();
    for (size_t i = 0; i < count; ++i) {
      ends[i] = starts[ids[i] + 1];
      ids[i] = starts[ids[i]];
    }
  } else if (const uint32_t* rows = matches.rows) {
    for (size_t i = 0; i < count; ++i) ids[i] = rows[ids[i]];
  }
}

}  // namespace sextant::exec
