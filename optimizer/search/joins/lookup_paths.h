#pragma once

#include <absl/container/inlined_vector.h>

#include <vector>

#include "optimizer/search/joins/join_problem.h"

namespace sextant {

// A way for a lookup join to find a relation's rows by index. The relation is a table, perhaps
// filtered. It may also be a grouping of such a table on leading columns of the index, perhaps with
// a HAVING: given an index on k, one probe can compute one row of SELECT k, sum(x) FROM t GROUP BY
// k.
struct LookupPath {
  TableRef source;
  const Index* index = nullptr;
  ExprList filters;
  const Aggregate* aggregate = nullptr;
  ExprList having;

  TermLocus locus;
  double table_rows = 0;
  double width = 0;              // bytes per row of the columns that are read
  double work = 0;               // the cost of the filters and aggregates for each row found
  bool follows_storage = false;  // the table is stored in the order of the index's first column
  // Element i is the rows that a probe on the index's first i + 1 columns finds. The list ends at
  // the first column that is not a join key.
  absl::InlinedVector<double, 4> rows_per_probe;

  // How many leading columns of the index the keys give a value. For a grouping it is 0 unless they
  // are as many as the grouping's keys.
  size_t probed_columns(std::span<const TermKey> keys) const;
  // The key that gives a value to the index's column at `position`, or nullptr. The relation must
  // be the join's right input.
  const TermKey* key_for(std::span<const TermKey> keys, size_t position) const;
};

std::vector<LookupPath> find_lookup_paths(Searcher& searcher, JoinProblem& problem,
                                          size_t relation);

}  // namespace sextant
