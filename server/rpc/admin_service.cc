#include "server/backup.h"
#include "server/rpc/services.h"
#include "server/rpc/unary.h"
#include "sextant/v1/admin.grpc.pb.h"

namespace sextant::server {
namespace {

class AdminService final : public v1::Admin::CallbackService, public AreaService<AdminArea> {
 public:
  using AreaService::AreaService;

  grpc::ServerUnaryReactor* Backup(grpc::CallbackServerContext* context,
                                   const v1::BackupRequest* request,
                                   v1::BackupResponse* response) override {
    return answer_on(pools().writer, context, "Admin.Backup", request, response);
  }
};

}  // namespace

std::unique_ptr<grpc::Service> make_admin_service(Reception& reception, AdminArea& area) {
  return std::make_unique<AdminService>(reception, area);
}

}  // namespace sextant::server
