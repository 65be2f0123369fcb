#pragma once

#include "optimizer/ir/join_graph.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant {

// Whether the node is the top of a tree of joins: a join, or a filter that can be reordered with
// the joins below it.
bool starts_join_graph(const LogicalNode* node);

// The graph of the joins from `root` down. Some subtrees are not taken apart, and count as one
// relation each: a Full join or a node with a volatile condition below the root, the right input of
// a join that is not Inner, and whatever would exceed kMaxGraphRelations.
JoinGraph extract_join_graph(PlanBuilder& builder, const LogicalNode* root);

// The relations that supply any of the given columns.
RelationSet relations_with(const JoinGraph& graph, const ColumnSet& columns);

}  // namespace sextant
