#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "optimizer/ast/token.h"
#include "optimizer/catalog/limits.h"
#include "optimizer/dialects/dialect.h"
#include "optimizer/types/error.h"

namespace sextant::sql {

// Returns the line and column at which `text` ends, given those at which it starts.
SourcePosition position_after(std::string_view text, SourcePosition start);

// SQL text, with what is needed to parse it and to report an error at a position in it.
struct Source {
  std::string_view text;
  SourcePosition start;
  DialectId dialect = kDefaultDialect;
  // The default suits stored text, such as a view's, which already passed the limit that applied
  // when it was stored.
  size_t most_nesting = Limits::kHighestNesting;
  bool is_for_own_engine = false;

  const Syntax& syntax() const { return dialect_of(dialect).syntax(); }
  std::string_view text_of(const Token& token) const {
    return text.substr(token.begin, token.end - token.begin);
  }

  // These convert to and from the text that the catalog stores, such as a view's. That text names
  // its dialect in a leading comment, unless the dialect is PostgreSQL's.
  std::string to_store(std::string_view part) const;
  static Source stored(std::string_view text);

  [[noreturn]] void fail(Offset at, const std::string& message,
                         ErrorCode code = ErrorCode::InvalidArgument) const;
  [[noreturn]] void unsupported(Offset at, std::string_view construct) const;

  // Runs `work`. If that throws an error without a position, rethrows it with the position `at`.
  template <typename Work>
  auto locating(Offset at, const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      if (error.position()) throw;
      fail(at, error.what(), error.code());
    }
  }
};

}  // namespace sextant::sql
