#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "optimizer/types/data_type.h"
#include "optimizer/types/string_ref.h"
#include "optimizer/types/value.h"

// A VectorBuffer owns values; a Vector is a view of them, as a string_view is of a string. So views
// are sliced and passed on for free, and whoever keeps rows appends them to a buffer of their own.
//
// The validity array has a byte for each value: 1 if it is present, and 0 if it is NULL. The array
// may be absent if there are no NULLs. The slot of a NULL holds some readable value of its type, so
// loops need not skip it.

namespace sextant {

// Calls `visitor(std::type_identity<T>{})` with the C++ type that holds the representation.
template <typename Visitor>
decltype(auto) visit_representation(Representation representation, Visitor visitor) {
  switch (representation) {
    case Representation::Bool: return visitor(std::type_identity<uint8_t>{});
    case Representation::Int32: return visitor(std::type_identity<int32_t>{});
    case Representation::Int64: return visitor(std::type_identity<int64_t>{});
    case Representation::Int128: return visitor(std::type_identity<Int128>{});
    case Representation::Float64: return visitor(std::type_identity<double>{});
    case Representation::String: return visitor(std::type_identity<StringRef>{});
    case Representation::Interval: break;
  }
  return visitor(std::type_identity<Interval>{});
}

// Bytes that one value takes in a vector.
size_t slot_width(DataType type);

// A view of row numbers: a list, or all the rows below some count.
class Selection {
 public:
  Selection() = default;
  Selection(const uint32_t* rows, size_t size) : rows_(rows), size_(size) {}
  explicit Selection(std::span<const uint32_t> rows) : Selection(rows.data(), rows.size()) {}
  static Selection all(size_t size) { return {nullptr, size}; }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool is_all() const { return rows_ == nullptr; }
  const uint32_t* data() const { return rows_; }
  uint32_t operator[](size_t i) const { return is_all() ? static_cast<uint32_t>(i) : rows_[i]; }

 private:
  const uint32_t* rows_ = nullptr;
  size_t size_ = 0;
};

// How the rows of a vector map to its entries, which hold the values and their validity.
enum class Encoding : uint8_t {
  Flat,        // row i is entry i
  Constant,    // every row is entry 0
  Dictionary,  // row i is entry indices[i]; also the way to select rows without copying them
};

class Vector {
 public:
  Vector() = default;

  static Vector flat(DataType type, const void* values, const uint8_t* validity, size_t size) {
    Vector vector;
    vector.type_ = type;
    vector.values_ = values;
    vector.validity_ = validity;
    vector.size_ = vector.entry_count_ = size;
    return vector;
  }
  // One row of `source`, repeated.
  static Vector constant(const Vector& source, size_t row, size_t size);
  // `entries` must be flat.
  static Vector dictionary(Vector entries, const uint32_t* indices, size_t size) {
    entries.encoding_ = Encoding::Dictionary;
    entries.indices_ = indices;
    entries.size_ = size;
    return entries;
  }

  DataType type() const { return type_; }
  Encoding encoding() const { return encoding_; }
  bool is_flat() const { return encoding_ == Encoding::Flat; }
  bool is_constant() const { return encoding_ == Encoding::Constant; }
  bool is_dictionary() const { return encoding_ == Encoding::Dictionary; }
  size_t size() const { return size_; }

  // The arrays that these return are indexed by entry, not by row.
  template <typename T>
  const T* values() const {
    return static_cast<const T*>(values_);
  }
  const uint8_t* validity() const { return validity_; }
  bool may_have_nulls() const { return validity_ != nullptr; }
  size_t entry_count() const { return entry_count_; }
  Vector entries() const { return flat(type_, values_, validity_, entry_count_); }

  // These are indexed by row.
  const uint32_t* indices() const { return indices_; }
  size_t entry(size_t row) const {
    if (is_dictionary()) return indices_[row];
    return is_flat() ? row : 0;
  }
  bool is_null(size_t row) const { return may_have_nulls() && validity_[entry(row)] == 0; }
  template <typename T>
  const T& at(size_t row) const {
    return values<T>()[entry(row)];
  }
  Value value(size_t row) const;

  Vector slice(size_t first, size_t count) const;
  // Selects rows without copying their values. The result points into `rows`, or into `scratch` if
  // this vector is already a dictionary.
  Vector select(Selection rows, std::vector<uint32_t>& scratch) const;

 private:
  DataType type_;
  Encoding encoding_ = Encoding::Flat;
  const void* values_ = nullptr;
  const uint8_t* validity_ = nullptr;
  const uint32_t* indices_ = nullptr;
  size_t size_ = 0;
  size_t entry_count_ = 0;
};

// Calls `body(row, value)` for each row that is not NULL, in a tight loop where none can be.
template <typename T, typename Body>
void for_each_valid(const Vector& vector, Body body) {
  const T* values = vector.values<T>();
  const size_t size = vector.size();
  if (vector.may_have_nulls() || vector.is_constant()) {
    for (size_t row = 0; row < size; ++row) {
      if (!vector.is_null(row)) body(row, values[vector.entry(row)]);
    }
  } else if (const uint32_t* indices = vector.indices()) {
    for (size_t row = 0; row < size; ++row) body(row, values[indices[row]]);
  } else {
    for (size_t row = 0; row < size; ++row) body(row, values[row]);
  }
}

// A set of rows that passes between operators. `size` counts the rows, even if there are no
// columns.
struct Batch {
  std::vector<Vector> columns;
  size_t size = 0;
};

// A row number that stands for NULL in VectorBuffer::take_or_null.
inline constexpr uint32_t kNoRow = UINT32_MAX;

// A growable flat column that keeps its memory when it is refilled. Any change invalidates the
// Vectors that view it, but moving the buffer does not. A `source` argument may have any encoding,
// and must not be a view of the buffer itself.
class VectorBuffer {
 public:
  VectorBuffer() = default;
  // Its values and strings are kept in `memory`, or on the heap if that is null.
  explicit VectorBuffer(DataType type, std::pmr::memory_resource* memory = nullptr)
      : type_(type), width_(slot_width(type)), memory_(memory), heap_(memory) {}

  DataType type() const { return type_; }
  size_t size() const { return size_; }
  size_t memory_bytes() const;
  Vector vector() const {
    return Vector::flat(type_, values_.get(), has_validity_ ? validity_.data() : nullptr, size_);
  }

  void reserve(size_t capacity);
  void clear() { reset(0); }

  // Prepares for writing in place: drops the contents, and makes `size` non-NULL rows. The caller
  // must set all their values.
  void reset(size_t size);
  template <typename T>
  T* values() {
    return static_cast<T*>(static_cast<void*>(values_.get()));
  }
  // Returns the validity array. If there is none yet, creates one in which every row is valid.
  uint8_t* validity();
  // Marks the row as NULL, and zeroes its slot so that the slot is safe to read.
  void set_null(size_t row);
  StringHeap& heap() { return heap_; }

  // These copy the bytes of long strings, so the rows outlive their source.
  void append(const Vector& source) { append(source, Selection::all(source.size())); }
  void append(const Vector& source, Selection rows);
  void append(const Value& value);
  void append_nulls(size_t count);

  // These replace the contents, and long strings still point into the source.
  void take(const Vector& source, Selection rows);
  void take_or_null(const Vector& source, Selection rows);  // allows kNoRow
  // Overwrites row `rows[i]` with the source's row i. Long strings still point into the source.
  void scatter(const Vector& source, Selection rows);

 private:
  void grow_by(size_t count);
  void copy_rows(const Vector& source, Selection rows, size_t first);

  DataType type_;
  bool has_validity_ = false;
  size_t width_ = 1;
  size_t size_ = 0;
  size_t capacity_ = 0;
  std::pmr::memory_resource* memory_ = nullptr;
  ByteBlock values_;
  std::vector<uint8_t> validity_;
  StringHeap heap_;
};

// The vector itself if it is flat; otherwise its rows, copied into `scratch` (of its type).
inline Vector flatten(const Vector& vector, VectorBuffer& scratch) {
  if (vector.is_flat()) return vector;
  scratch.take(vector, Selection::all(vector.size()));
  return scratch.vector();
}

}  // namespace sextant
