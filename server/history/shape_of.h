#pragma once

#include <string>

#include "optimizer/emit/sql_bundle.h"
#include "sextant/store/v1/history.pb.h"

namespace sextant::server {

// Starts a ticket for a native query, filling in its shape and its situation (the estimates that
// select its class). `plan` is the query's cheapest plan, and `text` is from sql::shape_text().
store::v1::Ticket ticket_for(const PlanContext& context, std::string_view text,
                             const PhysicalPlan& plan, SqlMode mode);

std::string shape_name(uint64_t id);

}  // namespace sextant::server
