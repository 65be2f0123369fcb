#include "optimizer/emit/sql/layout.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

namespace sextant::sql_out {

std::string nested(std::string_view query) {
  using std::string_view_literals::operator""sv;
  return absl::StrCat("(\0+"sv, query, "\0-)"sv);
}

std::string laid_out(std::string_view marked) {
  constexpr size_t kMaxIndent = 40;
  std::string text;
  size_t depth = 0;
  for (size_t mark = marked.find('\0'); mark != std::string_view::npos; mark = marked.find('\0')) {
    if (marked[mark + 1] == '+') ++depth;
    if (marked[mark + 1] == '-') --depth;
    absl::StrAppend(&text, marked.substr(0, mark), "\n");
    text.append(std::min(2 * depth, kMaxIndent), ' ');
    marked.remove_prefix(mark + 2);
  }
  return text += marked;
}

}  // namespace sextant::sql_out
