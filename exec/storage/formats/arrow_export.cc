#include "exec/storage/formats/arrow_export.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/key_value_metadata.h>

#include <cstring>
#include <functional>
#include <limits>

#include <utility>
#include "exec/storage/formats/arrow_import.h"
#include "exec/storage/formats/arrow_status.h"

namespace sextant {
namespace {

using BufferPtr = std::shared_ptr<arrow::Buffer>;

BufferPtr allocate_buffer(size_t bytes) {
  return check(arrow::AllocateBuffer(static_cast<int64_t>(bytes)));
}

BufferPtr export_bits(const uint8_t* bytes, size_t size) {
  BufferPtr bitmap = check(arrow::AllocateEmptyBitmap(static_cast<int64_t>(size)));
  uint8_t* bits = bitmap->mutable_data();
  for (size_t row = 0; row < size; ++row) {
    if (bytes[row] != 0) arrow::bit_util::SetBit(bits, static_cast<int64_t>(row));
  }
  return bitmap;
}

// Copies fixed-width values, and writes zero for each NULL. A NULL's slot may hold another row's
// value, which must not leak to the recipient.
template <typename From, typename To = From, typename Convert = std::identity>
BufferPtr export_slots(const Vector& flat, Convert convert = {}) {
  BufferPtr buffer = allocate_buffer(flat.size() * sizeof(To));
  const From* values = flat.values<From>();
  To* slots = buffer->mutable_data_as<To>();
  const uint8_t* validity = flat.validity();
  const size_t size = flat.size();
  for (size_t row = 0; row < size; ++row) {
    const bool is_null = validity != nullptr && validity[row] == 0;
    slots[row] = is_null ? To{} : static_cast<To>(convert(values[row]));
  }
  return buffer;
}

Interval in_nanoseconds(Interval interval) {
  if (__builtin_mul_overflow(interval.micros, 1000, &interval.micros)) {
    throw Error(ErrorCode::OutOfRange,
                "an interval has over 292 years in hours, which Arrow cannot hold; give it in "
                "days, or as text");
  }
  return interval;
}

void export_strings(const Vector& flat, arrow::BufferVector& buffers) {
  size_t total = 0;
  for_each_valid<StringRef>(flat, [&](size_t, const StringRef& text) { total += text.size(); });
  if (total > std::numeric_limits<int32_t>::max()) {
    throw Error(ErrorCode::ResourceExhausted,
                "one batch has over 2 GiB of text in a column; lower the setting batch_rows");
  }
  buffers.push_back(allocate_buffer((flat.size() + 1) * sizeof(int32_t)));
  // A short string is copied with its padding, since a copy of a fixed size is much quicker.
  const BufferPtr padded = allocate_buffer(total + StringRef::kInlineBytes);
  buffers.push_back(arrow::SliceBuffer(padded, 0, static_cast<int64_t>(total)));
  auto* offsets = buffers[1]->mutable_data_as<int32_t>();
  uint8_t* bytes = padded->mutable_data();
  const auto* strings = flat.values<StringRef>();
  size_t end = 0;
  offsets[0] = 0;
  const uint8_t* validity = flat.validity();
  for (size_t row = 0, size = flat.size(); row < size; ++row) {
    const StringRef text = validity == nullptr || validity[row] != 0 ? strings[row] : StringRef();
    if (text.is_inline()) {
      std::memcpy(bytes + end, text.data(), StringRef::kInlineBytes);
    } else {
      std::memcpy(bytes + end, text.data(), text.size());
    }
    end += text.size();
    offsets[row + 1] = static_cast<int32_t>(end);
  }
}

bool has_arrow_layout(const Vector& vector, const arrow::DataType& type) {
  return vector.is_flat() && !vector.may_have_nulls() && vector.type() != kInterval &&
         std::cmp_equal(type.byte_width(), slot_width(vector.type()));
}

BufferPtr export_fixed_width(const Vector& flat, const arrow::DataType& type) {
  const int width = type.byte_width();
  switch (flat.type().representation()) {
    case Representation::Int32:
      return width == 2 ? export_slots<int32_t, int16_t>(flat) : export_slots<int32_t>(flat);
    case Representation::Int64:
      return width == 16 ? export_slots<int64_t, Int128>(flat) : export_slots<int64_t>(flat);
    case Representation::Int128: return export_slots<Int128>(flat);
    case Representation::Float64:
      return width == 4 ? export_slots<double, float>(flat) : export_slots<double>(flat);
    case Representation::Interval:
      return type.id() == arrow::Type::FIXED_SIZE_BINARY
                 ? export_slots<Interval>(flat)
                 : export_slots<Interval>(flat, in_nanoseconds);
    default: return export_bits(flat.values<uint8_t>(), flat.size());
  }
}

}  // namespace

std::shared_ptr<arrow::DataType> export_type(DataType type, Decimals decimals) {
  switch (type.id) {
    case TypeId::Null: return arrow::null();
    case TypeId::Bool: return arrow::boolean();
    case TypeId::Int16: return arrow::int16();
    case TypeId::Int32: return arrow::int32();
    case TypeId::Int64: return arrow::int64();
    case TypeId::Decimal:
      return decimals == Decimals::Narrow && type.representation() == Representation::Int64
                 ? arrow::decimal64(type.precision, type.scale)
                 : arrow::decimal128(type.precision, type.scale);
    case TypeId::Float32: return arrow::float32();
    case TypeId::Float64: return arrow::float64();
    case TypeId::Binary: return arrow::binary();
    case TypeId::Date: return arrow::date32();
    case TypeId::Time: return arrow::time64(arrow::TimeUnit::MICRO);
    case TypeId::Timestamp: return arrow::timestamp(arrow::TimeUnit::MICRO);
    case TypeId::TimestampTz: return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    case TypeId::Interval: return arrow::month_day_nano_interval();
    case TypeId::String:
    case TypeId::Opaque: break;
  }
  return arrow::utf8();
}

std::shared_ptr<arrow::Field> export_field(const Column& column, Decimals decimals) {
  auto field = arrow::field(column.name, export_type(column.type, decimals));
  if (column.type != kOpaque) return field;
  return field->WithMetadata(
      arrow::key_value_metadata({std::string(kOpaqueTypeKey)}, {column.engine_type}));
}

std::shared_ptr<arrow::Array> export_vector(const Vector& vector,
                                            const std::shared_ptr<arrow::DataType>& type) {
  const auto size = static_cast<int64_t>(vector.size());
  if (vector.type().id == TypeId::Null) return check(arrow::MakeArrayOfNull(type, size));
  VectorBuffer scratch(vector.type());
  const Vector flat = flatten(vector, scratch);
  arrow::BufferVector buffers{flat.may_have_nulls() ? export_bits(flat.validity(), flat.size())
                                                    : nullptr};
  if (flat.type().representation() == Representation::String) {
    export_strings(flat, buffers);
  } else if (has_arrow_layout(vector, *type)) {
    buffers.push_back(arrow::Buffer::Wrap(vector.values<uint8_t>(), size * type->byte_width()));
  } else {
    buffers.push_back(export_fixed_width(flat, *type));
  }
  return arrow::MakeArray(arrow::ArrayData::Make(type, size, std::move(buffers)));
}

}  // namespace sextant
