#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "optimizer/ir/column_set.h"

namespace sextant {

// The kinds from HashJoin to Redistribute apply to the join that has the hint's tables as one of
// its inputs.
enum class HintKind : uint8_t {
  Together,  // the tables are joined to one another before any other
  HashJoin,
  MergeJoin,
  NestedLoop,
  LookupJoin,  // the table is probed by index
  Build,
  Broadcast,
  Redistribute,
  Index,  // the table is read by the named index, in a scan or a lookup
  NoIndex,
  Rows,
};

// A request in the query for a certain plan. It never changes the answer.
struct Hint {
  HintKind kind = HintKind::Together;
  std::string text;    // as written, for warnings
  ColumnSet mentions;  // the TableRef::mention of each of its tables
  std::string index;
  double rows = 0;
};

// A bit for each of a query's hints.
using HintSet = uint64_t;
inline constexpr size_t kMaxHints = 64;

}  // namespace sextant
