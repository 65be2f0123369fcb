#include "exec/storage/formats/arrow_json.h"

#include <absl/strings/str_cat.h>
#include <arrow/array.h>
#include <arrow/type.h>

#include <cmath>

#include "optimizer/types/error.h"
#include "optimizer/types/json_string.h"

namespace sextant {

JsonWriter::JsonWriter(const arrow::Array& array) : array_(&array) {
  switch (array.type_id()) {
    case arrow::Type::LIST:
    case arrow::Type::MAP:
      children_.emplace_back(*static_cast<const arrow::ListArray&>(array).values());
      return;
    case arrow::Type::LARGE_LIST:
      children_.emplace_back(*static_cast<const arrow::LargeListArray&>(array).values());
      return;
    case arrow::Type::FIXED_SIZE_LIST:
      children_.emplace_back(*static_cast<const arrow::FixedSizeListArray&>(array).values());
      return;
    case arrow::Type::STRUCT:
      for (const auto& field : static_cast<const arrow::StructArray&>(array).fields()) {
        children_.emplace_back(*field);
      }
      return;
    case arrow::Type::DECIMAL256: return;
    default: break;
  }
  const DataType type = import_type(*array.type());
  if (type == kOpaque) {
    throw Error(ErrorCode::Unimplemented,
                absl::StrCat("values of type ", array.type()->ToString(), " cannot be read"));
  }
  leaves_ = VectorBuffer(type);
  losses_ = import_array(array, leaves_);
}

template <typename ListArray>
void JsonWriter::append_list(int64_t row, std::string& text) const {
  const auto& lists = static_cast<const ListArray&>(*array_);
  text += '[';
  for (int64_t i = 0; i < lists.value_length(row); ++i) {
    if (i > 0) text += ',';
    children_.front().append(lists.value_offset(row) + i, text);
  }
  text += ']';
}

void JsonWriter::append_object(int64_t row, std::string& text) const {
  text += '{';
  for (int i = 0; i < array_->num_fields(); ++i) {
    if (i > 0) text += ',';
    text += json_string(array_->type()->field(i)->name());
    text += ':';
    children_[i].append(row, text);
  }
  text += '}';
}

void JsonWriter::append_leaf(int64_t row, std::string& text) const {
  const Value value = leaves_.vector().value(row);
  const DataType type = value.type();
  if (value.is_null()) {
    text += "null";
  } else if (!losses_.empty() && losses_[row] != Loss::None) {
    text += json_string(exact_text(*array_, row));
  } else if (type == kBool) {
    text += value.as_bool() ? "true" : "false";
  } else if (type.is_numeric() && std::isfinite(value.to_double())) {
    text += value.to_string();
  } else {
    text += json_string(value.to_string());
  }
}

void JsonWriter::append(int64_t row, std::string& text) const {
  if (array_->IsNull(row)) {
    text += "null";
    return;
  }
  switch (array_->type_id()) {
    case arrow::Type::LIST:
    case arrow::Type::MAP: return append_list<arrow::ListArray>(row, text);
    case arrow::Type::LARGE_LIST: return append_list<arrow::LargeListArray>(row, text);
    case arrow::Type::FIXED_SIZE_LIST: return append_list<arrow::FixedSizeListArray>(row, text);
    case arrow::Type::STRUCT: return append_object(row, text);
    case arrow::Type::DECIMAL256:
      text += static_cast<const arrow::Decimal256Array&>(*array_).FormatValue(row);
      return;
    default: return append_leaf(row, text);
  }
}

}  // namespace sextant
