#include "optimizer/types/vector_ops.h"

#include <algorithm>

#include "optimizer/types/hash.h"
#include "optimizer/types/ordering.h"
#include "optimizer/types/work_meter.h"

namespace sextant {
namespace {

// Calls `body(row, hash)` for every row.
template <typename Body>
void for_each_hash(const Vector& column, Body body) {
  if (column.may_have_nulls()) {
    for (size_t row = 0; row < column.size(); ++row) {
      if (column.is_null(row)) body(row, kNullHash);
    }
  }
  visit_representation(column.type().representation(), [&]<typename T>(std::type_identity<T>) {
    for_each_valid<T>(column, [&](size_t row, const T& value) {
      if constexpr (std::is_same_v<T, StringRef>) {
        if (!value.is_inline()) count_work(value.size());
      }
      body(row, hash_of(value));
    });
  });
}

template <typename T>
void clear_distinct_values(const Vector a, Selection a_rows, const Vector b, Selection b_rows,
                           uint8_t* __restrict equal) {
  if (a.may_have_nulls() || b.may_have_nulls()) {
    for (size_t i = 0; i < a_rows.size(); ++i) {
      const bool null = a.is_null(a_rows[i]);
      if (null != b.is_null(b_rows[i]) ||
          (!null && !is_equal(a.at<T>(a_rows[i]), b.at<T>(b_rows[i])))) {
        equal[i] = 0;
      }
    }
    return;
  }
  for (size_t i = 0; i < a_rows.size(); ++i) {
    equal[i] &= static_cast<uint8_t>(is_equal(a.at<T>(a_rows[i]), b.at<T>(b_rows[i])));
  }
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
  size_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint32_t row = rows[i];
    out[count] = row;
    count += vector.is_null(row) ? 0 : 1;
  }
  return {out, count};
}

}  // namespace sextant
