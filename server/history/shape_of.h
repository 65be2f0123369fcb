#pragma once

#include <string>

#include "optimizer/emit/sql_bundle.h"
#include "sextant/store/v1/history.pb.h"

namespace sextant::server {

// A ticket with the shape and the situation of a native query, whose cheapest plan is `plan`.
// `text` is what sql::shape_text gives for it.
store::v1::Ticket ticket_for(const PlanContext& context, std::string_view text,
                             const PhysicalPlan& plan, SqlMode mode);

std::string shape_name(uint64_t id);

}  // namespace sextant::server
