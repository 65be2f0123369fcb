#pragma once

#include <memory>

#include "clients/proxy/network/options.h"

namespace grpc {
class Channel;
}

namespace sextant::proxy {

// Serves PostgreSQL's clients until SIGTERM or SIGINT, with plans from the server at the end of
// `channel`. Throws if it cannot start.
void run_proxy(const Options& options, const std::shared_ptr<grpc::Channel>& channel);

}  // namespace sextant::proxy
