#pragma once

#include <string>

#include "optimizer/explain/plan_labels.h"

namespace sextant {

// What a click on the node shows: all its details, and where its estimate came from.
std::string node_panel(const PlanContext& context, const PlanLabels& labels, const PlanNode& node,
                       bool with_histograms);

}  // namespace sextant
