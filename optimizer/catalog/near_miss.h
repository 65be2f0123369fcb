#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sextant {

// Finds the name that a misspelt one most likely meant.
class NearMiss {
 public:
  explicit NearMiss(std::string_view written);

  void consider(std::string_view candidate);
  // A suffix for an error message, such as `; did you mean "x"?`. Empty if no candidate came close.
  std::string hint() const;

 private:
  std::string written_;
  std::string best_;
  size_t edits_to_beat_;
};

}  // namespace sextant
