#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "optimizer/dialects/guard.h"
#include "optimizer/emit/chosen_tree.h"
#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// SqlBundle of the API describes the fields.
struct SqlBundle {
  std::vector<std::string> settings;
  std::string query;
  std::vector<std::string> restore;
  std::vector<std::string> unpinned;
  std::vector<std::string> join_trees;
  Guard guard;
};

enum class SqlMode : uint8_t {
  Pinned,
  Restricted,  // pinned, and under the engine's Target::restriction()
  RewriteOnly,
};

// In the dialect of the context's profile. Throws FailedPrecondition if it has none, and
// Unimplemented if the dialect cannot keep the query's meaning.
SqlBundle render_sql(PlanContext& context, const PhysicalPlan& plan, SqlMode mode);

// One fragment's query, pinned by settings for a database that the worker has to itself.
SqlBundle render_sql(PlanContext& context, const ChosenTree& fragment);

// A condition on one table, which names the columns without the table. Empty if the dialect cannot
// write it.
std::string render_condition(PlanContext& context, const TableRef& source, const Expr* condition);

// Returns a native query as written, with the setting of Target::restriction(), such as disabling
// nested loops. The bundle's `query` is empty if there is no such setting or no original text.
SqlBundle restricted_original(const PlanContext& context);

}  // namespace sextant
