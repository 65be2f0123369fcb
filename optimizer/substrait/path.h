#pragma once

#include <absl/strings/str_cat.h>

#include <string_view>
#include <vector>

#include "optimizer/types/error.h"

namespace sextant::substrait {

// The fields that lead from the plan to the message being read, for use in errors. An exception
// does not unwind the path, so it still points at the fault when the error is caught.
class Path {
 public:
  static constexpr int kNoIndex = -1;

  void enter(std::string_view field, int index = kNoIndex) { steps_.push_back({field, index}); }
  size_t depth() const { return steps_.size(); }
  void leave() { steps_.pop_back(); }

  // The error, with the path in front of its message.
  Error locate(const Error& error) const;

 private:
  struct Step {
    std::string_view field;
    int index;
  };

  std::vector<Step> steps_;
};

template <typename... Parts>
[[noreturn]] void malformed(const Parts&... parts) {
  throw Error(ErrorCode::InvalidArgument, absl::StrCat(parts...));
}

template <typename... Parts>
[[noreturn]] void unsupported(const Parts&... parts) {
  throw Error(ErrorCode::Unimplemented, absl::StrCat(parts..., " is not supported"));
}

}  // namespace sextant::substrait
