#include <google/protobuf/arena.h>
#include <grpcpp/support/message_allocator.h>

#include "server/planning/plan_call.h"
#include "server/rpc/services.h"
#include "server/rpc/unary.h"
#include "sextant/v1/planner.grpc.pb.h"

namespace sextant::server {
namespace {

// Holds a Plan call's messages on an arena, so that the thousands of small messages in a plan take
// only a few allocations.
class PlanMessages final : public grpc::MessageHolder<v1::PlanRequest, v1::PlanResponse> {
 public:
  PlanMessages() : arena_(google::protobuf::ArenaOptions{.start_block_size = kFirstBlockBytes}) {
    set_request(google::protobuf::Arena::Create<v1::PlanRequest>(&arena_));
    set_response(google::protobuf::Arena::Create<v1::PlanResponse>(&arena_));
  }

  void Release() override { delete this; }

 private:
  static constexpr size_t kFirstBlockBytes = 32'768;

  google::protobuf::Arena arena_;
};

class PlannerService final : public v1::Planner::CallbackService,
                             public AreaService<PlanningArea>,
                             grpc::MessageAllocator<v1::PlanRequest, v1::PlanResponse> {
 public:
  PlannerService(Reception& front, PlanningArea& planning) : AreaService(front, planning) {
    SetMessageAllocatorFor_Plan(this);
  }

  grpc::MessageHolder<v1::PlanRequest, v1::PlanResponse>* AllocateMessages() override {
    return new PlanMessages();
  }

  grpc::ServerUnaryReactor* Plan(grpc::CallbackServerContext* context,
                                 const v1::PlanRequest* request,
                                 v1::PlanResponse* response) override {
    return start_unary(
        reception(), pools().planner, *context, "Planner.Plan",
        [this, request, response](const Call& call) { answer(area(), call, *request, *response); },
        [&](const Call& call) { return answer_from_cache(area(), call, *request, *response); });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> make_planner_service(Reception& reception, PlanningArea& area) {
  return std::make_unique<PlannerService>(reception, area);
}

}  // namespace sextant::server
