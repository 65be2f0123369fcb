#include "exec/data/simd.h"

#include <limits>

#include "exec/data/integers.h"

// Highway compiles this file once for each instruction set. Those disabled here would only add
// build time.
#define HWY_DISABLED_TARGETS                                                                   \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_SVE | \
   HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/data/simd.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sextant::exec::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
CodeRange bounds_of(const T* values, size_t size) {
  const hn::ScalableTag<T> tag;
  const size_t lanes = hn::Lanes(tag);
  CodeRange range = CodeRange::none();
  size_t i = 0;
  if (size >= lanes) {
    auto low = hn::LoadU(tag, values);
    auto high = low;
    for (; i + lanes <= size; i += lanes) {
      low = hn::Min(low, hn::LoadU(tag, values + i));
      high = hn::Max(high, hn::LoadU(tag, values + i));
    }
    range = {hn::ReduceMin(tag, low), hn::ReduceMax(tag, high)};
  }
  for (; i < size; ++i) range = range | CodeRange{values[i], values[i]};
  return range;
}

// Writes the numbers of the rows whose value lies in the range, and returns how many there are.
template <typename T>
size_t rows_in_range(const T* values, size_t size, CodeRange range, uint32_t* out) {
  const hn::ScalableTag<T> tag;
  const hn::Rebind<int32_t, decltype(tag)> narrow_tag;
  const hn::Rebind<uint32_t, decltype(tag)> row_tag;
  const size_t lanes = hn::Lanes(tag);
  const auto low = hn::Set(tag, static_cast<T>(range.low));
  const auto high = hn::Set(tag, static_cast<T>(range.high));
  auto rows = hn::Iota(row_tag, 0);
  size_t count = 0;
  size_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    const auto value = hn::LoadU(tag, values + i);
    const auto inside = hn::Not(hn::Or(hn::Lt(value, low), hn::Gt(value, high)));
    if constexpr (sizeof(T) == sizeof(uint32_t)) {
      hn::StoreU(hn::Compress(rows, hn::RebindMask(row_tag, inside)), row_tag, out + count);
    } else {
      const auto narrow = hn::RebindMask(row_tag, hn::DemoteMaskTo(narrow_tag, tag, inside));
      hn::StoreU(hn::Compress(rows, narrow), row_tag, out + count);
    }
    count += hn::CountTrue(tag, inside);
    rows = hn::Add(rows, hn::Set(row_tag, static_cast<uint32_t>(lanes)));
  }
  for (; i < size; ++i) {
    if (range.contains(values[i])) out[count++] = static_cast<uint32_t>(i);
  }
  return count;
}

CodeRange column_bounds(const Vector& column) {
  if (column.type().representation() == Representation::Int32) {
    return bounds_of(column.values<int32_t>(), column.size());
  }
  return bounds_of(column.values<int64_t>(), column.size());
}

size_t first_rows_in_range(const Vector& column, size_t size, CodeRange range, uint32_t* out) {
  if (column.type().representation() == Representation::Int64) {
    return rows_in_range(column.values<int64_t>(), size, range, out);
  }
  using Limits = std::numeric_limits<int32_t>;
  range = range & CodeRange{Limits::min(), Limits::max()};
  return range.empty() ? 0 : rows_in_range(column.values<int32_t>(), size, range, out);
}

}  // namespace sextant::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sextant::exec::simd {

HWY_EXPORT(column_bounds);
HWY_EXPORT(first_rows_in_range);

CodeRange bounds(const Vector& column) { return HWY_DYNAMIC_DISPATCH(column_bounds)(column); }

Selection select_in_range(const Vector& column, CodeRange range, Selection rows, uint32_t* out) {
  if (range.empty()) return {out, 0};
  if (rows.is_all()) {
    const size_t count = HWY_DYNAMIC_DISPATCH(first_rows_in_range)(column, rows.size(), range, out);
    return count == rows.size() ? rows : Selection(out, count);
  }
  const uint64_t width = distance_from(range.low, range.high);
  return with_integers(column, [&](auto at) {
    return select_where(rows, out,
                        [=](uint32_t row) { return distance_from(range.low, at(row)) <= width; });
  });
}

}  // namespace sextant::exec::simd
#endif
