#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "optimizer/catalog/statistics.h"
#include "optimizer/estimate/value_range.h"

namespace sextant {

// How the values of a column stand for moments, which are in microseconds since 1970. Besides dates
// and timestamps, a column may hold text such as '2026-11-23' or '2026-11-23T14:05:00', numbers
// such as 20261123 or 2026112314, or the days, seconds, milli-, micro- or nanoseconds since 1970.
// The coding is inferred from the column's minimum and maximum.
class TimeCoding {
 public:
  // Nothing if the column does not seem to hold times.
  static std::optional<TimeCoding> of(const ColumnStatistics& column, DataType type);

  bool is_native() const { return form_ == Form::Native; }
  // The date or timestamp type that would hold the same moments.
  DataType decoded_type() const;
  // Converts the statistics to decoded_type(). Only the parts that time prediction reads are kept.
  ColumnStatistics decoded(const ColumnStatistics& column) const;

  // The moment at which a cut in the column's values falls. The cut just past '2026-11-23' is the
  // start of the 24th.
  double moment_at(Cut cut) const;
  Value value_at(double moment) const;

 private:
  enum class Form : uint8_t { Native, Epoch, Calendar };

  TimeCoding(Form form, DataType type, double step) : form_(form), type_(type), step_(step) {}

  static std::optional<TimeCoding> of_calendar(const Value& least, const Value& greatest);

  Form form_;
  DataType type_;
  double step_;          // the time from one value to the next
  size_t digits_ = 0;    // how many digits of yyyymmddhhmmss a Calendar value has
  std::string example_;  // a Calendar value as it is written
};

}  // namespace sextant
