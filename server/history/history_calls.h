#pragma once

#include "server/call.h"
#include "server/history/history_area.h"
#include "sextant/v1/history.pb.h"

namespace sextant::server {

void answer(HistoryArea& area, const Call& call, const v1::ReportRunRequest& request,
            v1::ReportRunResponse& response);
void answer(HistoryArea& area, const Call& call, const v1::ListShapesRequest& request,
            v1::ListShapesResponse& response);
void answer(HistoryArea& area, const Call& call, const v1::GetShapeRequest& request,
            v1::GetShapeResponse& response);
void answer(HistoryArea& area, const Call& call, const v1::PinShapeRequest& request,
            v1::PinShapeResponse& response);
void answer(HistoryArea& area, const Call& call, const v1::ForgetShapesRequest& request,
            v1::ForgetShapesResponse& response);

}  // namespace sextant::server
