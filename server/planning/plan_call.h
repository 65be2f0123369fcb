#pragma once

#include "server/backend.h"
#include "server/call.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

void answer(Backend& backend, const Call& call, const v1::PlanRequest& request,
            v1::PlanResponse& response);

// Plans a dump's request again, with these renderings and settings. Throws InvalidArgument if the
// dump is damaged.
v1::PlanResponse replay(std::string_view dump, const v1::PlanRequest& wishes);

}  // namespace sextant::server
