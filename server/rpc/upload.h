#pragma once

#include <grpcpp/support/server_callback.h>

#include <string_view>

#include <mutex>
#include "server/rpc/exchange.h"
#include "server/statements/statements_area.h"

namespace sextant::server {

// Serves a client-streaming call. The next message is read only after the previous one has been
// processed, and no thread blocks while waiting for it. A Receiver has
//
//   Receiver(StatementsArea&, const Call&)
//   void take(Request&)      on the catalog pool, for each message in order
//   void finish(Response&)   on the writer pool, after the last
//
// and is destroyed without finish() if the call fails or is cancelled. gRPC may report the end of a
// broken stream before its cancellation, so the last message has to say that it is the last.
template <typename Receiver, typename Request, typename Response>
class UploadReactor final : public grpc::ServerReadReactor<Request> {
 public:
  UploadReactor(Reception& reception, StatementsArea& area, grpc::CallbackServerContext& context,
                std::string_view method, Response& response)
      : exchange_(reception, context, method), context_(context), response_(response) {
    const auto admit = [&] {
      exchange_.admit();
      reception.pools.catalog.post(
          [this, &area] { step([&] { receiver_.emplace(area, exchange_.call()); }); });
    };
    if (const std::exception_ptr refusal = attempt(admit)) end(refusal);
  }

  void OnReadDone(bool got_one) override {
    if (got_one) {
      exchange_.pools().catalog.post_admitted(
          [this] { step([this] { receiver_->take(request_); }); });
      return;
    }
    exchange_.pools().writer.post_admitted([this] {
      end(in_turn([this] {
        // gRPC ends a broken stream just as it ends a complete one, so check for cancellation.
        if (context_.IsCancelled()) exchange_.call().cancel();
        exchange_.call().check();
        receiver_->finish(response_);
      }));
    });
  }

  void OnCancel() override { exchange_.call().cancel(); }
  void OnDone() override { delete this; }

 private:
  // gRPC already runs the steps one at a time. The lock makes that order visible to
  // ThreadSanitizer.
  template <typename Work>
  std::exception_ptr in_turn(const Work& work) {
    const std::scoped_lock lock(mutex_);
    return attempt(work);
  }

  template <typename Work>
  void step(const Work& work) {
    if (const std::exception_ptr failure = in_turn(work)) {
      end(failure);
    } else {
      this->StartRead(&request_);
    }
  }

  void end(const std::exception_ptr& failure) {
    receiver_.reset();
    this->Finish(exchange_.conclude(failure));
  }

  std::mutex mutex_;
  Exchange exchange_;
  grpc::CallbackServerContext& context_;
  Request request_;
  Response& response_;
  std::optional<Receiver> receiver_;
};

}  // namespace sextant::server
