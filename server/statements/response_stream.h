#pragma once

#include <exception>
#include <memory>

#include "exec/pool/executor.h"
#include "server/call.h"
#include "sextant/v1/query.pb.h"

namespace sextant::server {

// Takes the responses to one Execute call. Any thread may call its methods, and none blocks.
class ResponseStream {
 public:
  virtual ~ResponseStream() = default;

  virtual const Call& call() const = 0;
  // Names the query to cancel if the call is cancelled, and to resume when the client catches up.
  virtual void attach(std::shared_ptr<exec::Query> query) = 0;
  // Gives false if the client is behind, in which case the attached query should pause.
  virtual bool send(v1::ExecuteResponse response) = 0;
  // Ends the call once the responses so far have been delivered. The request must not be used
  // afterwards, since it may have been freed.
  virtual void finish(std::exception_ptr failure) = 0;

  void succeed(v1::ExecuteResponse::Summary summary) {
    v1::ExecuteResponse response;
    *response.mutable_summary() = std::move(summary);
    send(std::move(response));
    finish(nullptr);
  }
};

}  // namespace sextant::server
