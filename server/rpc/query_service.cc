#include "server/rpc/execute_reactor.h"
#include "server/rpc/services.h"
#include "sextant/v1/query.grpc.pb.h"

namespace sextant::server {
namespace {

class QueryService final : public v1::Query::CallbackService {
 public:
  explicit QueryService(Backend& backend) : backend_(backend) {}

  grpc::ServerWriteReactor<v1::ExecuteResponse>* Execute(
      grpc::CallbackServerContext* context, const v1::ExecuteRequest* request) override {
    return start_execute(backend_, *context, *request);
  }

 private:
  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_query_service(Backend& backend) {
  return std::make_unique<QueryService>(backend);
}

}  // namespace sextant::server
