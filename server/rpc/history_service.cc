#include "server/history/history_calls.h"
#include "server/rpc/services.h"
#include "server/rpc/unary.h"
#include "sextant/v1/history.grpc.pb.h"

namespace sextant::server {
namespace {

class HistoryService final : public v1::History::CallbackService {
 public:
  explicit HistoryService(Backend& backend) : backend_(backend) {}

  grpc::ServerUnaryReactor* ReportRun(grpc::CallbackServerContext* context,
                                      const v1::ReportRunRequest* request,
                                      v1::ReportRunResponse* response) override {
    return answer_on(backend_, backend_.reports, context, "History.ReportRun", request, response);
  }

  grpc::ServerUnaryReactor* ListShapes(grpc::CallbackServerContext* context,
                                       const v1::ListShapesRequest* request,
                                       v1::ListShapesResponse* response) override {
    return answer_on(backend_, backend_.catalog, context, "History.ListShapes", request, response);
  }

  grpc::ServerUnaryReactor* GetShape(grpc::CallbackServerContext* context,
                                     const v1::GetShapeRequest* request,
                                     v1::GetShapeResponse* response) override {
    return answer_on(backend_, backend_.catalog, context, "History.GetShape", request, response);
  }

  grpc::ServerUnaryReactor* PinShape(grpc::CallbackServerContext* context,
                                     const v1::PinShapeRequest* request,
                                     v1::PinShapeResponse* response) override {
    return answer_on(backend_, backend_.catalog, context, "History.PinShape", request, response);
  }

  grpc::ServerUnaryReactor* ForgetShapes(grpc::CallbackServerContext* context,
                                         const v1::ForgetShapesRequest* request,
                                         v1::ForgetShapesResponse* response) override {
    return answer_on(backend_, backend_.catalog, context, "History.ForgetShapes", request,
                     response);
  }

 private:
  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_history_service(Backend& backend) {
  return std::make_unique<HistoryService>(backend);
}

}  // namespace sextant::server
