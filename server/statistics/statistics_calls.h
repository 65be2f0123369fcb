#pragma once

#include "server/call.h"
#include "server/statistics/statistics_area.h"
#include "sextant/v1/statistics.pb.h"

// The Statistics service.

namespace sextant::server {

void answer(StatisticsArea&, const Call&, const v1::PushStatisticsRequest&,
            v1::PushStatisticsResponse&);
void answer(StatisticsArea&, const Call&, const v1::GetStatisticsRequest&,
            v1::GetStatisticsResponse&);
void answer(StatisticsArea&, const Call&, const v1::RefreshStatisticsRequest&,
            v1::RefreshStatisticsResponse&);
void answer(StatisticsArea&, const Call&, const v1::ReportRowsRequest&, v1::ReportRowsResponse&);
void answer(StatisticsArea& area, const Call& call, const v1::CheckSourceRequest& request,
            v1::CheckSourceResponse& response);
void answer(StatisticsArea& area, const Call& call, const v1::PushPartsRequest& request,
            v1::PushPartsResponse& response);

}  // namespace sextant::server
