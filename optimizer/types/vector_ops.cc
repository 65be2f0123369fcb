#include "optimizer/types/vector_ops.h"

#include <algorithm>
#include <array>
#include <utility>

#include "optimizer/types/hash.h"
#include "optimizer/types/ordering.h"
#include "optimizer/types/work_meter.h"

namespace sextant {
namespace {

template <typename T>
uint64_t counted_hash_of(const T& value) {
  if constexpr (std::is_same_v<T, StringRef>) {
    if (!value.is_inline()) count_work(value.size());
  }
  return hash_of(value);
}

// A join emits its build side's strings as a dictionary, in which many rows share an entry. If the
// entries are few, each is hashed once. Otherwise a hash is reused for consecutive rows with the
// same entry.
template <typename Body>
void for_each_hash_by_entry(const Vector& column, Body body) {
  constexpr size_t kFewEntries = 512;
  const Vector entries = column.entries();
  const auto hash_entry = [&](size_t entry) {
    return entries.is_null(entry) ? kNullHash : counted_hash_of(entries.at<StringRef>(entry));
  };
  const uint32_t* indices = column.indices();
  const size_t size = column.size();
  if (entries.size() <= std::min(kFewEntries, size / 2)) {
    std::array<uint64_t, kFewEntries> hashes{};
    for (size_t entry = 0; entry < entries.size(); ++entry) hashes[entry] = hash_entry(entry);
    for (size_t row = 0; row < size; ++row) body(row, hashes[indices[row]]);
    return;
  }
  uint64_t hash = 0;
  for (size_t row = 0; row < size; ++row) {
    if (row == 0 || indices[row] != indices[row - 1]) hash = hash_entry(indices[row]);
    body(row, hash);
  }
}

// Calls `body(row, hash)` for every row.
template <typename Body>
void for_each_hash(const Vector& column, Body body) {
  const Representation representation = column.type().representation();
  if (column.is_dictionary() && representation == Representation::String)
    return for_each_hash_by_entry(column, body);
  visit_representation(representation, [column, body]<typename T>(std::type_identity<T>) {
    if (!column.may_have_nulls()) {
      for_each_valid<T>(column,
                        [&](size_t row, const T& value) { body(row, counted_hash_of(value)); });
      return;
    }
    for (size_t row = 0; row < column.size(); ++row)
      body(row, column.is_null(row) ? kNullHash : counted_hash_of(column.at<T>(row)));
  });
}

// Calls `body(entry_of)`, where `entry_of(i)` is the entry of `rows[i]`. The usual cases have no
// branch.
template <typename Body>
void with_entries(const Vector& vector, Selection rows, Body body) {
  const uint32_t* list = rows.data();
  const uint32_t* indices = vector.indices();
  if (list != nullptr && vector.is_flat())
    return body([list](size_t i) -> size_t { return list[i]; });
  if (list != nullptr && vector.is_dictionary())
    return body([list, indices](size_t i) -> size_t { return indices[list[i]]; });
  body([vector, rows](size_t i) { return vector.entry(rows[i]); });
}

template <typename T>
void clear_distinct_values(const Vector a, Selection a_rows, const Vector b, Selection b_rows,
                           uint8_t* __restrict equal) {
  const T* a_values = a.values<T>();
  const T* b_values = b.values<T>();
  const uint8_t* a_valid = a.validity();
  const uint8_t* b_valid = b.validity();
  const auto are_alike = [=](size_t x, size_t y) {
    const bool is_null = a_valid != nullptr && a_valid[x] == 0;
    return is_null == (b_valid != nullptr && b_valid[y] == 0) &&
           (is_null || is_equal(a_values[x], b_values[y]));
  };
  with_entries(a, a_rows, [&](auto a_entry) {
    with_entries(b, b_rows, [&, size = a_rows.size()](auto b_entry) {
      std::pair<size_t, size_t> last{SIZE_MAX, SIZE_MAX};
      bool is_alike = false;
      for (size_t i = 0; i < size; ++i) {
        // Strings are expensive to compare, and consecutive rows often have the same pair.
        const std::pair pair{a_entry(i), b_entry(i)};
        if (!std::is_same_v<T, StringRef> || pair != std::exchange(last, pair))
          is_alike = are_alike(pair.first, pair.second);
        equal[i] &= static_cast<uint8_t>(is_alike);
      }
    });
  });
}

}  // namespace

void hash_column(const Vector& column, uint64_t* hashes) {
  for_each_hash(column, [hashes](size_t row, uint64_t hash) { hashes[row] = hash; });
}

void add_to_hashes(const Vector& column, uint64_t* hashes) {
  for_each_hash(column, [hashes](size_t row, uint64_t hash) {
    hashes[row] = combine_hashes(hashes[row], hash);
  });
}

void hash_columns(std::span<const Vector> columns, size_t size, uint64_t* hashes) {
  if (columns.empty()) {
    std::fill_n(hashes, size, kNullHash);
    return;
  }
  hash_column(columns.front(), hashes);
  for (const Vector& column : columns.subspan(1)) add_to_hashes(column, hashes);
}

std::weak_ordering compare_rows(const Vector& a, size_t a_row, const Vector& b, size_t b_row) {
  if (a.is_null(a_row) || b.is_null(b_row)) return a.is_null(a_row) <=> b.is_null(b_row);
  return visit_representation(a.type().representation(), [&]<typename T>(std::type_identity<T>) {
    return order_of(a.at<T>(a_row), b.at<T>(b_row));
  });
}

void clear_distinct(const Vector& a, Selection a_rows, const Vector& b, Selection b_rows,
                    uint8_t* equal) {
  visit_representation(a.type().representation(), [&]<typename T>(std::type_identity<T>) {
    clear_distinct_values<T>(a, a_rows, b, b_rows, equal);
  });
}

Selection select_valid(const Vector& vector, Selection rows, uint32_t* out) {
  const uint8_t* valid = vector.validity();
  size_t count = 0;
  with_entries(vector, rows, [&, out, rows, valid](auto entry_of) {
    size_t kept = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const bool is_valid = valid == nullptr || valid[entry_of(i)] != 0;
      out[kept] = rows[i];
      kept += static_cast<size_t>(is_valid);
    }
    count = kept;
  });
  return {out, count};
}

}  // namespace sextant
