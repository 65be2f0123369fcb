#include "server/rpc/execute_reactor.h"

#include <deque>
#include <mutex>

#include "server/rpc/exchange.h"
#include "server/statements/execute.h"
#include "server/statements/response_stream.h"

namespace sextant::server {
namespace {

// Streams the responses to an Execute call, one at a time. Responses that a slow client has not yet
// taken are queued here, and beyond kPauseBytes the query is paused. No thread blocks meanwhile.
class ExecuteReactor final : public grpc::ServerWriteReactor<v1::ExecuteResponse>,
                             public ResponseStream {
 public:
  ExecuteReactor(Reception& reception, grpc::CallbackServerContext& context)
      : exchange_(reception, context, "Query.Execute") {}

  void live_until_done(std::shared_ptr<ExecuteReactor> self) { self_ = std::move(self); }

  void admit() { exchange_.admit(); }

  const Call& call() const override { return exchange_.call(); }

  void attach(std::shared_ptr<exec::Query> query) override {
    std::unique_lock lock(mutex_);
    if (!outcome_) query_ = std::move(query);
    advance(std::move(lock));
  }

  bool send(v1::ExecuteResponse response) override {
    std::unique_lock lock(mutex_);
    if (!broken_) {
      waiting_bytes_ += response.arrow().size();
      waiting_.push_back(std::move(response));
    }
    const bool keeping_up = waiting_bytes_ < kPauseBytes;
    paused_ = !keeping_up;
    advance(std::move(lock));
    return keeping_up;
  }

  void finish(std::exception_ptr failure) override {
    std::unique_lock lock(mutex_);
    outcome_ = std::move(failure);
    query_.reset();
    advance(std::move(lock));
  }

  void OnWriteDone(bool written) override {
    std::unique_lock lock(mutex_);
    writing_ = false;
    broken_ |= !written;
    advance(std::move(lock));
  }

  void OnCancel() override {
    exchange_.call().cancel();
    std::unique_lock lock(mutex_);
    broken_ = true;
    advance(std::move(lock));
  }

  void OnDone() override { self_.reset(); }

 private:
  static constexpr size_t kPauseBytes = size_t{1} << 20U;

  // Takes each step that the state now allows: starts the next write, resumes or cancels the query,
  // or ends the call. gRPC and the executor may call back, so they are called without the lock. The
  // reactor may have been destroyed by the time either returns.
  void advance(std::unique_lock<std::mutex> lock) {
    const bool broken = broken_;
    const bool write = !writing_ && !broken && !waiting_.empty();
    if (write) {
      in_flight_ = std::move(waiting_.front());
      waiting_.pop_front();
      waiting_bytes_ -= in_flight_.arrow().size();
      writing_ = true;
    }
    const bool end = outcome_ && !writing_ && !std::exchange(ended_, true);
    const std::exception_ptr failure = outcome_.value_or(nullptr);
    std::shared_ptr<exec::Query> query;
    if (broken) {
      query = std::exchange(query_, nullptr);
    } else if (query_ && paused_ && waiting_bytes_ < kPauseBytes / 2) {
      paused_ = false;
      query = query_;
    }
    lock.unlock();

    if (write) StartWrite(&in_flight_);
    if (query) broken ? query->cancel() : query->resume();
    if (end) Finish(exchange_.conclude(broken ? why_broken() : failure));
  }

  std::exception_ptr why_broken() {
    exchange_.call().cancel();
    return attempt([this] { exchange_.call().check(); });
  }

  Exchange exchange_;
  std::shared_ptr<ExecuteReactor> self_;

  std::mutex mutex_;
  std::shared_ptr<exec::Query> query_;
  std::deque<v1::ExecuteResponse> waiting_;
  size_t waiting_bytes_ = 0;
  v1::ExecuteResponse in_flight_;
  std::optional<std::exception_ptr> outcome_;  // set by finish()
  bool writing_ = false;
  bool paused_ = false;
  bool broken_ = false;  // the client will take no more
  bool ended_ = false;
};

}  // namespace

grpc::ServerWriteReactor<v1::ExecuteResponse>* start_execute(Reception& reception,
                                                             StatementsArea& area,
                                                             grpc::CallbackServerContext& context,
                                                             const v1::ExecuteRequest& request) {
  const auto reactor = std::make_shared<ExecuteReactor>(reception, context);
  reactor->live_until_done(reactor);
  if (const std::exception_ptr refusal = attempt([&] { reactor->admit(); })) {
    reactor->finish(refusal);
  } else {
    execute(area, request, reactor);
  }
  return reactor.get();
}

}  // namespace sextant::server
