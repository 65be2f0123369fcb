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

// Writes the plan in the dialect of the context's profile. Throws FailedPrecondition if the profile
// has no dialect, and Unimplemented if the dialect cannot keep the query's meaning.
SqlBundle render_sql(PlanContext& context, const PhysicalPlan& plan, SqlMode mode);

// Writes one fragment's query. It is always pinned by settings, since the worker has its database
// to itself.
SqlBundle render_sql(PlanContext& context, const ChosenTree& fragment);

// Writes a condition on one table, with unqualified column names. Returns "" if the dialect cannot
// express it.
std::string render_condition(PlanContext& context, const TableRef& source, const Expr* condition);

// Returns a native query as written, with the setting of Target::restriction(), such as disabling
// nested loops. The bundle's `query` is empty if there is no such setting or no original text.
SqlBundle restricted_original(const PlanContext& context);

}  // namespace sextant
