#include "server/rpc/unary.h"

namespace sextant::server {
namespace {

// Deletes itself when gRPC is done with it, which is never before Finish.
class UnaryReactor final : public grpc::ServerUnaryReactor {
 public:
  UnaryReactor(Backend& backend, grpc::CallbackServerContext& context, std::string_view method)
      : exchange_(backend, context, method) {}

  void start(WorkPool& pool, std::function<void(const Call&)> work) {
    const auto run = [this, work = std::move(work)] {
      Finish(exchange_.conclude(attempt([&] {
        exchange_.call().check();
        work(exchange_.call());
      })));
    };
    const auto admit = [&] {
      exchange_.admit();
      pool.post(run);
    };
    if (const std::exception_ptr refusal = attempt(admit)) Finish(exchange_.conclude(refusal));
  }

  void OnCancel() override { exchange_.call().cancel(); }
  void OnDone() override { delete this; }

 private:
  Exchange exchange_;
};

}  // namespace

grpc::ServerUnaryReactor* start_unary(Backend& backend, WorkPool& pool,
                                      grpc::CallbackServerContext& context, std::string_view method,
                                      std::function<void(const Call&)> work) {
  auto* reactor = new UnaryReactor(backend, context, method);
  reactor->start(pool, std::move(work));
  return reactor;
}

}  // namespace sextant::server
