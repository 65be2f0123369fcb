#pragma once

#include <absl/functional/function_ref.h>

#include "optimizer/ir/physical.h"

namespace sextant {

// The columns that the operator names, of its inputs or of the table that it reads.
ColumnSet columns_named(const PhysicalOp& op);

// The columns that the operator brings in, whether or not its node emits them.
ColumnSet columns_introduced(const PhysicalOp& op);

// Every node of the fragment, parents first.
void for_each_node(const Fragment& fragment, absl::FunctionRef<void(const PlanNode*)> visit);

}  // namespace sextant
