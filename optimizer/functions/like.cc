#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "optimizer/functions/families.h"
#include "optimizer/functions/letter_case.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/types/utf8.h"

namespace sextant {
namespace {

constexpr size_t kNoMatch = std::string_view::npos;

// Finds `sought` in the text. It tests sixteen positions at once for the first and the last byte of
// `sought`, and compares the rest only at the few positions that pass.
size_t find_bytes(std::string_view text, std::string_view sought, size_t from) {
  using Lanes = char __attribute__((vector_size(16)));
  if (text.size() < from + sought.size() + sizeof(Lanes) - 1) return text.find(sought, from);
  const auto load = [&](size_t at) {
    Lanes lanes;
    std::memcpy(&lanes, &text[at], sizeof(lanes));
    return lanes;
  };
  const size_t last_block = text.size() - sought.size() - sizeof(Lanes) + 1;
  for (size_t block = from;; block = std::min(block + sizeof(Lanes), last_block)) {
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(
        (load(block) == sought.front()) & (load(block + sought.size() - 1) == sought.back()));
    for (size_t half = 0; half < halves.size(); ++half) {
      for (uint64_t hits = halves[half] & 0x0101010101010101; hits != 0; hits &= hits - 1) {
        const size_t at = block + (8 * half) + (std::countr_zero(hits) / 8);
        if (std::memcmp(&text[at], sought.data(), sought.size()) == 0) return at;
      }
    }
    if (block == last_block) return kNoMatch;
  }
}

// A compiled LIKE pattern. It is split at each % into stretches of fixed length: 'ab%c_d%e' has ab,
// c_d and e. The first stretch is matched at the start of the text, the last at the end, and each
// other as early as possible, so there is no backtracking.
class LikePattern {
 public:
  LikePattern(std::string_view pattern, std::string_view escape) : stretches_(1) {
    if (utf8_length(escape) > 1) fail_argument("the escape of LIKE must be one character or none");
    constexpr size_t kMostBytesPerWildcard = 128;
    const auto is_wildcard = [](char c) { return c == '%' || c == '_'; };
    const size_t wildcards = std::ranges::count_if(pattern, is_wildcard);
    check_room(pattern.size() + (wildcards * kMostBytesPerWildcard));
    for (size_t at = 0; at < pattern.size(); ++at) {
      count_work(is_wildcard(pattern[at]) ? kMostBytesPerWildcard : 4);
      const bool escaped = !escape.empty() && pattern.substr(at).starts_with(escape);
      if (escaped) at += escape.size();
      if (at == pattern.size())
        fail_argument("a LIKE pattern must not end with its escape character");
      if (escaped || !is_wildcard(pattern[at])) {
        stretches_.back().add_byte(pattern[at]);
      } else if (pattern[at] == '_') {
        stretches_.back().add_wildcard();
      } else if (stretches_.size() == 1 || stretches_.back().characters > 0) {
        stretches_.emplace_back();
      }
    }
  }

  bool matches(std::string_view text) const {
    size_t at = stretches_.front().match_at(text, 0);
    if (stretches_.size() == 1) return at == text.size();
    for (size_t i = 1; at != kNoMatch && i + 1 < stretches_.size(); ++i) {
      at = stretches_[i].match_from(text, at);
    }
    return at != kNoMatch && stretches_.back().matches_end(text.substr(at));
  }

 private:
  struct Stretch {
    // Literal texts, with a _ between each two.
    std::vector<std::string> literals{1};
    int64_t characters = 0;

    void add_byte(char byte) {
      literals.back() += byte;
      characters += is_continuation_byte(byte) ? 0 : 1;
    }
    void add_wildcard() {
      literals.emplace_back();
      ++characters;
    }

    // match_at and match_from return the offset where the match ends, or kNoMatch.
    size_t match_at(std::string_view text, size_t at) const {
      for (const std::string& literal : literals) {
        if (&literal != literals.data()) {
          if (at == text.size()) return kNoMatch;
          at = utf8_next(text, at);
        }
        if (!text.substr(at).starts_with(literal)) return kNoMatch;
        at += literal.size();
      }
      return at;
    }
    size_t match_from(std::string_view text, size_t at) const {
      check_search_size(text.size() - at, characters);
      for (; at < text.size(); at = utf8_next(text, at)) {
        count_work(characters);
        if (!literals[0].empty()) at = find_bytes(text, literals[0], at);
        if (at == kNoMatch) break;
        if (const size_t end = match_at(text, at); end != kNoMatch) return end;
      }
      return kNoMatch;
    }
    bool matches_end(std::string_view text) const {
      if (literals.size() == 1) return text.ends_with(literals[0]);
      return match_at(text, utf8_offset(text, utf8_length(text) - characters)) == text.size();
    }
  };

  std::vector<Stretch> stretches_;
};

std::optional<Signature> resolve_like(std::span<const DataType> arguments) {
  return arguments.size() == 2
             ? resolve_fixed(arguments, {kString, kString}, kBool, Failure::Possible)
             : resolve_fixed(arguments, {kString, kString, kString}, kBool, Failure::Possible);
}

constexpr std::string_view kDefaultEscape = "\\";

bool has_sound_pattern(const Signature& /*signature*/, Constants constants) {
  const auto is_known = [](const Value* value) { return value != nullptr && !value->is_null(); };
  if (!std::ranges::all_of(constants.subspan(1), is_known)) return false;
  const std::string_view escape = constants.size() > 2 ? constants[2]->as_string() : kDefaultEscape;
  return escape.empty() ||
         (utf8_length(escape) == 1 && !constants[1]->as_string().ends_with(escape));
}

template <bool IgnoreCase>
LikePattern like_pattern_at(Arguments args, size_t row) {
  const auto pattern = read_argument<std::string_view>(args[1], row);
  const auto escape =
      args.size() > 2 ? read_argument<std::string_view>(args[2], row) : kDefaultEscape;
  if constexpr (IgnoreCase) return {to_lower_case(pattern), to_lower_case(escape)};
  return {pattern, escape};
}

template <bool IgnoreCase>
KernelPointer like_kernel(const Signature& signature, Constants constants) {
  const auto test = [](const LikePattern& pattern, const StringRef& text) {
    if constexpr (IgnoreCase) return pattern.matches(to_lower_case(text.view()));
    return pattern.matches(text.view());
  };
  if (!has_sound_pattern(signature, constants)) {
    return row_kernel([test](Arguments args, size_t row, VectorBuffer& result) {
      write_result(result, row,
                   test(like_pattern_at<IgnoreCase>(args, row), args[0].at<StringRef>(row)));
    });
  }
  return batch_kernel(
      [test, pattern = std::optional<LikePattern>()](Arguments args, VectorBuffer& result) mutable {
        if (result.size() == 0) return;
        if (!pattern) pattern = like_pattern_at<IgnoreCase>(args, 0);
        const std::span texts(args[0].values<StringRef>(), result.size());
        std::ranges::transform(texts, result.values<uint8_t>(),
                               [&](const StringRef& text) { return test(*pattern, text); });
      });
}

constexpr std::array kLikeFunctions{
    ScalarFunction{.name = "like",
                   .infix = "LIKE",
                   .substrait_name = "like",
                   .resolve = resolve_like,
                   .make_kernel = like_kernel<false>,
                   .is_safe_with = has_sound_pattern,
                   .trait = ScalarTrait::PatternMatch,
                   .cost = 15},
    ScalarFunction{.name = "ilike",
                   .infix = "ILIKE",
                   .resolve = resolve_like,
                   .make_kernel = like_kernel<true>,
                   .is_safe_with = has_sound_pattern,
                   .cost = 50},
};

}  // namespace

std::span<const ScalarFunction> like_functions() { return kLikeFunctions; }

}  // namespace sextant
