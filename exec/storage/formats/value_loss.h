#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "exec/storage/formats/input_options.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/error.h"

namespace sextant {

// A value that its column cannot take.
class BadValue : public Error {
 public:
  enum class Remedy : uint8_t { InCause, OtherType };

  BadValue(size_t row, const Column& column, const std::string& cause,
           Remedy remedy = Remedy::OtherType);

  size_t row() const { return row_; }  // the value's row within its batch
  // Returns the advice to append to what() in a message to the user. `way_to_widen` tells the user
  // how to widen an inferred type, such as by a flag. It is empty if widening cannot help.
  std::string remedy(std::string_view way_to_widen) const;

 private:
  size_t row_;
  Remedy remedy_;
  bool is_type_inferred_;
};

// How a value would change on its way into a column.
enum class Loss : uint8_t {
  None,
  Fraction,     // 19.99 in a numeric(18,1)
  WholeDigits,  // 9007199254740993 in a double precision
  Spelling,     // 02134 in a bigint
  Nanoseconds,  // 23:59:59.9999999 in a time
  Calendar,     // infinity in a date
  Date,         // 2024-01-31 10:00 in a time
  TimeOfDay,    // 2024-01-31 10:00 in a date
  Zone,         // 2024-01-31 10:00+02 in a timestamp
  NoZone,       // 2024-01-31 10:00 in a timestamp with time zone that nobody declared
};

// Decides which changes the values of one column may undergo: only those that the user asked for,
// by declaring the column's type or with a flag.
class LossPolicy {
 public:
  LossPolicy(Column column, Leniency leniency, WarningSink warn);

  const Column& column() const { return column_; }

  // Throws BadValue if the loss is not allowed, and otherwise warns of the first of its kind.
  void admit(Loss loss, size_t row, std::string_view value);
  bool has_admitted(Loss loss) const { return (admitted_ & bit_of(loss)) != 0; }

 private:
  static uint32_t bit_of(Loss loss) { return 1U << static_cast<uint32_t>(loss); }
  bool allows(Loss loss) const;

  Column column_;
  Leniency leniency_;
  WarningSink warn_;
  uint32_t admitted_ = 0;
};

}  // namespace sextant
