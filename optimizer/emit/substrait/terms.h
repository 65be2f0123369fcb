#pragma once

#include <absl/strings/str_cat.h>

#include <string_view>
#include <utility>
#include <vector>

#include "optimizer/types/error.h"
#include "optimizer/types/value.h"
#include "sextant/substrait/v1/algebra.pb.h"

// Builds the expressions that need no function declaration: literals, fields, casts and
// conditionals. Types and literals are written as nullable, so the result of every strict function
// is nullable too.

namespace sextant::substrait {

// A written expression.
struct Term {
  v1::Expression message;
  DataType type;
};
using Terms = std::vector<Term>;

// Makes a list by moving the terms. An initializer list would copy their messages.
template <typename... Each>
Terms terms(Each... each) {
  Terms list;
  (list.push_back(std::move(each)), ...);
  return list;
}

template <typename... Parts>
[[noreturn]] void refuse(const Parts&... construct) {
  throw Error(ErrorCode::Unimplemented,
              absl::StrCat(construct..., " cannot be written as Substrait for this engine"));
}

v1::Type type_message(DataType type, v1::Nullability nullability = v1::NULLABILITY_NULLABLE);
// DataFusion reads the strings of a Parquet file as views, which to it are a type of their own.
v1::Type datafusion_type(DataType type);
// Returns the type's name as it appears in a function's signature, such as "i64".
std::string_view short_type_name(const Term& term);

Term literal_term(const Value& value);
Term field_term(int position, DataType type);
// Writes the cast even if the term already has the type.
Term cast_term(Term input, DataType type);
// Condition, result, condition, result, ..., default.
Term if_then_term(Terms branches_then_default);
Term in_list_term(Terms value_then_candidates);

}  // namespace sextant::substrait
