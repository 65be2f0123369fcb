#pragma once

#include "optimizer/ir/plan_facts.h"
#include "sextant/v1/planner.pb.h"

namespace sextant {

void write_facts(const PlanFacts& facts, v1::Facts& out);

}  // namespace sextant
