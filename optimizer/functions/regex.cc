#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include <array>
#include <memory>

#include "optimizer/functions/families.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/types/utf8.h"

// Regular expressions have RE2's syntax: no back-references or look-around, and so linear time.

namespace sextant {
namespace {

using Subject = std::string_view;

// RE2 cannot be interrupted once it has fallen back from its DFA to its slow engine, whose steps
// are the length of the text times the size of the compiled pattern. This many steps take about a
// second.
constexpr size_t kMostSlowSteps = size_t{1} << 26U;
// Parsing a pattern cannot be stopped either.
constexpr size_t kLongestPattern = size_t{1} << 17U;

void count_slow_search(size_t text_bytes, const RE2& regex) {
  const size_t steps = text_bytes * regex.ProgramSize();
  if (steps > kMostSlowSteps) {
    throw Error(ErrorCode::ResourceExhausted,
                absl::StrCat("the regular expression ", quoted_excerpt(regex.pattern()),
                             " is too complex for a text this long; simplify it"));
  }
  count_work(steps);
}

// The search that this thread is in. RE2's hooks are global, and other libraries use RE2 too.
struct RegexSearch {
  const RE2* regex = nullptr;
  size_t text_bytes = 0;
};
constinit thread_local RegexSearch current_search;

// RE2 calls these when its automaton has filled its cache of states, and when it gives up.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): each only stores a pointer.
[[maybe_unused]] const bool kHooksAreSet = [] {
  re2::hooks::SetDFAStateCacheResetHook([](const re2::hooks::DFAStateCacheReset& reset) {
    if (current_search.regex != nullptr) count_work(reset.state_budget);
  });
  re2::hooks::SetDFASearchFailureHook([](const re2::hooks::DFASearchFailure& /*failure*/) {
    if (current_search.regex != nullptr)
      count_slow_search(current_search.text_bytes, *current_search.regex);
  });
  return true;
}();

// Searches from offset `at`. Fills `groups` with the whole match and then the groups in
// parentheses.
bool find_match(const RE2& regex, Subject text, size_t at, std::span<Subject> groups = {},
                RE2::Anchor anchor = RE2::UNANCHORED) {
  current_search = {&regex, text.size() - at};
  const absl::Cleanup leave = [] { current_search = {}; };
  const auto match = [&](size_t count) {
    return regex.Match(text, at, text.size(), anchor, groups.data(), static_cast<int>(count));
  };
  // A search may read to the end of the text, however early its match ends.
  count_work(text.size() - at);
  if (groups.size() > 1 && (text.size() - at) * regex.ProgramSize() > kMostSlowSteps) {
    // The slow engine finds the groups, within the match that the automaton has found.
    if (!match(1)) return false;
    count_slow_search(groups[0].size(), regex);
  }
  return match(groups.size());
}

void check_pattern_size(Subject pattern) {
  if (pattern.size() <= kLongestPattern) return;
  throw Error(ErrorCode::ResourceExhausted,
              absl::StrCat("a regular expression may have at most ", kLongestPattern, " bytes"));
}

// Each thread caches its last few compiled patterns, since a query's patterns are nearly always
// constants.
const RE2& compiled_regex(Subject pattern, Subject flags) {
  check_pattern_size(pattern);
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
  constexpr uint64_t kStepsToCompileAnInstruction = 64;
  count_work(kStepsToCompileAnInstruction * regex->ProgramSize());
  return *(recent[compiled++ % recent.size()] = std::move(regex));
}

bool regex_matches_with(Subject text, Subject pattern, Subject flags) {
  return find_match(compiled_regex(pattern, flags), text, 0);
}
bool regex_matches(Subject text, Subject pattern) { return regex_matches_with(text, pattern, ""); }
bool regex_matches_any_case(Subject text, Subject pattern) {
  return regex_matches_with(text, pattern, "i");
}

// The whole match, then the groups that a replacement can name.
using Groups = std::array<Subject, 10>;

// Calls `visit(groups)` for each match, while it returns true.
template <typename Visitor>
void for_each_match(const RE2& regex, Subject text, bool needs_groups, Visitor visit) {
  Groups groups;
  const size_t count =
      needs_groups ? std::min<size_t>(regex.NumberOfCapturingGroups() + 1, groups.size()) : 1;
  for (size_t at = 0; at <= text.size();) {
    if (!find_match(regex, text, at, {groups.data(), count}) || !visit(groups)) return;
    at = groups[0].data() - text.data() + groups[0].size();
    if (groups[0].empty()) at = utf8_next(text, at);
  }
}

void append_replacement(std::string& out, Subject replacement, const Groups& groups) {
  count_work(replacement.size());
  for (size_t i = 0; i < replacement.size(); ++i) {
    const char next =
        replacement[i] == '\\' && i + 1 < replacement.size() ? replacement[i + 1] : '\0';
    if (next == '&' || (next >= '1' && next <= '9')) {
      out += groups[next == '&' ? 0 : next - '0'];
      check_result_size(out.size());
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
  const bool names_groups = replacement.contains('\\');
  for_each_match(compiled_regex(pattern, flags), text, names_groups, [&](const Groups& groups) {
    const size_t start = groups[0].data() - text.data();
    out += text.substr(copied, start - copied);
    append_replacement(out, replacement, groups);
    check_result_size(out.size());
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
  for_each_match(compiled_regex(pattern, ""), text, /*needs_groups=*/false,
                 [&](const Groups&) { return ++count > 0; });
  return count;
}

std::optional<Subject> regex_first_match(Subject text, Subject pattern) {
  Subject match;
  if (!find_match(compiled_regex(pattern, ""), text, 0, {&match, 1})) return std::nullopt;
  return match;
}

// The first group in parentheses or, if the pattern has none, the whole match.
std::optional<Subject> regex_capture(Subject text, Subject pattern) {
  const RE2& regex = compiled_regex(pattern, "");
  std::array<Subject, 2> groups;
  const size_t count = std::min(regex.NumberOfCapturingGroups(), 1) + 1;
  if (!find_match(regex, text, 0, {groups.data(), count})) return std::nullopt;
  const Subject last = groups[count - 1];
  return last.data() != nullptr ? std::optional(last) : std::nullopt;
}

bool similar_with_escape(Subject text, Subject pattern, Subject escape) {
  if (escape.size() > 1)
    fail_argument("the escape of SIMILAR TO must be one ASCII character or none");
  check_pattern_size(pattern);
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
  return find_match(compiled_regex(regex, ""), text, 0, {}, RE2::ANCHOR_BOTH);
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
