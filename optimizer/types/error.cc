#include "optimizer/types/error.h"

#include <absl/strings/str_cat.h>

namespace sextant {

Error::Error(ErrorCode code, const std::string& message, std::optional<SourcePosition> position)
    : std::runtime_error(message), code_(code), position_(position) {}

std::string Error::describe() const {
  if (!position_) return what();
  return absl::StrCat("line ", position_->line, ", column ", position_->column, ": ", what());
}

}  // namespace sextant
