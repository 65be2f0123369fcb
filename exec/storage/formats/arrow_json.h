#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <string>
#include <vector>

#include "exec/storage/formats/arrow_import.h"
#include "optimizer/types/vector.h"

namespace sextant {

// Formats the values of a nested Arrow array as JSON. A map becomes a list of objects, each with a
// key and a value.
class JsonWriter {
 public:
  // The array must outlive this object. Throws Unimplemented for a type that has no JSON form here.
  explicit JsonWriter(const arrow::Array& array);

  void append(int64_t row, std::string& text) const;

 private:
  template <typename ListArray>
  void append_list(int64_t row, std::string& text) const;
  void append_object(int64_t row, std::string& text) const;
  void append_leaf(int64_t row, std::string& text) const;

  const arrow::Array* array_;
  std::vector<JsonWriter> children_;
  VectorBuffer leaves_;
  Losses losses_;  // how the import changed each of `leaves_`
};

}  // namespace sextant
