#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "exec/storage/formats/input_options.h"
#include "optimizer/catalog/table.h"
#include "optimizer/functions/kernel.h"
#include "optimizer/types/error.h"

namespace sextant {

// A value that its column cannot take.
class BadValue : public Error {
 public:
  BadValue(size_t row, const Column& column, const std::string& cause);

  size_t row() const { return row_; }  // in its batch

 private:
  size_t row_;
};

// Brings given values to a column's type. It is stricter than CAST: a fraction does not go into an
// integer, nor a time of day into a date, and a decimal is rounded only with a warning.
class ColumnCast {
 public:
  // Throws InvalidArgument if the types have nothing in common.
  ColumnCast(DataType from, Column to, WarningSink warn);

  // `values` is flat. The result views it and this object, until the next call. Throws BadValue.
  Vector apply(const Vector& values);

 private:
  Vector cast(const Vector& values);
  void check_nothing_lost(const Vector& values);

  Column to_;
  WarningSink warn_;
  std::unique_ptr<ScalarKernel> kernel_;   // none where the bytes stay as they are
  std::unique_ptr<ScalarKernel> reverse_;  // where the cast may drop a part of a value
  VectorBuffer result_;
};

}  // namespace sextant
