#pragma once

#include <cstddef>

namespace sextant {

// How large a query may be. A server's operator sets these; a request cannot.
struct Limits {
  // Parsing and binding recurse. This deep they stay within kPlannerStackBytes.
  static constexpr size_t kHighestNesting = 1'000;

  size_t nesting = 256;        // parentheses, CASEs, prefix operators and joins within one another
  size_t tables = 100'000;     // mentions
  size_t columns = 1'000'000;  // of all tables and expressions
  size_t expansion_bytes = size_t{4} << 20U;  // of views and correlated CTEs, at each mention
  size_t planning_bytes = size_t{1} << 30U;
};

}  // namespace sextant
