#include "optimizer/types/text_errors.h"

#include <absl/strings/str_cat.h>

#include "optimizer/types/error.h"
#include "optimizer/types/utf8.h"

namespace sextant {

std::string quoted_excerpt(std::string_view text) {
  constexpr int64_t kMaxCharacters = 80;
  const std::string_view shown = text.substr(0, utf8_offset(text, kMaxCharacters));
  return absl::StrCat("\"", shown, shown.size() < text.size() ? "..." : "", "\"");
}

void fail_to_parse(DataType type, std::string_view text, std::string_view advice) {
  throw Error(ErrorCode::InvalidArgument,
              absl::StrCat("invalid input for type ", type.name(), ": ", quoted_excerpt(text),
                           advice.empty() ? "" : "; ", advice));
}

void fail_out_of_range(DataType type, std::string_view text) {
  throw Error(ErrorCode::OutOfRange, absl::StrCat("value ", quoted_excerpt(text),
                                                  " is out of range for type ", type.name()));
}

void fail_out_of_range(DataType type) {
  throw Error(ErrorCode::OutOfRange,
              absl::StrCat("overflow: the result is out of range for type ", type.name()));
}

}  // namespace sextant
