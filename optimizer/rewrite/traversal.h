#pragma once

#include <absl/functional/function_ref.h>

#include "optimizer/ir/operator_tools.h"

namespace sextant {

// Maps the root of each live CTE, and then the query's root. A CTE is mapped before its readers.
void map_roots(LogicalQuery& query, NodeMapper map);

// Maps every node of the query, inputs first.
void map_nodes(PlanBuilder& builder, LogicalQuery& query, NodeMapper map);

// As map_nodes, but the mapper may give a column of its node another id, by adding the pair to the
// substitution. Whatever reads the column is changed to match.
void map_nodes_renaming(
    PlanBuilder& builder, LogicalQuery& query,
    absl::FunctionRef<const LogicalNode*(const LogicalNode*, Substitution& renamed)> map);

void for_each_node(const LogicalQuery& query, absl::FunctionRef<void(const LogicalNode*)> visit);

}  // namespace sextant
