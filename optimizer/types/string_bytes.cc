#include "optimizer/types/string_bytes.h"

namespace sextant {
namespace {

bool holds_strings(const Vector& column) {
  return column.type().representation() == Representation::String;
}

}  // namespace

size_t text_bytes(const Value& value) {
  const bool is_string = value.type().representation() == Representation::String;
  return is_string && !value.is_null() ? value.as_string().size() : 0;
}

size_t string_bytes(std::span<const Vector> columns) {
  size_t bytes = 0;
  for (const Vector& column : columns) {
    if (!holds_strings(column)) continue;
    for_each_valid<StringRef>(column, [&](size_t, const StringRef& text) { bytes += text.size(); });
  }
  return bytes;
}

size_t rows_within(std::span<const Vector> columns, size_t first, size_t count, size_t bytes) {
  size_t seen = 0;
  for (size_t i = 0; i < count; ++i) {
    for (const Vector& column : columns) {
      if (holds_strings(column) && !column.is_null(first + i))
        seen += column.at<StringRef>(first + i).size();
    }
    if (seen > bytes && i > 0) return i;
  }
  return count;
}

}  // namespace sextant
