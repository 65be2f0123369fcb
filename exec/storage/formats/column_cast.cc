#include "exec/storage/formats/column_cast.h"

#include <absl/strings/str_cat.h>
#include <arrow/util/utf8.h>

#include <algorithm>

#include "optimizer/functions/cast.h"
#include "optimizer/types/vector_ops.h"

namespace sextant {
namespace {

bool is_text(DataType type) { return type == kString || type == kOpaque; }

// Older Parquet writers do not mark their text as such.
bool keeps_bytes(DataType from, DataType to) {
  return from == to || (is_text(to) && (is_text(from) || from == kBinary));
}

bool may_drop_part(DataType from, DataType to) {
  if (is_text(from) || is_lossless_cast(from, to)) return false;
  return to.is_integer() || to.id == TypeId::Decimal || to == kBool || to == kDate || to == kTime;
}

void run_strict(ScalarKernel& kernel, const Vector& values, VectorBuffer& result) {
  result.reset(values.size());
  if (values.may_have_nulls()) std::copy_n(values.validity(), values.size(), result.validity());
  kernel.run({&values, 1}, result);
}

}  // namespace

BadValue::BadValue(size_t row, const Column& column, const std::string& cause)
    : Error(ErrorCode::InvalidArgument, absl::StrCat("column \"", column.name, "\": ", cause)),
      row_(row) {}

ColumnCast::ColumnCast(DataType from, Column to, WarningSink warn)
    : to_(std::move(to)), warn_(std::move(warn)), result_(to_.type) {
  if (from.id == TypeId::Null || keeps_bytes(from, to_.type)) return;
  if (!can_cast(from, to_.type)) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("column \"", to_.name, "\" is ", to_.type.name(),
                             ", and cannot take values of type ", from.name()));
  }
  kernel_ = make_cast_kernel(from, to_.type);
  if (may_drop_part(from, to_.type) && can_cast(to_.type, from)) {
    reverse_ = make_cast_kernel(to_.type, from);
  }
}

Vector ColumnCast::apply(const Vector& values) {
  if (values.type().id == TypeId::Null) {
    result_.clear();
    result_.append_nulls(values.size());
    return result_.vector();
  }
  if (kernel_) return cast(values);
  if (values.type() == kBinary && to_.type != kBinary) {
    arrow::util::InitializeUTF8();
    for_each_valid<StringRef>(values, [&](size_t row, const StringRef& bytes) {
      if (!arrow::util::ValidateUTF8(bytes.view())) throw BadValue(row, to_, "not UTF-8 text");
    });
  }
  return Vector::flat(to_.type, values.values<void>(), values.validity(), values.size());
}

Vector ColumnCast::cast(const Vector& values) {
  try {
    run_strict(*kernel_, values, result_);
  } catch (const Error&) {
    for (size_t row = 0; row < values.size(); ++row) {
      try {
        run_strict(*kernel_, values.slice(row, 1), result_);
      } catch (const Error& error) {
        throw BadValue(row, to_, error.what());
      }
    }
    throw;
  }
  if (reverse_) check_nothing_lost(values);
  return result_.vector();
}

void ColumnCast::check_nothing_lost(const Vector& values) {
  VectorBuffer restored(values.type());
  std::vector<uint8_t> equal(values.size(), 1);
  const Selection rows = Selection::all(values.size());
  run_strict(*reverse_, result_.vector(), restored);
  clear_distinct(values, rows, restored.vector(), rows, equal.data());
  const size_t row = std::ranges::find(equal, 0) - equal.begin();
  if (row == values.size()) return;
  const std::string value = values.value(row).to_string();
  if (to_.type.id != TypeId::Decimal) {
    throw BadValue(row, to_, absl::StrCat(value, " does not fit the type ", to_.type.name()));
  }
  warn_(absl::StrCat("column \"", to_.name, "\": values such as ", value, " are rounded to ",
                     to_.type.name()));
  reverse_.reset();
}

}  // namespace sextant
