#pragma once

#include <cstddef>

namespace sextant {

// How large a query may be. A server's operator sets these; a request cannot.
struct Limits {
  // The highest allowed value of `nesting`. Parsing and binding recurse, and up to this depth they
  // stay within kPlannerStackBytes.
  static constexpr size_t kHighestNesting = 1'000;

  size_t nesting = 256;        // parentheses, CASEs, prefix operators and joins within one another
  size_t tables = 100'000;     // each mention of a table counts
  size_t columns = 1'000'000;  // the columns of all tables and expressions together
  // The total SQL text of views and correlated CTEs, which count again at each mention.
  size_t expansion_bytes = size_t{4} << 20U;
  size_t planning_bytes = size_t{1} << 30U;
};

}  // namespace sextant
