#include "exec/storage/formats/value_loss.h"

#include <absl/strings/str_cat.h>

#include <utility>

#include "optimizer/types/text_errors.h"

namespace sextant {
namespace {

std::string refusal_of(Loss loss, const Column& column) {
  const std::string type =
      absl::StrCat(column.inferred ? "the inferred type " : "the type ", column.type.name());
  switch (loss) {
    case Loss::Nanoseconds:
      return "is finer than a microsecond; set --truncate-times, or declare the column as text";
    case Loss::Calendar:
      return "lies outside the years 4714 BC to AD 294246; replace it, or declare the column as "
             "text";
    case Loss::NoZone:
      return "gives no time zone, unlike other values; add one, or set --keep-types to read it "
             "as UTC";
    case Loss::Spelling: return absl::StrCat("would lose its spelling in ", type);
    case Loss::Date: return absl::StrCat("has a date, which ", type, " would drop");
    case Loss::TimeOfDay: return absl::StrCat("has a time of day, which ", type, " would drop");
    case Loss::Zone: return absl::StrCat("has a time zone, which ", type, " would drop");
    default: return absl::StrCat("would be rounded by ", type);
  }
}

std::string outcome_of(Loss loss, DataType type) {
  switch (loss) {
    case Loss::Nanoseconds: return "are cut to microseconds";
    case Loss::Calendar: return "count as the first or last day of the calendar";
    case Loss::Spelling: return absl::StrCat("are read as ", type.name());
    default: return absl::StrCat("are rounded to ", type.name());
  }
}

}  // namespace

BadValue::BadValue(size_t row, const Column& column, const std::string& cause, Remedy remedy)
    : Error(ErrorCode::InvalidArgument, absl::StrCat("column \"", column.name, "\": ", cause)),
      row_(row),
      remedy_(remedy),
      is_type_inferred_(column.inferred) {}

std::string BadValue::remedy(std::string_view way_to_widen) const {
  if (remedy_ == Remedy::InCause) return "";
  if (is_type_inferred_ && !way_to_widen.empty()) return absl::StrCat("; ", way_to_widen);
  return "; correct the value, or create the table with another type for the column";
}

LossPolicy::LossPolicy(Column column, Leniency leniency, WarningSink warn)
    : column_(std::move(column)), leniency_(leniency), warn_(std::move(warn)) {}

bool LossPolicy::allows(Loss loss) const {
  switch (loss) {
    case Loss::Fraction: return !column_.inferred && !column_.type.is_integer();
    case Loss::Spelling: return !column_.inferred;
    case Loss::Nanoseconds: return leniency_.fine_times;
    case Loss::WholeDigits:
    case Loss::Calendar: return leniency_.nearest_values;
    default: return false;
  }
}

void LossPolicy::admit(Loss loss, size_t row, std::string_view value) {
  if (loss == Loss::None || has_admitted(loss)) return;
  if (!allows(loss)) {
    const bool names_remedy =
        loss == Loss::Nanoseconds || loss == Loss::Calendar || loss == Loss::NoZone;
    throw BadValue(row, column_,
                   absl::StrCat(quoted_excerpt(value), " ", refusal_of(loss, column_)),
                   names_remedy ? BadValue::Remedy::InCause : BadValue::Remedy::OtherType);
  }
  admitted_ |= bit_of(loss);
  warn_(absl::StrCat("column \"", column_.name, "\": values such as ", quoted_excerpt(value), " ",
                     outcome_of(loss, column_.type)));
}

}  // namespace sextant
