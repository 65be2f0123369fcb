#pragma once

#include <absl/container/inlined_vector.h>

#include <vector>

#include "optimizer/search/joins/join_problem.h"

namespace sextant {

// A way to find a relation's rows by index. The relation is a table, perhaps filtered, or a
// grouping of that on leading columns of the index, perhaps filtered again.
struct LookupPath {
  TableRef source;
  const Index* index = nullptr;
  ExprList filters;
  const Aggregate* aggregate = nullptr;
  ExprList having;

  TermLocus locus;
  double table_rows = 0;
  double width = 0;              // of the columns that are read
  double work = 0;               // for each row found
  bool follows_storage = false;  // the table is stored in the order of the index's first column
  // For one leading column of the index, for two and so on, as far as they are join keys.
  absl::InlinedVector<double, 4> rows_per_probe;

  // How many leading columns the keys give a value; 0 if that is too few.
  size_t probed_columns(std::span<const TermKey> keys) const;
  // The key for that column of the index, or nullptr. The relation is the join's right input.
  const TermKey* key_for(std::span<const TermKey> keys, size_t position) const;
};

std::vector<LookupPath> find_lookup_paths(Searcher& searcher, JoinProblem& problem,
                                          size_t relation);

}  // namespace sextant
