#pragma once

#include <string_view>
#include <vector>

#include "optimizer/catalog/dialect_id.h"
#include "optimizer/types/error.h"

namespace sextant::sql {

// One statement of a script, from its first token to its last.
struct StatementText {
  std::string_view text;
  SourcePosition start;
  bool terminated = false;  // a semicolon follows it
};

// Cuts at the semicolons outside quotes and comments, and drops empty statements. Never fails: an
// open quote or comment runs to the end, for the parser to report.
std::vector<StatementText> split_script(std::string_view script,
                                        DialectId dialect = kDefaultDialect);

}  // namespace sextant::sql
