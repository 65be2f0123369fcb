#include "server/rpc/execute_reactor.h"
#include "server/rpc/services.h"
#include "server/rpc/unary.h"
#include "server/rpc/upload.h"
#include "server/statements/load_call.h"
#include "sextant/v1/query.grpc.pb.h"

namespace sextant::server {
namespace {

class QueryService final : public v1::Query::CallbackService, public AreaService<StatementsArea> {
 public:
  using AreaService::AreaService;

  grpc::ServerWriteReactor<v1::ExecuteResponse>* Execute(
      grpc::CallbackServerContext* context, const v1::ExecuteRequest* request) override {
    return start_execute(reception(), area(), *context, *request);
  }

  grpc::ServerReadReactor<v1::LoadRequest>* Load(grpc::CallbackServerContext* context,
                                                 v1::LoadResponse* response) override {
    return new UploadReactor<LoadReceiver, v1::LoadRequest, v1::LoadResponse>(
        reception(), area(), *context, "Query.Load", *response);
  }
};

}  // namespace

std::unique_ptr<grpc::Service> make_query_service(Reception& reception, StatementsArea& area) {
  return std::make_unique<QueryService>(reception, area);
}

}  // namespace sextant::server
