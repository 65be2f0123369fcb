#include "exec/data/sorter.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "exec/data/order_code.h"
#include "exec/data/row_buffer.h"
#include "optimizer/types/ordering.h"
#include "optimizer/types/vector_ops.h"

// Each value is encoded as a sequence of 64-bit "digits" that compare as the value does. An integer
// has one digit, a long decimal two, and a string one for every seven bytes. Rows are sorted on one
// digit as plain integers, and only the runs that tie go on to the next digit or the next column.
// So 'customer2' and 'customer1' tie on 'custome', and are then ordered by 'r2' and 'r1'.

namespace sextant::exec {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63U;
constexpr size_t kBytesPerDigit = 7;

uint64_t digit_of(std::integral auto value, size_t) {
  return static_cast<uint64_t>(static_cast<int64_t>(value)) ^ kSignBit;
}
uint64_t digit_of(double value, size_t) { return digit_of(order_code(value), 0); }
uint64_t digit_of(Int128 value, size_t depth) {
  return depth == 0 ? digit_of(static_cast<int64_t>(value >> 64), 0) : static_cast<uint64_t>(value);
}
uint64_t digit_of(Interval value, size_t depth) { return digit_of(length_in_micros(value), depth); }
// A string's digit is its next seven bytes, followed by a byte that counts the bytes remaining from
// the start of this digit, capped at eight. The count makes a string sort before any longer one
// that it is a prefix of.
uint64_t digit_of(const StringRef& value, size_t depth) {
  const size_t left = value.size() - (depth * kBytesPerDigit);
  const char* next = value.data() + (depth * kBytesPerDigit);
  uint64_t bytes = 0;
  if (left >= sizeof(bytes) || depth == 0) {  // a short string is padded with zeros
    std::memcpy(&bytes, next, sizeof(bytes));
  } else {
    std::memcpy(&bytes, next, left);
  }
  return (std::byteswap(bytes) & ~uint64_t{0xff}) | std::min(left, sizeof(bytes));
}

bool has_further_digit(const Vector& values, size_t row, size_t depth) {
  switch (values.type().representation()) {
    case Representation::String:
      return values.values<StringRef>()[row].size() > (depth + 1) * kBytesPerDigit;
    case Representation::Int128:
    case Representation::Interval: return depth == 0;
    default: return false;
  }
}

class DigitSorter {
 public:
  explicit DigitSorter(SortColumns columns) : columns_(columns) {}

  void sort(std::span<uint32_t> rows, const std::function<void()>& check) {
    add_run({rows, 0, 0});
    while (!runs_.empty()) {
      Run run = runs_.back();
      runs_.pop_back();
      if (check && run.rows.size() > kStrideRows) check();
      if (run.depth == 0) set_nulls_aside(run);
      if (run.rows.size() > 1) sort_on_digit(run);
    }
  }

 private:
  struct Run {
    std::span<uint32_t> rows;
    size_t column;
    size_t depth;
  };

  void add_run(Run run) {
    if (run.rows.size() > 1 && run.column < columns_.size()) runs_.push_back(run);
  }

  void set_nulls_aside(Run& run) {
    const auto& [values, key] = columns_[run.column];
    if (!values.may_have_nulls()) return;
    const auto back = std::ranges::stable_partition(
        run.rows, [&](uint32_t row) { return values.is_null(row) == key.nulls_first; });
    const std::span<uint32_t> front = run.rows.first(run.rows.size() - back.size());
    add_run({key.nulls_first ? front : std::span(back), run.column + 1, 0});
    run.rows = key.nulls_first ? std::span(back) : front;
  }

  void sort_on_digit(const Run& run) {
    const auto& [values, key] = columns_[run.column];
    const size_t size = run.rows.size();
    hwy::uint128_t* entries = room_for(entries_, size);
    const uint64_t flip = key.direction == Direction::Descending ? ~uint64_t{0} : 0;
    visit_representation(values.type().representation(), [&]<typename T>(std::type_identity<T>) {
      const T* slots = values.values<T>();
      for (size_t i = 0; i < size; ++i) {
        entries[i] = {.lo = run.rows[i], .hi = digit_of(slots[run.rows[i]], run.depth) ^ flip};
      }
    });
    if (!std::is_sorted(entries, entries + size)) {
      sort_entries(entries, size);
      for (size_t i = 0; i < size; ++i) run.rows[i] = static_cast<uint32_t>(entries[i].lo);
    }
    for (size_t first = 0, end = 1; first < size; first = end++) {
      while (end < size && entries[end].hi == entries[first].hi) ++end;
      if (end - first == 1) continue;
      const std::span<uint32_t> tied = run.rows.subspan(first, end - first);
      add_run(has_further_digit(values, tied[0], run.depth) ? Run{tied, run.column, run.depth + 1}
                                                            : Run{tied, run.column + 1, 0});
    }
  }

  static void sort_entries(hwy::uint128_t* entries, size_t size) {
    constexpr size_t kFewEntries = 16;
    if (size <= kFewEntries) {
      std::sort(entries, entries + size);
    } else {
      hwy::VQSort(entries, size, hwy::SortAscending());
    }
  }

  SortColumns columns_;
  std::vector<Run> runs_;
  std::vector<hwy::uint128_t> entries_;  // the digit in the high half, the row in the low half
};

// Returns the sort ranks at which parts of about equal size begin, estimated from an evenly spaced
// sample.
std::vector<int64_t> choose_splitters(std::span<const int64_t> ranks, size_t parts) {
  constexpr size_t kSamplesPerPart = 32;
  std::vector<int64_t> sample(parts * kSamplesPerPart);
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = ranks[i * ranks.size() / sample.size()];
  std::ranges::sort(sample);
  std::vector<int64_t> splitters(parts);
  for (size_t i = 1; i < parts; ++i) splitters[i] = sample[i * kSamplesPerPart];
  return splitters;
}

}  // namespace

std::weak_ordering compare_in_order(SortColumns a, size_t a_row, SortColumns b, size_t b_row) {
  for (size_t c = 0; c < a.size(); ++c) {
    const auto& [values, key] = a[c];
    const std::weak_ordering order = compare_rows(values, a_row, b[c].values, b_row);
    if (order == 0) continue;
    const bool has_null = values.is_null(a_row) || b[c].values.is_null(b_row);
    const bool reversed = has_null ? key.nulls_first : key.direction == Direction::Descending;
    return reversed ? 0 <=> order : order;
  }
  return std::weak_ordering::equivalent;
}

void sort_rows(SortColumns columns, std::span<uint32_t> rows, MemoryBudget& budget,
               const std::function<void()>& check) {
  const Reservation entries(budget, rows.size() * sizeof(hwy::uint128_t));
  DigitSorter(columns).sort(rows, check);
}

std::vector<uint32_t> sorted_rows(SortColumns columns, size_t size, MemoryBudget& budget) {
  std::vector<uint32_t> rows(size);
  std::ranges::iota(rows, 0);
  sort_rows(columns, rows, budget);
  return rows;
}

SortParts split_for_sorting(SortColumns columns, size_t size) {
  constexpr size_t kMaxParts = 256;
  SortParts parts{std::vector<uint32_t>(size), {0, size}};
  // Splitting runs on one thread and takes longer with more parts. So their number grows only with
  // the square root of the rows: 2 parts for 4,000 rows, 32 for a million.
  const size_t count =
      std::min(std::bit_floor(static_cast<size_t>(std::sqrt(size)) / 31), kMaxParts);
  if (count < 2 || columns.empty()) {
    std::ranges::iota(parts.rows, 0);
    return parts;
  }
  std::vector<int64_t> ranks(size);
  sort_ranks(columns[0].values, columns[0].key, ranks.data());
  const std::vector<int64_t> splitters = choose_splitters(ranks, count);
  std::vector<uint8_t> part_of(size);
  parts.starts.assign(count + 1, 0);
  for (size_t row = 0; row < size; ++row) {
    size_t part = 0;
    for (size_t step = count / 2; step > 0; step /= 2) {
      part += step * static_cast<size_t>(splitters[part + step] <= ranks[row]);
    }
    part_of[row] = static_cast<uint8_t>(part);
    ++parts.starts[part];
  }
  std::inclusive_scan(parts.starts.begin(), parts.starts.end(), parts.starts.begin());
  for (size_t row = size; row-- > 0;) {
    parts.rows[--parts.starts[part_of[row]]] = static_cast<uint32_t>(row);
  }
  return parts;
}

}  // namespace sextant::exec
