#include "optimizer/substrait/path.h"

#include <string>

namespace sextant::substrait {

Error Path::locate(const Error& error) const {
  constexpr size_t kMostSteps = 64;
  const size_t first = steps_.size() > kMostSteps ? steps_.size() - kMostSteps : 0;
  std::string text = first > 0 ? "plan.." : "plan";
  for (size_t i = first; i < steps_.size(); ++i) {
    absl::StrAppend(&text, ".", steps_[i].field);
    if (steps_[i].index != kNoIndex) absl::StrAppend(&text, "[", steps_[i].index, "]");
  }
  return {error.code(), absl::StrCat("at ", text, ": ", error.what())};
}

}  // namespace sextant::substrait
