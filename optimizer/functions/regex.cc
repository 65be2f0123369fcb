#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include <array>
#include <memory>

#include "optimizer/functions/families.h"
#include "optimizer/functions/native.h"
#include "optimizer/types/utf8.h"

// Regular expressions have RE2's syntax: no back-references or look-around, and so linear time.

namespace sextant {
namespace {

using Subject = std::string_view;

// Keeps the thread's last few, since a query's patterns are nearly always constants.
const RE2& compiled_regex(Subject pattern, Subject flags) {
  if (flags.find_first_not_of("cgi") != Subject::npos) {
    fail_argument(absl::StrCat("unknown regular expression flag in ", quoted_excerpt(flags),
                               "; use c, g or i"));
  }
  const size_t last_case_flag = flags.find_last_of("ci");
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  const auto has = [&](Subject lazy_repeat) { return pattern.contains(lazy_repeat); };
  options.set_longest_match(std::ranges::none_of(std::array{"*?", "+?", "??", "}?"}, has));
  options.set_case_sensitive(last_case_flag == Subject::npos || flags[last_case_flag] == 'c');

  thread_local std::array<std::unique_ptr<RE2>, 16> recent;
  thread_local size_t compiled = 0;
  for (const std::unique_ptr<RE2>& regex : recent) {
    if (regex != nullptr && regex->pattern() == pattern &&
        regex->options().case_sensitive() == options.case_sensitive()) {
      return *regex;
    }
  }
  auto regex = std::make_unique<RE2>(pattern, options);
  if (!regex->ok()) {
    fail_argument(
        absl::StrCat("invalid regular expression ", quoted_excerpt(pattern), ": ", regex->error()));
  }
  return *(recent[compiled++ % recent.size()] = std::move(regex));
}

bool regex_matches_with(Subject text, Subject pattern, Subject flags) {
  return RE2::PartialMatch(text, compiled_regex(pattern, flags));
}
bool regex_matches(Subject text, Subject pattern) { return regex_matches_with(text, pattern, ""); }
bool regex_matches_any_case(Subject text, Subject pattern) {
  return regex_matches_with(text, pattern, "i");
}

// The whole match, then the groups that a replacement can name.
using Groups = std::array<Subject, 10>;

// Calls `visit(groups)` for each match, while it returns true.
template <typename Visitor>
void for_each_match(const RE2& regex, Subject text, Visitor visit) {
  Groups groups;
  const int count = std::min<int>(regex.NumberOfCapturingGroups() + 1, groups.size());
  for (size_t at = 0; at <= text.size();) {
    if (!regex.Match(text, at, text.size(), RE2::UNANCHORED, groups.data(), count) ||
        !visit(groups))
      return;
    at = groups[0].data() - text.data() + groups[0].size();
    if (groups[0].empty()) at = utf8_next(text, at);
  }
}

void append_replacement(std::string& out, Subject replacement, const Groups& groups) {
  for (size_t i = 0; i < replacement.size(); ++i) {
    const char next =
        replacement[i] == '\\' && i + 1 < replacement.size() ? replacement[i + 1] : '\0';
    if (next == '&' || (next >= '1' && next <= '9')) {
      out += groups[next == '&' ? 0 : next - '0'];
      check_string_size(out.size());
      ++i;
    } else {
      out += replacement[i];
      if (next == '\\') ++i;
    }
  }
}

std::string regex_replace_with(Subject text, Subject pattern, Subject replacement, Subject flags) {
  std::string out;
  size_t copied = 0;
  for_each_match(compiled_regex(pattern, flags), text, [&](const Groups& groups) {
    const size_t start = groups[0].data() - text.data();
    out += text.substr(copied, start - copied);
    append_replacement(out, replacement, groups);
    check_string_size(out.size());
    copied = start + groups[0].size();
    return flags.contains('g');
  });
  out += text.substr(copied);
  return out;
}
std::string regex_replace_first(Subject text, Subject pattern, Subject replacement) {
  return regex_replace_with(text, pattern, replacement, "");
}

int32_t regex_count(Subject text, Subject pattern) {
  int32_t count = 0;
  for_each_match(compiled_regex(pattern, ""), text, [&](const Groups&) { return ++count > 0; });
  return count;
}

std::optional<Subject> regex_first_match(Subject text, Subject pattern) {
  Subject match;
  if (!compiled_regex(pattern, "").Match(text, 0, text.size(), RE2::UNANCHORED, &match, 1))
    return std::nullopt;
  return match;
}

// The first group in parentheses or, if the pattern has none, the whole match.
std::optional<Subject> regex_capture(Subject text, Subject pattern) {
  const RE2& regex = compiled_regex(pattern, "");
  std::array<Subject, 2> groups;
  const int count = std::min(regex.NumberOfCapturingGroups(), 1) + 1;
  if (!regex.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), count))
    return std::nullopt;
  const Subject last = groups[count - 1];
  return last.data() != nullptr ? std::optional(last) : std::nullopt;
}

bool similar_with_escape(Subject text, Subject pattern, Subject escape) {
  if (escape.size() > 1)
    fail_argument("the escape of SIMILAR TO must be one ASCII character or none");
  std::string regex;
  bool in_brackets = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char next = pattern[i];
    if (escape.starts_with(next) && i + 1 < pattern.size()) {
      regex += {'\\', pattern[++i]};
    } else if (next == '\\' || (!in_brackets && Subject(".^$").contains(next))) {
      regex += {'\\', next};
    } else if (!in_brackets && (next == '%' || next == '_')) {
      regex += next == '%' ? "(?:.*)" : ".";
    } else {
      in_brackets = next == '[' || (in_brackets && next != ']');
      regex += next;
    }
  }
  return RE2::FullMatch(text, compiled_regex(regex, ""));
}
bool similar_to(Subject text, Subject pattern) { return similar_with_escape(text, pattern, "\\"); }

constexpr float kRegexCost = 150;

constexpr std::array kRegexFunctions{
    define<Failure::Possible, regex_matches, regex_matches_with>(
        {.name = "regexp_like", .infix = "~", .cost = kRegexCost}),
    define<Failure::Possible, regex_matches_any_case>(
        {.name = "regexp_ilike", .infix = "~*", .cost = kRegexCost}),
    define<Failure::Possible, regex_replace_first, regex_replace_with>(
        {.name = "regexp_replace", .cost = kRegexCost}),
    define<Failure::Possible, regex_count>({.name = "regexp_count", .cost = kRegexCost}),
    define<Failure::Possible, regex_first_match>(
        {.name = "regexp_substr", .creates_null = true, .cost = kRegexCost}),
    define<Failure::Possible, regex_capture>(
        {.name = "regexp_capture", .creates_null = true, .cost = kRegexCost}),
    define<Failure::Possible, similar_to, similar_with_escape>(
        {.name = "similar_to", .cost = kRegexCost}),
};

}  // namespace

std::span<const ScalarFunction> regex_functions() { return kRegexFunctions; }

}  // namespace sextant
