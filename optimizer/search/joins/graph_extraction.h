#pragma once

#include "optimizer/ir/join_graph.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant {

// Whether the node is the top of a tree of joins: a join, or a filter over one that may move.
bool starts_join_graph(const LogicalNode* node);

// The graph of the joins from `root` down. What lies below a Full join, a volatile condition or the
// right of a join that is not Inner, or past kMaxGraphRelations, is one relation.
JoinGraph extract_join_graph(PlanBuilder& builder, const LogicalNode* root);

// The relations whose columns are among the given ones.
RelationSet relations_with(const JoinGraph& graph, const ColumnSet& columns);

}  // namespace sextant
