#include "exec/data/concatenation.h"

#include <algorithm>
#include <cstring>

namespace sextant::exec {

Concatenation::Concatenation(std::span<const DataType> types, std::vector<RowBuffer> parts,
                             MemoryBudget& budget)
    : parts_(std::move(parts)), whole_(types, budget) {
  size_t rows = 0;
  for (const RowBuffer& part : parts_) firsts_.push_back(std::exchange(rows, rows + part.size()));
  check_row_count(rows);
  whole_.view_.size = rows;
  for (size_t c = 0; c < types.size(); ++c) {
    const size_t bytes = rows * slot_width(types[c]);
    VectorBuffer& column = whole_.columns_[c];
    whole_.reservation_.add(bytes);
    column.reset(rows);
    const auto has_nulls = [c](const RowBuffer& part) { return part.column(c).may_have_nulls(); };
    validities_.push_back(std::ranges::any_of(parts_, has_nulls) ? column.validity() : nullptr);
  }
}

void Concatenation::copy(size_t part) {
  RowBuffer& rows = parts_[part];
  if (rows.size() == 0) return;
  for (size_t c = 0; c < validities_.size(); ++c) {
    const Vector source = rows.column(c);
    const size_t width = slot_width(source.type());
    std::memcpy(whole_.columns_[c].values<std::byte>() + (firsts_[part] * width),
                source.values<std::byte>(), rows.size() * width);
    if (source.may_have_nulls()) {
      std::memcpy(validities_[c] + firsts_[part], source.validity(), rows.size());
    }
    rows.adopt(std::move(rows.columns_[c].heap()));
    rows.columns_[c] = VectorBuffer(source.type());
  }
  rows.clear();
}

RowBuffer Concatenation::finish() && {
  for (RowBuffer& part : parts_) {
    for (StringHeap& heap : part.adopted_heaps_) whole_.adopt(std::move(heap));
  }
  parts_.clear();
  whole_.refresh();
  return std::move(whole_);
}

}  // namespace sextant::exec
