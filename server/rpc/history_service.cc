#include "server/history/history_calls.h"
#include "server/rpc/services.h"
#include "server/rpc/unary.h"
#include "sextant/v1/history.grpc.pb.h"

namespace sextant::server {
namespace {

class HistoryService final : public v1::History::CallbackService, public AreaService<HistoryArea> {
 public:
  using AreaService::AreaService;

  grpc::ServerUnaryReactor* ReportRun(grpc::CallbackServerContext* context,
                                      const v1::ReportRunRequest* request,
                                      v1::ReportRunResponse* response) override {
    return answer_on(pools().reports, context, "History.ReportRun", request, response);
  }

  grpc::ServerUnaryReactor* ListShapes(grpc::CallbackServerContext* context,
                                       const v1::ListShapesRequest* request,
                                       v1::ListShapesResponse* response) override {
    return answer_on(pools().catalog, context, "History.ListShapes", request, response);
  }

  grpc::ServerUnaryReactor* GetShape(grpc::CallbackServerContext* context,
                                     const v1::GetShapeRequest* request,
                                     v1::GetShapeResponse* response) override {
    return answer_on(pools().catalog, context, "History.GetShape", request, response);
  }

  grpc::ServerUnaryReactor* PinShape(grpc::CallbackServerContext* context,
                                     const v1::PinShapeRequest* request,
                                     v1::PinShapeResponse* response) override {
    return answer_on(pools().catalog, context, "History.PinShape", request, response);
  }

  grpc::ServerUnaryReactor* ForgetShapes(grpc::CallbackServerContext* context,
                                         const v1::ForgetShapesRequest* request,
                                         v1::ForgetShapesResponse* response) override {
    return answer_on(pools().catalog, context, "History.ForgetShapes", request, response);
  }
};

}  // namespace

std::unique_ptr<grpc::Service> make_history_service(Reception& reception, HistoryArea& area) {
  return std::make_unique<HistoryService>(reception, area);
}

}  // namespace sextant::server
