#include "exec/data/row_buffer.h"

#include <format>

#include "exec/data/huge_pages.h"
#include "optimizer/types/error.h"
#include "optimizer/types/work_meter.h"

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

RowBuffer::RowBuffer(std::span<const DataType> types, MemoryBudget& budget) : reservation_(budget) {
  columns_.reserve(types.size());
  for (const DataType type : types) columns_.emplace_back(type, huge_pages());
  view_.columns.resize(types.size());
  refresh();
}

void RowBuffer::reserve(size_t rows) {
  check_row_count(rows);
  for (VectorBuffer& column : columns_) column.reserve(rows);
  refresh();
}

void RowBuffer::append(Columns columns, Selection rows) {
  if (rows.empty()) return;
  check_row_count(size() + rows.size());
  {
    const HeapGuard guard;
    for (size_t c = 0; c < columns_.size(); ++c) columns_[c].append(columns[c], rows);
  }
  view_.size += rows.size();
  refresh();
}

void RowBuffer::clear() {
  for (VectorBuffer& column : columns_) column.clear();
  view_.size = 0;
  refresh();
}

void RowBuffer::adopt(StringHeap heap) {
  if (heap.memory_bytes() == 0) return;
  adopted_bytes_ += heap.memory_bytes();
  adopted_heaps_.push_back(std::move(heap));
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
