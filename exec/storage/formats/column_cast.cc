#include "exec/storage/formats/column_cast.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <arrow/util/utf8.h>

#include <algorithm>
#include <cmath>

#include "exec/storage/formats/plain_values.h"
#include "exec/storage/formats/text_loss.h"
#include "optimizer/functions/cast.h"
#include "optimizer/functions/kernel_loops.h"
#include "optimizer/types/decimal.h"
#include "optimizer/types/vector_ops.h"

namespace sextant {
namespace {

bool is_text(DataType type) { return type == kString || type == kOpaque; }

// Whether the conversion leaves the bytes unchanged. That includes binary to text, because older
// Parquet writers store text as plain binary.
bool keeps_bytes(DataType from, DataType to) {
  return from == to || (is_text(to) && (is_text(from) || from == kBinary));
}

// Whether values are converted by parsing text. A float goes to a decimal that way, because a
// direct cast keeps only 15 digits, while the float's text has them all.
bool goes_by_text(DataType from, DataType to) {
  return from == kString || (from.is_float() && to.id == TypeId::Decimal);
}

// Whether the cast reinterprets values, such as 1 as true, or a local time as UTC. That is allowed
// only if the user declared the column's type.
bool changes_meaning(DataType from, DataType to) {
  if (from == kString || to == kString || (from.is_numeric() && to.is_numeric())) return false;
  return !from.is_point_in_time() || !to.is_point_in_time() || from == kTimestampTz ||
         to == kTimestampTz;
}

bool may_drop_part(DataType from, DataType to) {
  if (from == kString || from.id == TypeId::Decimal || is_lossless_cast(from, to)) return false;
  return to.is_integer() || to == kBool || to == kDate || to == kTime;
}

// A fast check that converting the number loses no digit. False means only that the slower check on
// its text must decide.
bool surely_keeps_digits(const Vector& numbers, size_t row, DataType to) {
  const DataType from = numbers.type();
  if (from.is_float()) {
    const double value = numbers.at<double>(row);
    return static_cast<float>(value) == value || std::isnan(value);
  }
  const Int128 unscaled = exact_at(numbers, row);
  if (!to.is_float()) {
    return to.scale >= from.scale || unscaled % kPowersOfTen[from.scale - to.scale] == 0;
  }
  return magnitude(unscaled) < magnitude(kPowersOfTen[to == kFloat32 ? 6 : 15]);
}

void run_strict(ScalarKernel& kernel, const Vector& values, VectorBuffer& result) {
  result.reset(values.size());
  if (values.may_have_nulls()) std::copy_n(values.validity(), values.size(), result.validity());
  kernel.run({&values, 1}, result);
}

}  // namespace

ColumnCast::ColumnCast(DataType from, Column to, WarningSink warn, Leniency leniency)
    : losses_(std::move(to), leniency, std::move(warn)), result_(losses_.column().type) {
  const Column& column = losses_.column();
  if (from.id == TypeId::Null || keeps_bytes(from, column.type)) return;
  if (!can_cast(from, column.type) || (column.inferred && changes_meaning(from, column.type))) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat(
                    "column \"", column.name, "\" is ", column.type.name(),
                    ", and cannot take values of type ", from.name(), "; convert them",
                    column.inferred && can_cast(from, column.type) ? ", or set --keep-types" : ""));
  }
  kernel_ = make_cast_kernel(goes_by_text(from, column.type) ? kString : from, column.type);
  if (may_drop_part(from, column.type) && can_cast(column.type, from)) {
    reverse_ = make_cast_kernel(column.type, from);
  }
}

Vector ColumnCast::apply(const Vector& values) {
  const DataType from = values.type();
  const DataType type = to().type;
  if (from.id == TypeId::Null) {
    result_.clear();
    result_.append_nulls(values.size());
    return result_.vector();
  }
  if (kernel_ && from != type) {
    if (from == kString && read_plain_values(values, result_)) return result_.vector();
    if (from == kString) return cast_text(cut_fine_times(values));
    if (goes_by_text(from, type)) return cast_text(spell_floats(values));
    cast(values);
    if (reverse_) {
      check_by_casting_back(values);
    } else if (from.is_numeric() && type.is_numeric() && !is_lossless_cast(from, type)) {
      check_digits(values);
    } else if (type == kTime && from != kInterval) {
      for_each_valid<int64_t>(values, [&](size_t row, int64_t /*micros*/) {
        losses_.admit(Loss::Date, row, values.value(row).to_string());
      });
    }
    return result_.vector();
  }
  if (from == kBinary && type != kBinary) {
    arrow::util::InitializeUTF8();
    for_each_valid<StringRef>(values, [&](size_t row, const StringRef& bytes) {
      if (arrow::util::ValidateUTF8(bytes.view())) return;
      throw BadValue(row, to(), "not UTF-8 text");
    });
  }
  return Vector::flat(type, values.values<void>(), values.validity(), values.size());
}

void ColumnCast::cast(const Vector& values) {
  try {
    run_strict(*kernel_, values, result_);
  } catch (const Error&) {
    for (size_t row = 0; row < values.size(); ++row) {
      try {
        run_strict(*kernel_, values.slice(row, 1), result_);
      } catch (const Error& error) {
        throw BadValue(row, to(), error.what());
      }
    }
    throw;
  }
}

Vector ColumnCast::cast_text(const Vector& texts) {
  cast(texts);
  for_each_valid<StringRef>(texts, [&](size_t row, const StringRef& value) {
    const std::string_view text = absl::StripAsciiWhitespace(value.view());
    losses_.admit(loss_of_text(text, to()), row, text);
  });
  return result_.vector();
}

Vector ColumnCast::spell_floats(const Vector& floats) {
  run_strict(*make_cast_kernel(floats.type(), kString), floats, texts_);
  return texts_.vector();
}

Vector ColumnCast::cut_fine_times(const Vector& texts) {
  const DataType type = to().type;
  if (!type.is_point_in_time() && type != kTime && type != kInterval) return texts;
  bool is_copied = false;
  for_each_valid<StringRef>(texts, [&](size_t row, const StringRef& text) {
    if (!is_finer_than_microseconds(text.view())) return;
    losses_.admit(Loss::Nanoseconds, row, text.view());
    if (!std::exchange(is_copied, true)) {
      texts_.clear();
      texts_.append(texts);
    }
    texts_.values<StringRef>()[row] = texts_.heap().store(cut_to_microseconds(text.view()));
  });
  return is_copied ? texts_.vector() : texts;
}

void ColumnCast::check_digits(const Vector& numbers) {
  const DataType type = to().type;
  // Once rounding has been allowed and warned of, there is nothing more to find. The exception is a
  // float column, which can also lose digits before the point.
  if (!type.is_float() && losses_.has_admitted(Loss::Fraction)) return;
  for (size_t row = 0; row < numbers.size(); ++row) {
    if (numbers.is_null(row) || surely_keeps_digits(numbers, row, type)) continue;
    const std::string text = numbers.value(row).to_string();
    // Comparing text would miss the loss from double precision to real: the real nearest to the
    // double 0.1 also prints as 0.1, but is a different number.
    const bool narrows_float = numbers.type().is_float() && to().inferred;
    losses_.admit(narrows_float ? Loss::Fraction : loss_of_digits(text, type), row, text);
  }
}

void ColumnCast::check_by_casting_back(const Vector& values) {
  VectorBuffer restored(values.type());
  std::vector<uint8_t> equal(values.size(), 1);
  const Selection rows = Selection::all(values.size());
  run_strict(*reverse_, result_.vector(), restored);
  clear_distinct(values, rows, restored.vector(), rows, equal.data());
  const size_t row = std::ranges::find(equal, 0) - equal.begin();
  if (row == values.size()) return;
  throw BadValue(
      row, to(),
      absl::StrCat(values.value(row).to_string(), " does not fit the type ", to().type.name()));
}

}  // namespace sextant
