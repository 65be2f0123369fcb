#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "exec/storage/formats/column_survey.h"
#include "exec/storage/formats/csv_records.h"
#include "exec/storage/formats/value_loss.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// Respells the fields of one CSV column so that a cast to the target's type reads them rightly.
class TextColumn {
 public:
  // `find_conventions` may read the whole file, so it is asked only about a value that needs it.
  // The options outlive this object.
  TextColumn(Column target, const CsvOptions& options, WarningSink warn, Leniency leniency,
             std::function<Conventions()> find_conventions);

  // Text that views the fields and this object, until the next call. Throws BadValue.
  Vector respell(std::span<const CsvField> fields);

 private:
  std::optional<std::string_view> respell_field(CsvField field, size_t row);
  std::string_view respell_number(std::string_view text, size_t row);
  std::string_view respell_moment(std::string_view text, size_t row);
  void warn_once(bool& warned, std::string_view message) const;

  Column target_;
  const CsvOptions* options_;
  WarningSink warn_;
  LossPolicy losses_;  // of what respelling hides from the cast
  std::function<Conventions()> find_conventions_;
  bool warned_of_spaces_ = false;
  bool warned_of_null_words_ = false;
  bool warned_of_convention_ = false;
  std::string plain_;
  std::string other_plain_;
  VectorBuffer text_{kString};
};

}  // namespace sextant
