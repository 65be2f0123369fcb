#pragma once

#include <memory>

#include "exec/storage/formats/value_loss.h"
#include "optimizer/functions/kernel.h"

namespace sextant {

// Converts input values to a column's type. It is stricter than CAST: a value that would change,
// such as 1.5 in an integer column, is refused unless LossPolicy allows the change.
class ColumnCast {
 public:
  // Throws InvalidArgument if there is no cast from `from` to the column's type, or if that type
  // was inferred and the cast would reinterpret values, such as 1 as true.
  ColumnCast(DataType from, Column to, WarningSink warn, Leniency leniency = {});

  // `values` must be flat, and have the type `from` or the column's type. The result may refer to
  // `values` and to this object, and is valid until the next call. Throws BadValue.
  Vector apply(const Vector& values);

 private:
  const Column& to() const { return losses_.column(); }

  void cast(const Vector& values);
  Vector cast_text(const Vector& texts);
  Vector spell_floats(const Vector& floats);
  Vector cut_fine_times(const Vector& texts);
  void check_digits(const Vector& numbers);
  void check_by_casting_back(const Vector& values);

  LossPolicy losses_;
  std::unique_ptr<ScalarKernel> kernel_;   // null if the conversion leaves the bytes unchanged
  std::unique_ptr<ScalarKernel> reverse_;  // casts back, to detect a lost fraction or time of day
  VectorBuffer texts_{kString};
  VectorBuffer result_;
};

}  // namespace sextant
