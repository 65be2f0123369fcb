#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "optimizer/ast/token.h"
#include "optimizer/catalog/limits.h"
#include "optimizer/dialects/dialect.h"
#include "optimizer/types/error.h"

namespace sextant::sql {

// Where the text ends, given where it starts.
SourcePosition position_after(std::string_view text, SourcePosition start);

struct Source {
  std::string_view text;
  SourcePosition start;
  DialectId dialect = kDefaultDialect;
  size_t most_nesting = Limits::kHighestNesting;  // stored text met the limit of its day
  bool is_for_own_engine = false;

  const Syntax& syntax() const { return dialect_of(dialect).syntax(); }
  std::string_view text_of(const Token& token) const {
    return text.substr(token.begin, token.end - token.begin);
  }

  // Text that the catalog keeps names its dialect, if not PostgreSQL's, in a leading comment.
  std::string to_store(std::string_view part) const;
  static Source stored(std::string_view text);

  [[noreturn]] void fail(Offset at, const std::string& message,
                         ErrorCode code = ErrorCode::InvalidArgument) const;
  [[noreturn]] void unsupported(Offset at, std::string_view construct) const;

  // Gives this position to an error that leaves `work` without one.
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
