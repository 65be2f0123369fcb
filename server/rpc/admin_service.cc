#include "server/backup.h"
#include "server/rpc/services.h"
#include "server/rpc/unary.h"
#include "sextant/v1/admin.grpc.pb.h"

namespace sextant::server {
namespace {

class AdminService final : public v1::Admin::CallbackService {
 public:
  explicit AdminService(Backend& backend) : backend_(backend) {}

  grpc::ServerUnaryReactor* Backup(grpc::CallbackServerContext* context,
                                   const v1::BackupRequest* request,
                                   v1::BackupResponse* response) override {
    return answer_on(backend_, backend_.writer, context, "Admin.Backup", request, response);
  }

 private:
  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_admin_service(Backend& backend) {
  return std::make_unique<AdminService>(backend);
}

}  // namespace sextant::server
