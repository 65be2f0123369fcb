#include "clients/cli/plan_colours.h"

#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include <array>

#include "clients/cli/terminal.h"
#include "optimizer/types/printable.h"

namespace sextant::cli {
namespace {

// The pattern's first group stays as it is, and its second gets the colour.
struct Tint {
  const char* pattern;
  const char* colour;
};

constexpr auto kTints = std::to_array<Tint>({
    {R"(()(rows=\S+ width=.*))", "2"},
    {R"(^([│ ]*)((?:makes|applies|sets): .*))", "35"},
    {R"(^([│ ]*)(! .*))", "1;31"},
    {R"(^([│├└ ]*(?:build: )?)(Gather|Redistribute|Broadcast))", "1;33"},
    {R"(^()((?:Fragment \d+:|Rule ).*))", "1;36"},
    {R"(^()(- .*))", "31"},
    {R"(^()(\+ .*|  chosen .*))", "32"},
});

}  // namespace

std::string with_colours(std::string text) {
  text = printable(text);
  if (!wants_colour()) return text;
  for (const auto& [pattern, colour] : kTints) {
    RE2::GlobalReplace(&text, absl::StrCat("(?m)", pattern),
                       absl::StrCat("\\1\x1b[", colour, "m\\2\x1b[0m"));
  }
  return text;
}

}  // namespace sextant::cli
