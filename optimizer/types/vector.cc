#include "optimizer/types/vector.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "optimizer/types/work_meter.h"

namespace sextant {
namespace {

// Copying needs only the width, so types of one width share their loops.
template <size_t Width>
struct Slot {
  std::array<std::byte, Width> bytes;
};

template <typename Visitor>
void visit_width(size_t width, Visitor visitor) {
  switch (width) {
    case 1: return visitor(std::type_identity<Slot<1>>{});
    case 4: return visitor(std::type_identity<Slot<4>>{});
    case 8: return visitor(std::type_identity<Slot<8>>{});
    default: return visitor(std::type_identity<Slot<16>>{});
  }
}

// `entries` is the values or the validity of `source`.
template <typename T>
void copy_entries(const T* __restrict entries, const Vector& source, Selection rows,
                  T* __restrict out) {
  const size_t count = rows.size();
  const uint32_t* indices = source.indices();
  const uint32_t* picked = rows.data();
  if (source.is_constant()) {
    std::fill_n(out, count, entries[0]);
  } else if (indices != nullptr && picked != nullptr) {
    for (size_t i = 0; i < count; ++i) out[i] = entries[indices[picked[i]]];
  } else if (const uint32_t* only = indices != nullptr ? indices : picked) {
    for (size_t i = 0; i < count; ++i) out[i] = entries[only[i]];
  } else {
    std::copy_n(entries, count, out);
  }
}

Value integer_value(DataType type, int64_t value) {
  return type.id == TypeId::Decimal ? Value::decimal(type, value) : Value::integer(type, value);
}

}  // namespace

size_t slot_width(DataType type) {
  return visit_representation(type.representation(),
                              []<typename T>(std::type_identity<T>) { return sizeof(T); });
}

Vector Vector::constant(const Vector& source, size_t row, size_t size) {
  Vector vector = source.entries().slice(source.entry(row), 1);
  if (!source.is_null(row)) vector.validity_ = nullptr;
  vector.encoding_ = Encoding::Constant;
  vector.size_ = size;
  return vector;
}

Value Vector::value(size_t row) const {
  if (is_null(row)) return Value::null(type_);
  switch (type_.representation()) {
    case Representation::Bool: return Value::boolean(at<uint8_t>(row) != 0);
    case Representation::Int32: return integer_value(type_, at<int32_t>(row));
    case Representation::Int64: return integer_value(type_, at<int64_t>(row));
    case Representation::Int128: return Value::decimal(type_, at<Int128>(row));
    case Representation::Float64: return Value::floating(type_, at<double>(row));
    case Representation::String:
      return Value::string(std::string(at<StringRef>(row).view()), type_);
    case Representation::Interval: break;
  }
  return Value::interval(at<Interval>(row));
}

Vector Vector::slice(size_t first, size_t count) const {
  Vector part = *this;
  part.size_ = count;
  if (is_dictionary()) part.indices_ += first;
  if (is_flat()) {
    part.values_ = values<std::byte>() + (first * slot_width(type_));
    if (may_have_nulls()) part.validity_ += first;
    part.entry_count_ = count;
  }
  return part;
}

Vector Vector::select(Selection rows, std::vector<uint32_t>& scratch) const {
  if (rows.is_all() || is_constant()) return slice(0, rows.size());
  if (is_flat()) return dictionary(*this, rows.data(), rows.size());
  if (scratch.size() < rows.size()) scratch.resize(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) scratch[i] = indices_[rows.data()[i]];
  return dictionary(entries(), scratch.data(), rows.size());
}

size_t VectorBuffer::memory_bytes() const {
  return (capacity_ * width_) + validity_.capacity() + heap_.memory_bytes();
}

void VectorBuffer::reserve(size_t capacity) {
  if (capacity <= capacity_) return;
  ByteBlock larger = allocate_block(capacity * width_, memory_);
  std::copy_n(values_.get(), size_ * width_, larger.get());
  values_ = std::move(larger);
  capacity_ = capacity;
}

void VectorBuffer::reset(size_t size) {
  size_ = 0;
  has_validity_ = false;
  heap_.clear();
  grow_by(size);
}

uint8_t* VectorBuffer::validity() {
  if (!has_validity_) validity_.assign(size_, 1);
  has_validity_ = true;
  return validity_.data();
}

void VectorBuffer::set_null(size_t row) {
  validity()[row] = 0;
  std::memset(values_.get() + (row * width_), 0, width_);
}

void VectorBuffer::append(const Vector& source, Selection rows) {
  const size_t first = size_;
  grow_by(rows.size());
  copy_rows(source, rows, first);
  if (type_.representation() != Representation::String) return;
  const HeapGuard guard;
  auto* strings = values<StringRef>();
  for (size_t row = first; row < size_; ++row) {
    if (strings[row].is_inline()) continue;
    const bool valid = !has_validity_ || validity_[row] != 0;
    strings[row] = valid ? heap_.store(strings[row].view()) : StringRef();
  }
}

void VectorBuffer::append(const Value& value) {
  const size_t row = size_;
  grow_by(1);
  if (value.is_null()) return set_null(row);
  switch (type_.representation()) {
    case Representation::Bool: values<uint8_t>()[row] = value.as_bool() ? 1 : 0; break;
    case Representation::Int32:
      values<int32_t>()[row] = static_cast<int32_t>(value.as_integer());
      break;
    case Representation::Int64:
      values<int64_t>()[row] = type_.id == TypeId::Decimal
                                   ? static_cast<int64_t>(value.as_unscaled())
                                   : value.as_integer();
      break;
    case Representation::Int128: values<Int128>()[row] = value.as_unscaled(); break;
    case Representation::Float64: values<double>()[row] = value.as_floating(); break;
    case Representation::String: values<StringRef>()[row] = heap_.store(value.as_string()); break;
    case Representation::Interval: values<Interval>()[row] = value.as_interval(); break;
  }
}

void VectorBuffer::append_nulls(size_t count) {
  if (count == 0) return;
  const size_t first = size_;
  grow_by(count);
  std::fill_n(validity() + first, count, 0);
  std::memset(values_.get() + (first * width_), 0, count * width_);
}

void VectorBuffer::take(const Vector& source, Selection rows) {
  reset(rows.size());
  copy_rows(source, rows, 0);
}

void VectorBuffer::take_or_null(const Vector& source, Selection rows) {
  reset(rows.size());
  uint8_t* valid = validity();
  visit_width(width_, [&]<typename T>(std::type_identity<T>) {
    T* out = values<T>();
    for (size_t i = 0; i < rows.size(); ++i) {
      const bool present = rows[i] != kNoRow && !source.is_null(rows[i]);
      out[i] = present ? source.at<T>(rows[i]) : T{};
      valid[i] = present ? 1 : 0;
    }
  });
}

void VectorBuffer::scatter(const Vector& source, Selection rows) {
  visit_width(width_, [this, source, rows]<typename T>(std::type_identity<T>) {
    T* __restrict out = values<T>();
    for (size_t i = 0; i < rows.size(); ++i) out[rows[i]] = source.at<T>(i);
  });
  if (!has_validity_ && !source.may_have_nulls()) return;
  uint8_t* valid = validity();
  for (size_t i = 0; i < rows.size(); ++i) valid[rows[i]] = source.is_null(i) ? 0 : 1;
}

void VectorBuffer::grow_by(size_t count) {
  if (size_ + count > capacity_) reserve(std::max(size_ + count, 2 * capacity_));
  size_ += count;
  if (has_validity_) validity_.resize(size_, 1);
}

void VectorBuffer::copy_rows(const Vector& source, Selection rows, size_t first) {
  if (rows.empty()) return;
  visit_width(width_, [&]<typename T>(std::type_identity<T>) {
    copy_entries(source.values<T>(), source, rows, values<T>() + first);
  });
  if (source.may_have_nulls()) copy_entries(source.validity(), source, rows, validity() + first);
}

}  // namespace sextant
