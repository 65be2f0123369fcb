#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "optimizer/emit/chosen_tree.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// A fragment as a query of its own, which any single-node engine can run. Each incoming motion and
// each stored table is a table that the worker provides. On two segments,
//
//   SELECT region, count(*) FROM sales GROUP BY region
//
// is cut into three:
//
//   SELECT region AS c0, count(*) AS c1 FROM scan1 GROUP BY region    hashed by c0 to the next
//   SELECT c0, sum(c1) AS c1 FROM input1 GROUP BY c0                  gathered for the last
//   SELECT c0 AS region, c1 AS count FROM input1
struct FragmentQuery {
  struct Input {
    std::string_view name;
    uint32_t fragment = 0;  // the fragment that sends the rows
  };
  struct StoredScan {
    std::string_view name;
    TableRef source;
    ColumnSet columns;  // at least one
    ExprVector conditions;
    bool is_shared_out = false;
  };

  ChosenTree tree;  // its result is the fragment's output
  std::vector<Input> inputs;
  std::vector<StoredScan> scans;
  std::vector<uint32_t> hash_keys;  // positions in the output
  std::string_view unrepeatable;    // why a second run could give other rows; or empty
};

// Returns a query for each of the plan's fragments. Throws Unimplemented, with the reason, if the
// pieces would not give the engine's own answer.
std::vector<FragmentQuery> fragment_queries(PlanContext& context, const PhysicalPlan& plan);

uint32_t position_in_result(const LogicalQuery& query, ColumnId column);

}  // namespace sextant
