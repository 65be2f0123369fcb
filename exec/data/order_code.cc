#include "exec/data/order_code.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "exec/data/integers.h"
#include "exec/data/simd.h"
#include "optimizer/types/ordering.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

int64_t code_of(std::integral auto value) { return value; }
int64_t code_of(double value) { return order_code(value); }
int64_t code_of(Int128 value) {
  return static_cast<int64_t>(std::clamp<Int128>(value, kLeastCode, kGreatestCode));
}
int64_t code_of(Interval value) { return code_of(length_in_micros(value)); }
int64_t code_of(const StringRef& value) {
  // A short string is padded with zeros, so any string has eight bytes to read.
  int64_t bytes = 0;
  std::memcpy(&bytes, value.data(), sizeof(bytes));
  return std::byteswap(bytes) ^ kLeastCode;
}

template <typename Body>
void for_each_code(const Vector& column, Body body) {
  visit_representation(column.type().representation(), [&]<typename T>(std::type_identity<T>) {
    for_each_valid<T>(column, [&](size_t row, const T& value) { body(row, code_of(value)); });
  });
}

bool is_plain_integer_column(const Vector& column) {
  return column.is_flat() && !column.may_have_nulls() && is_held_as_integer(column.type());
}

}  // namespace

int64_t order_code(double value) {
  if (std::isnan(value)) return kGreatestCode;
  const auto bits = std::bit_cast<int64_t>(value + 0.0);  // adding turns -0.0 into 0.0
  return bits < 0 ? bits ^ kGreatestCode : bits;
}

int64_t order_code(const Value& value) {
  VectorBuffer buffer(value.type());
  buffer.append(value);
  return code_range(buffer.vector()).low;
}

CodeRange code_range(const Vector& column) {
  if (is_plain_integer_column(column)) return simd::bounds(column);
  CodeRange range = CodeRange::none();
  for_each_code(column, [&](size_t, int64_t code) { range = range | CodeRange{code, code}; });
  return range;
}

Selection select_in_range(const Vector& column, CodeRange range, Selection rows, uint32_t* out) {
  if (range.empty()) return {out, 0};
  if (!is_held_as_integer(column.type())) {
    rows = select_in_range_or_null(column, range, rows, out);
  } else if (column.is_flat()) {
    rows = simd::select_in_range(column, range, rows, out);
  } else {
    rows = with_integers(column, [&](auto at) {
      return select_where(rows, out,
                          [at, low = range.low, span = distance_from(range.low, range.high)](
                              uint32_t row) { return distance_from(low, at(row)) <= span; });
    });
  }
  return column.may_have_nulls() ? select_valid(column, rows, out) : rows;
}

Selection select_in_range_or_null(const Vector& column, CodeRange range, Selection rows,
                                  uint32_t* out) {
  return visit_representation(
      column.type().representation(), [&]<typename T>(std::type_identity<T>) {
        return select_where(rows, out, [&](uint32_t row) {
          return column.is_null(row) || range.contains(code_of(column.at<T>(row)));
        });
      });
}

void sort_ranks(const Vector& column, SortKey key, int64_t* ranks) {
  if (column.may_have_nulls()) {
    std::fill_n(ranks, column.size(), key.nulls_first ? kLeastCode : kGreatestCode);
  }
  const int64_t flip = key.direction == Direction::Descending ? -1 : 0;
  for_each_code(column, [=](size_t row, int64_t code) { ranks[row] = code ^ flip; });
}

}  // namespace sextant::exec
