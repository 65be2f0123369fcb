#pragma once

#include <absl/strings/str_replace.h>

#include <string>
#include <string_view>

namespace sextant {

inline std::string html_text(std::string_view text) {
  return absl::StrReplaceAll(text,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

}  // namespace sextant
