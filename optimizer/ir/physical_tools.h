#pragma once

#include <absl/functional/function_ref.h>

#include "optimizer/ir/physical.h"

namespace sextant {

// The columns that the operator reads, from its inputs or from its table.
ColumnSet columns_named(const PhysicalOp& op);

// The columns that the operator computes or takes from a table, whether or not its node emits them.
ColumnSet columns_introduced(const PhysicalOp& op);

// Every node of the fragment, parents first.
void for_each_node(const Fragment& fragment, absl::FunctionRef<void(const PlanNode*)> visit);

}  // namespace sextant
