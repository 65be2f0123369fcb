#include "server/rpc/unary.h"

namespace sextant::server {
namespace {

// Deletes itself when gRPC is done with it, which is never before Finish.
class UnaryReactor final : public grpc::ServerUnaryReactor {
 public:
  UnaryReactor(Reception& reception, grpc::CallbackServerContext& context, std::string_view method)
      : exchange_(reception, context, method) {}

  void start(WorkPool& pool, std::function<void(const Call&)> work,
             const std::function<bool(const Call&)>& shortcut) {
    work_ = std::move(work);
    bool is_answered = false;
    const std::exception_ptr refusal = attempt([&] {
      exchange_.admit();
      is_answered = shortcut && shortcut(exchange_.call());
      if (!is_answered) post_on(pool);
    });
    if (refusal || is_answered) Finish(exchange_.conclude(refusal));
  }

  void OnCancel() override { exchange_.call().cancel(); }
  void OnDone() override { delete this; }

 private:
  void post_on(WorkPool& pool) {
    pool.post([this] {
      bool has_moved = false;
      const std::exception_ptr failure = attempt([&] {
        exchange_.call().check();
        try {
          work_(exchange_.call());
        } catch (const StartAgainOn& other) {
          post_on(*other.pool);
          has_moved = true;
        }
      });
      if (!has_moved) Finish(exchange_.conclude(failure));
    });
  }

  Exchange exchange_;
  std::function<void(const Call&)> work_;
};

}  // namespace

grpc::ServerUnaryReactor* start_unary(Reception& reception, WorkPool& pool,
                                      grpc::CallbackServerContext& context, std::string_view method,
                                      std::function<void(const Call&)> work,
                                      const std::function<bool(const Call&)>& shortcut) {
  auto* reactor = new UnaryReactor(reception, context, method);
  reactor->start(pool, std::move(work), shortcut);
  return reactor;
}

}  // namespace sextant::server
