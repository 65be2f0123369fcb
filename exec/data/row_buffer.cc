#include "exec/data/row_buffer.h"

#include <cstring>
#include <format>

#include "optimizer/types/error.h"

namespace sextant::exec {

Types types_of(Columns columns) {
  Types types;
  for (const Vector& column : columns) types.push_back(column.type());
  return types;
}

void check_row_count(size_t rows) {
  constexpr size_t kMaxRows = size_t{1} << 31U;
  if (rows <= kMaxRows) return;
  throw Error(ErrorCode::ResourceExhausted,
              std::format("one operator or index cannot hold more than {} rows", kMaxRows));
}

RowBuffer::RowBuffer(std::span<const DataType> types, MemoryBudget& budget)
    : columns_(types.begin(), types.end()), reservation_(budget) {
  view_.columns.resize(types.size());
  refresh();
}

RowBuffer RowBuffer::concatenate(std::span<const DataType> types, std::vector<RowBuffer> parts,
                                 MemoryBudget& budget) {
  if (parts.size() == 1) return std::move(parts.front());
  RowBuffer whole(types, budget);
  for (const RowBuffer& part : parts) whole.view_.size += part.size();
  check_row_count(whole.size());

  for (size_t c = 0; c < types.size(); ++c) {
    const size_t width = slot_width(types[c]);
    VectorBuffer& target = whole.columns_[c];
    whole.reservation_.add(whole.size() * width);
    target.reset(whole.size());
    size_t first = 0;
    for (RowBuffer& part : parts) {
      if (part.size() == 0) continue;
      const Vector source = part.column(c);
      std::memcpy(target.values<std::byte>() + (first * width), source.values<std::byte>(),
                  part.size() * width);
      if (source.may_have_nulls()) {
        std::memcpy(target.validity() + first, source.validity(), part.size());
      }
      if (const size_t bytes = part.columns_[c].heap().memory_bytes(); bytes > 0) {
        whole.adopted_bytes_ += bytes;
        whole.adopted_heaps_.push_back(std::move(part.columns_[c].heap()));
      }
      part.columns_[c] = VectorBuffer(types[c]);
      part.refresh();
      first += part.size();
    }
    whole.refresh();
  }
  return whole;
}

void RowBuffer::reserve(size_t rows) {
  check_row_count(rows);
  for (VectorBuffer& column : columns_) column.reserve(rows);
  refresh();
}

void RowBuffer::append(Columns columns, Selection rows) {
  if (rows.empty()) return;
  check_row_count(size() + rows.size());
  for (size_t c = 0; c < columns_.size(); ++c) columns_[c].append(columns[c], rows);
  view_.size += rows.size();
  refresh();
}

void RowBuffer::clear() {
  for (VectorBuffer& column : columns_) column.clear();
  view_.size = 0;
  refresh();
}

void RowBuffer::refresh() {
  size_t bytes = adopted_bytes_;
  for (size_t c = 0; c < columns_.size(); ++c) {
    view_.columns[c] = columns_[c].vector();
    bytes += columns_[c].memory_bytes();
  }
  reservation_.resize(bytes);
}

}  // namespace sextant::exec
