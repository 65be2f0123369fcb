#pragma once

#include <memory>
#include <string>

#include "clients/proxy/session/counters.h"

namespace sextant::proxy {

// Serves GET /metrics until the returned handle is destroyed. No label holds text from a client.
// Throws Unavailable if it cannot listen on the address.
std::shared_ptr<void> serve_metrics(const std::string& address, const Counters& counters);

}  // namespace sextant::proxy
