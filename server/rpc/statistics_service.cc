#include "server/rpc/services.h"
#include "server/rpc/unary.h"
#include "server/statistics/statistics_calls.h"
#include "sextant/v1/statistics.grpc.pb.h"

namespace sextant::server {
namespace {

class StatisticsService final : public v1::Statistics::CallbackService,
                                public AreaService<StatisticsArea> {
 public:
  using AreaService::AreaService;

  grpc::ServerUnaryReactor* PushStatistics(grpc::CallbackServerContext* context,
                                           const v1::PushStatisticsRequest* request,
                                           v1::PushStatisticsResponse* response) override {
    return answer_on(pools().catalog, context, "Statistics.PushStatistics", request, response);
  }

  grpc::ServerUnaryReactor* CheckSource(grpc::CallbackServerContext* context,
                                        const v1::CheckSourceRequest* request,
                                        v1::CheckSourceResponse* response) override {
    return answer_on(pools().catalog, context, "Statistics.CheckSource", request, response);
  }

  grpc::ServerUnaryReactor* PushParts(grpc::CallbackServerContext* context,
                                      const v1::PushPartsRequest* request,
                                      v1::PushPartsResponse* response) override {
    return answer_on(pools().catalog, context, "Statistics.PushParts", request, response);
  }

  grpc::ServerUnaryReactor* GetStatistics(grpc::CallbackServerContext* context,
                                          const v1::GetStatisticsRequest* request,
                                          v1::GetStatisticsResponse* response) override {
    return answer_on(pools().catalog, context, "Statistics.GetStatistics", request, response);
  }

  grpc::ServerUnaryReactor* RefreshStatistics(grpc::CallbackServerContext* context,
                                              const v1::RefreshStatisticsRequest* request,
                                              v1::RefreshStatisticsResponse* response) override {
    return answer_on(pools().writer, context, "Statistics.RefreshStatistics", request, response);
  }

  grpc::ServerUnaryReactor* ReportRows(grpc::CallbackServerContext* context,
                                       const v1::ReportRowsRequest* request,
                                       v1::ReportRowsResponse* response) override {
    return answer_on(pools().reports, context, "Statistics.ReportRows", request, response);
  }
};

}  // namespace

std::unique_ptr<grpc::Service> make_statistics_service(Reception& reception, StatisticsArea& area) {
  return std::make_unique<StatisticsService>(reception, area);
}

}  // namespace sextant::server
