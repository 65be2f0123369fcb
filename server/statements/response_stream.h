#pragma once

#include <exception>
#include <memory>

#include "exec/pool/executor.h"
#include "server/call.h"
#include "sextant/v1/query.pb.h"

namespace sextant::server {

// Where the responses to one Execute go. Any thread may call, and no call waits.
class ResponseStream {
 public:
  virtual ~ResponseStream() = default;

  virtual const Call& call() const = 0;
  // The query to cancel with the call, and to resume when the client has caught up.
  virtual void attach(std::shared_ptr<exec::Query> query) = 0;
  // False: the client is behind, and the attached query should pause.
  virtual bool send(v1::ExecuteResponse response) = 0;
  // Ends the call after what has been sent. The request is gone from then on.
  virtual void finish(std::exception_ptr failure) = 0;

  void succeed(v1::ExecuteResponse::Summary summary) {
    v1::ExecuteResponse response;
    *response.mutable_summary() = std::move(summary);
    send(std::move(response));
    finish(nullptr);
  }
};

}  // namespace sextant::server
