#include "exec/storage/formats/arrow_import.h"

#include <absl/strings/escaping.h>
#include <absl/time/civil_time.h>
#include <absl/time/time.h>
#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/util/float16.h>
#include <arrow/util/key_value_metadata.h>
#include <arrow/util/utf8.h>

#include <absl/strings/str_cat.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <vector>

#include "exec/storage/formats/arrow_json.h"
#include "exec/storage/formats/arrow_status.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

using ArrowId = arrow::Type;

DataType import_decimal_type(const arrow::DecimalType& type) {
  const int precision = std::max(type.precision(), type.scale());
  if (type.scale() < 0 || precision > kMaxDecimalDigits) return kOpaque;
  return DataType::decimal(precision, type.scale());
}

// Converts a fixed-width array, reading a `From` from the start of each value. The values need not
// be aligned.
template <typename From, typename To, typename Convert = std::identity>
void import_slots(const arrow::Array& array, VectorBuffer& out, Convert convert = {}) {
  const size_t width = array.type()->byte_width();
  const auto* slots = array.data()->GetValues<uint8_t>(1, 0) + (array.offset() * width);
  To* values = out.values<To>();
  const size_t size = out.size();
  if (std::is_same_v<From, To> && std::is_same_v<Convert, std::identity> && width == sizeof(To)) {
    std::ranges::copy_n(slots, static_cast<int64_t>(size * width), out.values<uint8_t>());
    return;
  }
  for (size_t row = 0; row < size; ++row) {
    From value;
    std::memcpy(&value, slots + (row * width), sizeof(From));
    values[row] = static_cast<To>(convert(value));  // NOLINT(bugprone-signed-char-misuse)
  }
}

template <typename From>
void import_integers(const arrow::Array& array, VectorBuffer& out) {
  switch (out.type().representation()) {
    case Representation::Int32: return import_slots<From, int32_t>(array, out);
    case Representation::Int64: return import_slots<From, int64_t>(array, out);
    default: return import_slots<From, Int128>(array, out);
  }
}

// Converts to microseconds. On overflow it returns INT64_MIN or INT64_MAX.
int64_t to_micros(int64_t ticks, arrow::TimeUnit::type unit) {
  if (unit == arrow::TimeUnit::MICRO) return ticks;
  if (unit == arrow::TimeUnit::NANO) return floor_divide(ticks, 1000);
  int64_t micros = 0;
  const int64_t factor = unit == arrow::TimeUnit::MILLI ? 1000 : kMicrosPerSecond;
  if (__builtin_mul_overflow(ticks, factor, &micros)) return ticks < 0 ? INT64_MIN : INT64_MAX;
  return micros;
}

template <typename ArrowArray, typename To, typename Convert>
void import_valid(const arrow::Array& array, VectorBuffer& out, Convert convert) {
  const auto& typed = static_cast<const ArrowArray&>(array);
  To* values = out.values<To>();
  const bool all_valid = array.null_count() == 0;
  for (int64_t row = 0; row < array.length(); ++row) {
    if (all_valid || array.IsValid(row)) values[row] = convert(typed.GetView(row));
  }
}

template <typename ArrowArray>
void import_times(const arrow::Array& array, VectorBuffer& out) {
  const auto unit = static_cast<const ArrowArray::TypeClass&>(*array.type()).unit();
  import_valid<ArrowArray, int64_t>(array, out,
                                    [unit](int64_t ticks) { return to_micros(ticks, unit); });
}

void import_durations(const arrow::Array& array, VectorBuffer& out) {
  const auto unit = static_cast<const arrow::DurationType&>(*array.type()).unit();
  import_valid<arrow::DurationArray, Interval>(array, out, [unit](int64_t ticks) {
    const int64_t micros = to_micros(ticks, unit);
    if (micros != ticks && (micros == INT64_MIN || micros == INT64_MAX)) {
      throw Error(ErrorCode::OutOfRange, "a duration is too long for an interval");
    }
    return Interval{.micros = micros};
  });
}

template <typename ArrowArray>
void import_bytes(const arrow::Array& array, VectorBuffer& out) {
  import_valid<ArrowArray, StringRef>(array, out,
                                      [](std::string_view bytes) { return StringRef(bytes); });
}

std::string uuid_text(std::string_view bytes) {
  std::string text = absl::BytesToHexString(bytes);
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return text;
}

void import_fixed_bytes(const arrow::Array& array, VectorBuffer& out) {
  using Bytes = arrow::FixedSizeBinaryArray;
  using ParquetInterval = std::array<int32_t, 3>;
  if (out.type() == kBinary) return import_bytes<Bytes>(array, out);
  if (out.type() == kString) {
    return import_valid<Bytes, StringRef>(
        array, out, [&](std::string_view bytes) { return out.heap().store(uuid_text(bytes)); });
  }
  if (array.type()->byte_width() == sizeof(Interval)) {
    return import_slots<Interval, Interval>(array, out);
  }
  import_slots<ParquetInterval, Interval>(array, out, [](ParquetInterval parts) {
    return Interval{parts[0], parts[1], int64_t{static_cast<uint32_t>(parts[2])} * 1000};
  });
}

Losses import_dictionary(const arrow::DictionaryArray& array, VectorBuffer& out) {
  VectorBuffer entries(out.type());
  const Losses entry_losses = import_array(*array.dictionary(), entries);
  std::vector<uint32_t> rows(array.length());
  for (int64_t row = 0; row < array.length(); ++row) {
    rows[row] = array.IsNull(row) ? kNoRow : static_cast<uint32_t>(array.GetValueIndex(row));
  }
  out.take_or_null(entries.vector(), Selection(rows));
  out.heap() = std::move(entries.heap());
  Losses losses(entry_losses.empty() ? 0 : rows.size());
  for (size_t row = 0; row < losses.size(); ++row) {
    if (rows[row] != kNoRow) losses[row] = entry_losses[rows[row]];
  }
  return losses;
}

void import_as_json(const arrow::Array& array, VectorBuffer& out) {
  const JsonWriter writer(array);
  std::string text;
  for (int64_t row = 0; row < array.length(); ++row) {
    text.clear();
    writer.append(row, text);
    out.values<StringRef>()[row] = out.heap().store(text);
  }
}

void import_values(const arrow::Array& array, VectorBuffer& out) {
  if (import_type(*array.type()) == kOpaque) return import_as_json(array, out);
  switch (array.type_id()) {
    case ArrowId::BOOL:
      return import_valid<arrow::BooleanArray, uint8_t>(array, out, std::identity{});
    case ArrowId::INT8: return import_slots<int8_t, int32_t>(array, out);
    case ArrowId::UINT8: return import_slots<uint8_t, int32_t>(array, out);
    case ArrowId::INT16: return import_slots<int16_t, int32_t>(array, out);
    case ArrowId::UINT16: return import_slots<uint16_t, int32_t>(array, out);
    case ArrowId::UINT32: return import_slots<uint32_t, int64_t>(array, out);
    case ArrowId::UINT64: return import_slots<uint64_t, Int128>(array, out);
    case ArrowId::INT32:
    case ArrowId::DATE32:
    case ArrowId::DECIMAL32: return import_integers<int32_t>(array, out);
    case ArrowId::INT64:
    case ArrowId::DECIMAL64: return import_integers<int64_t>(array, out);
    case ArrowId::DECIMAL128:
    case ArrowId::DECIMAL256: return import_integers<Int128>(array, out);
    case ArrowId::HALF_FLOAT:
      return import_slots<uint16_t, double>(
          array, out, [](uint16_t bits) { return arrow::util::Float16::FromBits(bits).ToFloat(); });
    case ArrowId::FLOAT: return import_slots<float, double>(array, out);
    case ArrowId::DOUBLE: return import_slots<double, double>(array, out);
    case ArrowId::STRING:
    case ArrowId::BINARY: return import_bytes<arrow::BinaryArray>(array, out);
    case ArrowId::LARGE_STRING:
    case ArrowId::LARGE_BINARY: return import_bytes<arrow::LargeBinaryArray>(array, out);
    case ArrowId::STRING_VIEW:
    case ArrowId::BINARY_VIEW: return import_bytes<arrow::BinaryViewArray>(array, out);
    case ArrowId::FIXED_SIZE_BINARY: return import_fixed_bytes(array, out);
    case ArrowId::DATE64:
      return import_valid<arrow::Date64Array, int32_t>(array, out, [](int64_t millis) {
        return static_cast<int32_t>(date_of(to_micros(millis, arrow::TimeUnit::MILLI)));
      });
    case ArrowId::TIME32: return import_times<arrow::Time32Array>(array, out);
    case ArrowId::TIME64: return import_times<arrow::Time64Array>(array, out);
    case ArrowId::TIMESTAMP: return import_times<arrow::TimestampArray>(array, out);
    case ArrowId::DURATION: return import_durations(array, out);
    case ArrowId::INTERVAL_MONTH_DAY_NANO:
      return import_slots<Interval, Interval>(array, out, [](Interval nanos) {
        return Interval{nanos.months, nanos.days, floor_divide(nanos.micros, 1000)};
      });
    default: return;
  }
}

void note_loss(Losses& losses, size_t rows, size_t row, Loss loss) {
  losses.resize(rows);
  losses[row] = loss;
}

bool counts_nanoseconds(const arrow::DataType& type) {
  constexpr auto kNano = arrow::TimeUnit::NANO;
  switch (type.id()) {
    case ArrowId::TIMESTAMP: return static_cast<const arrow::TimestampType&>(type).unit() == kNano;
    case ArrowId::TIME64: return static_cast<const arrow::Time64Type&>(type).unit() == kNano;
    case ArrowId::DURATION: return static_cast<const arrow::DurationType&>(type).unit() == kNano;
    default: return type.id() == ArrowId::INTERVAL_MONTH_DAY_NANO;
  }
}

// Returns the integer at the end of a temporal value. It counts days for a date32, and units of
// time for other dates, times and intervals.
int64_t ticks_at(const arrow::Array& array, int64_t row) {
  const int width = array.type()->byte_width();
  const auto* end = array.data()->GetValues<uint8_t>(1, 0) + ((array.offset() + row + 1) * width);
  const auto read = [end]<typename T>(T ticks) {
    std::memcpy(&ticks, end - sizeof(T), sizeof(T));
    return int64_t{ticks};
  };
  return width == sizeof(int32_t) ? read(int32_t{}) : read(int64_t{});
}

template <typename T>
Losses clamp_slots(VectorBuffer& values, T least, T greatest) {
  // This first loop has no branch, so that it is vectorised.
  T outside = 0;
  for (const T value : std::span(values.values<T>(), values.size()))
    outside |= static_cast<T>(value < least) | static_cast<T>(value > greatest);
  if (outside == 0) return {};
  Losses losses;
  for_each_valid<T>(values.vector(), [&](size_t row, T value) {
    if (value >= least && value <= greatest) return;
    values.values<T>()[row] = std::clamp(value, least, greatest);
    note_loss(losses, values.size(), row, Loss::Calendar);
  });
  return losses;
}

arrow::Status validate_times(const arrow::Array& array) {
  const auto unit = static_cast<const arrow::TimeType&>(*array.type()).unit();
  const auto integers = array.data()->Copy();
  integers->type = array.type_id() == ArrowId::TIME32 ? arrow::int32() : arrow::int64();
  ARROW_RETURN_NOT_OK(arrow::MakeArray(integers)->ValidateFull());
  for (int64_t row = 0; row < array.length(); ++row) {
    const int64_t micros = array.IsNull(row) ? 0 : to_micros(ticks_at(array, row), unit);
    if (micros < 0 || micros > kMicrosPerDay) {
      return arrow::Status::Invalid("a time lies outside 00:00:00 to 24:00:00");
    }
  }
  return arrow::Status::OK();
}

// Arrow's own check validates the UTF-8 of each string separately. Here one pass over all the bytes
// avoids that work if they are all ASCII.
arrow::Status validate_strings(const arrow::StringArray& array, const arrow::Field& field) {
  const auto bytes = array.data()->Copy();
  bytes->type = arrow::binary();
  ARROW_RETURN_NOT_OK(arrow::MakeArray(bytes)->ValidateFull());
  uint8_t bits = 0;
  if (array.value_data()) {
    for (const uint8_t byte : array.value_data()->span_as<uint8_t>()) bits |= byte;
  }
  if (bits < 0x80) return arrow::Status::OK();
  arrow::util::InitializeUTF8();
  for (int64_t row = 0; row < array.length(); ++row) {
    if (array.IsNull(row) || arrow::util::ValidateUTF8(array.GetView(row))) continue;
    throw BadValue(row, import_field(field),
                   "not UTF-8 text; convert it, or write the column as binary",
                   BadValue::Remedy::InCause);
  }
  return arrow::Status::OK();
}

arrow::Status validate_values(const arrow::Array& array, const arrow::Field& field) {
  switch (array.type_id()) {
    case ArrowId::TIME32:
    case ArrowId::TIME64: return validate_times(array);
    case ArrowId::STRING:
      return validate_strings(static_cast<const arrow::StringArray&>(array), field);
    default: return array.ValidateFull();
  }
}

// Formats a date or timestamp that Arrow cannot, since it prints no year past 32,767.
std::string distant_moment_text(const arrow::DataType& type, int64_t ticks) {
  const auto* stamp = dynamic_cast<const arrow::TimestampType*>(&type);
  if (type.id() == ArrowId::DATE32)
    return absl::FormatCivilTime(absl::CivilDay(1970, 1, 1) + ticks);
  const arrow::TimeUnit::type unit = stamp != nullptr ? stamp->unit() : arrow::TimeUnit::MILLI;
  const absl::Time moment = unit == arrow::TimeUnit::SECOND  ? absl::FromUnixSeconds(ticks)
                            : unit == arrow::TimeUnit::MILLI ? absl::FromUnixMillis(ticks)
                                                             : absl::FromUnixMicros(ticks);
  const char* format = stamp == nullptr            ? "%Y-%m-%d"
                       : stamp->timezone().empty() ? "%Y-%m-%d %H:%M:%E*S"
                                                   : "%Y-%m-%d %H:%M:%E*SZ";
  return absl::FormatTime(format, moment, absl::UTCTimeZone());
}

}  // namespace

DataType import_type(const arrow::DataType& type) {
  switch (type.id()) {
    case ArrowId::NA: return {};
    case ArrowId::BOOL: return kBool;
    case ArrowId::INT8:
    case ArrowId::UINT8:
    case ArrowId::INT16: return kInt16;
    case ArrowId::UINT16:
    case ArrowId::INT32: return kInt32;
    case ArrowId::UINT32:
    case ArrowId::INT64: return kInt64;
    case ArrowId::UINT64: return DataType::decimal(20, 0);
    case ArrowId::DECIMAL32:
    case ArrowId::DECIMAL64:
    case ArrowId::DECIMAL128:
    case ArrowId::DECIMAL256:
      return import_decimal_type(static_cast<const arrow::DecimalType&>(type));
    case ArrowId::HALF_FLOAT:
    case ArrowId::FLOAT: return kFloat32;
    case ArrowId::DOUBLE: return kFloat64;
    case ArrowId::STRING:
    case ArrowId::LARGE_STRING:
    case ArrowId::STRING_VIEW: return kString;
    case ArrowId::BINARY:
    case ArrowId::LARGE_BINARY:
    case ArrowId::BINARY_VIEW:
    case ArrowId::FIXED_SIZE_BINARY: return kBinary;
    case ArrowId::DATE32:
    case ArrowId::DATE64: return kDate;
    case ArrowId::TIME32:
    case ArrowId::TIME64: return kTime;
    case ArrowId::TIMESTAMP:
      return static_cast<const arrow::TimestampType&>(type).timezone().empty() ? kTimestamp
                                                                               : kTimestampTz;
    case ArrowId::DURATION:
    case ArrowId::INTERVAL_MONTH_DAY_NANO: return kInterval;
    case ArrowId::DICTIONARY:
      return import_type(*static_cast<const arrow::DictionaryType&>(type).value_type());
    case ArrowId::EXTENSION:
      return import_type(*static_cast<const arrow::ExtensionType&>(type).storage_type());
    default: return kOpaque;
  }
}

Column import_field(const arrow::Field& field) {
  Column column{.name = field.name(), .type = import_type(*field.type())};
  if (column.type == kOpaque) {
    column.engine_type = field.type()->ToString();
  } else if (column.type == kString && field.HasMetadata()) {
    if (const auto name = field.metadata()->Get(kOpaqueTypeKey); name.ok()) {
      column.type = kOpaque;
      column.engine_type = *name;
    }
  }
  return column;
}

Losses clamp_to_calendar(VectorBuffer& values) {
  if (values.type() == kDate) return clamp_slots<int32_t>(values, kMinDate, kMaxDate);
  if (!values.type().is_point_in_time()) return {};
  return clamp_slots<int64_t>(values, midnight_of(kMinDate), midnight_of(kMaxDate + 1) - 1);
}

arrow::Status validate_rows(const arrow::RecordBatch& rows) {
  ARROW_RETURN_NOT_OK(rows.Validate());
  for (int i = 0; i < rows.num_columns(); ++i) {
    const arrow::Status status = validate_values(*rows.column(i), *rows.schema()->field(i));
    if (!status.ok()) {
      return status.WithMessage("column \"", rows.column_name(i), "\": ", status.message());
    }
  }
  return arrow::Status::OK();
}

std::string exact_text(const arrow::Array& array, int64_t row) {
  if (array.type_id() == ArrowId::EXTENSION) {
    return exact_text(*static_cast<const arrow::ExtensionArray&>(array).storage(), row);
  }
  if (array.type_id() == ArrowId::DICTIONARY) {
    const auto& coded = static_cast<const arrow::DictionaryArray&>(array);
    return exact_text(*coded.dictionary(), coded.GetValueIndex(row));
  }
  const int64_t ticks = ticks_at(array, row);
  if (array.type_id() == ArrowId::DURATION) return absl::StrCat(ticks, " nanoseconds");
  // PostgreSQL and DuckDB write infinity as the greatest integer of the value's width.
  const int64_t infinity = array.type_id() == ArrowId::DATE32 ? INT32_MAX : INT64_MAX;
  if (ticks == infinity) return "infinity";
  if (ticks <= -infinity) return "-infinity";
  std::string text = check(array.GetScalar(row))->ToString();
  return text.starts_with('<') ? distant_moment_text(*array.type(), ticks) : text;
}

Losses import_array(const arrow::Array& array, VectorBuffer& out) {
  if (array.type_id() == ArrowId::EXTENSION) {
    return import_array(*static_cast<const arrow::ExtensionArray&>(array).storage(), out);
  }
  if (array.type_id() == ArrowId::DICTIONARY) {
    return import_dictionary(static_cast<const arrow::DictionaryArray&>(array), out);
  }
  out.reset(array.length());
  import_values(array, out);
  if (array.null_count() > 0) {
    for (int64_t row = 0; row < array.length(); ++row) {
      if (array.IsNull(row)) out.set_null(row);
    }
  }
  Losses losses = clamp_to_calendar(out);
  if (counts_nanoseconds(*array.type())) {
    for (int64_t row = 0; row < array.length(); ++row) {
      if (ticks_at(array, row) % 1000 != 0 && array.IsValid(row)) {
        note_loss(losses, out.size(), row, Loss::Nanoseconds);
      }
    }
  }
  return losses;
}

}  // namespace sextant
