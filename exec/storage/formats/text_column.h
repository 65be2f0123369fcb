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

// Rewrites the fields of one CSV column into the spelling that a cast to the target's type expects.
// With the day first, 31/01/2024 becomes 2024-01-31.
class TextColumn {
 public:
  // `find_conventions` may read the whole file, so it is called only when a value needs it.
  // `options` must outlive this object.
  TextColumn(Column target, const CsvOptions& options, WarningSink warn, Leniency leniency,
             std::function<Conventions()> find_conventions);

  // Returns the rewritten text. It refers to the fields and to this object, and is valid until the
  // next call. Throws BadValue.
  Vector respell(std::span<const CsvField> fields);

 private:
  std::optional<std::string_view> respell_field(CsvField field, size_t row);
  std::string_view respell_number(std::string_view text, size_t row);
  std::string_view respell_moment(std::string_view text, size_t row);
  void warn_once(bool& warned, std::string_view message) const;

  Column target_;
  const CsvOptions* options_;
  WarningSink warn_;
  LossPolicy losses_;  // judges the losses that the cast cannot see after respelling
  std::function<Conventions()> find_conventions_;
  bool warned_of_spaces_ = false;
  bool warned_of_null_words_ = false;
  bool warned_of_convention_ = false;
  std::string plain_;
  std::string other_plain_;
  VectorBuffer text_{kString};
};

}  // namespace sextant
