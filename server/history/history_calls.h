#pragma once

#include "server/backend.h"
#include "server/call.h"
#include "sextant/v1/history.pb.h"

namespace sextant::server {

void answer(Backend& backend, const Call& call, const v1::ReportRunRequest& request,
            v1::ReportRunResponse& response);
void answer(Backend& backend, const Call& call, const v1::ListShapesRequest& request,
            v1::ListShapesResponse& response);
void answer(Backend& backend, const Call& call, const v1::GetShapeRequest& request,
            v1::GetShapeResponse& response);
void answer(Backend& backend, const Call& call, const v1::PinShapeRequest& request,
            v1::PinShapeResponse& response);
void answer(Backend& backend, const Call& call, const v1::ForgetShapesRequest& request,
            v1::ForgetShapesResponse& response);

}  // namespace sextant::server
