#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "optimizer/ir/column_set.h"

namespace sextant {

// All but the first and the last speak of the join that has the hint's tables as one input.
enum class HintKind : uint8_t {
  Together,  // the tables are joined to one another before any other
  HashJoin,
  MergeJoin,
  NestedLoop,
  LookupJoin,  // the table is probed by index
  Build,
  Broadcast,
  Redistribute,
  Index,  // it is read by that index, in a scan or a lookup
  NoIndex,
  Rows,
};

// A wish about the plan. It changes no answer.
struct Hint {
  HintKind kind = HintKind::Together;
  std::string text;    // as written, for warnings
  ColumnSet mentions;  // of its tables: see TableRef
  std::string index;
  double rows = 0;
};

// A bit for each of a query's hints.
using HintSet = uint64_t;
inline constexpr size_t kMaxHints = 64;

}  // namespace sextant
