#pragma once

#include "server/backend.h"
#include "server/call.h"
#include "sextant/v1/statistics.pb.h"

// The Statistics service.

namespace sextant::server {

void answer(Backend&, const Call&, const v1::PushStatisticsRequest&, v1::PushStatisticsResponse&);
void answer(Backend&, const Call&, const v1::GetStatisticsRequest&, v1::GetStatisticsResponse&);
void answer(Backend&, const Call&, const v1::RefreshStatisticsRequest&,
            v1::RefreshStatisticsResponse&);
void answer(Backend&, const Call&, const v1::ReportRowsRequest&, v1::ReportRowsResponse&);
void answer(Backend& backend, const Call& call, const v1::CheckSourceRequest& request,
            v1::CheckSourceResponse& response);
void answer(Backend& backend, const Call& call, const v1::PushPartsRequest& request,
            v1::PushPartsResponse& response);

}  // namespace sextant::server
