#include "optimizer/wire/value_message.h"
#include "server/catalog/catalog_calls.h"
#include "server/catalog/profile_calls.h"
#include "server/rpc/services.h"
#include "server/rpc/unary.h"
#include "sextant/v1/catalog.grpc.pb.h"

namespace sextant::server {
namespace {

class CatalogService final : public v1::Catalog::CallbackService, public AreaService<CatalogArea> {
 public:
  using AreaService::AreaService;

  grpc::ServerUnaryReactor* PutTable(grpc::CallbackServerContext* context,
                                     const v1::PutTableRequest* request,
                                     v1::PutTableResponse* response) override {
    return answer_on(pools().catalog, context, "Catalog.PutTable", request, response);
  }

  grpc::ServerUnaryReactor* GetTable(grpc::CallbackServerContext* context,
                                     const v1::GetTableRequest* request,
                                     v1::GetTableResponse* response) override {
    return answer_on(pools().planner, context, "Catalog.GetTable", request, response);
  }

  grpc::ServerUnaryReactor* ListTables(grpc::CallbackServerContext* context,
                                       const v1::ListTablesRequest* request,
                                       v1::ListTablesResponse* response) override {
    return answer_on(pools().planner, context, "Catalog.ListTables", request, response);
  }

  grpc::ServerUnaryReactor* DropTable(grpc::CallbackServerContext* context,
                                      const v1::DropTableRequest* request,
                                      v1::DropTableResponse* response) override {
    return answer_in_turn(relation_target(read_name(request->name())), context, "Catalog.DropTable",
                          request, response);
  }

  grpc::ServerUnaryReactor* PutView(grpc::CallbackServerContext* context,
                                    const v1::PutViewRequest* request,
                                    v1::PutViewResponse* response) override {
    return answer_on(pools().catalog, context, "Catalog.PutView", request, response);
  }

  grpc::ServerUnaryReactor* GetView(grpc::CallbackServerContext* context,
                                    const v1::GetViewRequest* request,
                                    v1::GetViewResponse* response) override {
    return answer_on(pools().planner, context, "Catalog.GetView", request, response);
  }

  grpc::ServerUnaryReactor* ListViews(grpc::CallbackServerContext* context,
                                      const v1::ListViewsRequest* request,
                                      v1::ListViewsResponse* response) override {
    return answer_on(pools().planner, context, "Catalog.ListViews", request, response);
  }

  grpc::ServerUnaryReactor* DropView(grpc::CallbackServerContext* context,
                                     const v1::DropViewRequest* request,
                                     v1::DropViewResponse* response) override {
    return answer_on(pools().catalog, context, "Catalog.DropView", request, response);
  }

  grpc::ServerUnaryReactor* PutFunction(grpc::CallbackServerContext* context,
                                        const v1::PutFunctionRequest* request,
                                        v1::PutFunctionResponse* response) override {
    return answer_in_turn(function_target(request->function().name()), context,
                          "Catalog.PutFunction", request, response);
  }

  grpc::ServerUnaryReactor* GetFunction(grpc::CallbackServerContext* context,
                                        const v1::GetFunctionRequest* request,
                                        v1::GetFunctionResponse* response) override {
    return answer_on(pools().planner, context, "Catalog.GetFunction", request, response);
  }

  grpc::ServerUnaryReactor* ListFunctions(grpc::CallbackServerContext* context,
                                          const v1::ListFunctionsRequest* request,
                                          v1::ListFunctionsResponse* response) override {
    return answer_on(pools().planner, context, "Catalog.ListFunctions", request, response);
  }

  grpc::ServerUnaryReactor* DropFunction(grpc::CallbackServerContext* context,
                                         const v1::DropFunctionRequest* request,
                                         v1::DropFunctionResponse* response) override {
    return answer_in_turn(function_target(request->name()), context, "Catalog.DropFunction",
                          request, response);
  }

  grpc::ServerUnaryReactor* PutEngineCatalog(grpc::CallbackServerContext* context,
                                             const v1::PutEngineCatalogRequest* request,
                                             v1::PutEngineCatalogResponse* response) override {
    return answer_on(pools().catalog, context, "Catalog.PutEngineCatalog", request, response);
  }

  grpc::ServerUnaryReactor* ListEngineCatalogs(grpc::CallbackServerContext* context,
                                               const v1::ListEngineCatalogsRequest* request,
                                               v1::ListEngineCatalogsResponse* response) override {
    return answer_on(pools().planner, context, "Catalog.ListEngineCatalogs", request, response);
  }

  grpc::ServerUnaryReactor* PutProfile(grpc::CallbackServerContext* context,
                                       const v1::PutProfileRequest* request,
                                       v1::PutProfileResponse* response) override {
    return answer_on(pools().catalog, context, "Catalog.PutProfile", request, response);
  }

  grpc::ServerUnaryReactor* GetProfile(grpc::CallbackServerContext* context,
                                       const v1::GetProfileRequest* request,
                                       v1::GetProfileResponse* response) override {
    return answer_on(pools().planner, context, "Catalog.GetProfile", request, response);
  }

  grpc::ServerUnaryReactor* ListProfiles(grpc::CallbackServerContext* context,
                                         const v1::ListProfilesRequest* request,
                                         v1::ListProfilesResponse* response) override {
    return answer_on(pools().planner, context, "Catalog.ListProfiles", request, response);
  }

  grpc::ServerUnaryReactor* DropProfile(grpc::CallbackServerContext* context,
                                        const v1::DropProfileRequest* request,
                                        v1::DropProfileResponse* response) override {
    return answer_on(pools().catalog, context, "Catalog.DropProfile", request, response);
  }

 private:
  // Answers under the target's write lock, so that the call takes turns with statements that write
  // the same target.
  template <typename Request, typename Response>
  grpc::ServerUnaryReactor* answer_in_turn(const std::string& target,
                                           grpc::CallbackServerContext* context,
                                           std::string_view method, const Request* request,
                                           Response* response) {
    const auto work = [this, target, request, response](const Call& call) {
      const WriteLocks::Lock lock(area().tables.write_locks, {target}, [&] { call.check(); });
      answer(area(), call, *request, *response);
    };
    return start_unary(reception(), pools().writer, *context, method, work);
  }
};

}  // namespace

std::unique_ptr<grpc::Service> make_catalog_service(Reception& reception, CatalogArea& area) {
  return std::make_unique<CatalogService>(reception, area);
}

}  // namespace sextant::server
