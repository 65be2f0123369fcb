#pragma once

#include <memory>
#include <string>

#include "clients/proxy/session/counters.h"

namespace sextant::proxy {

// Answers GET /metrics until the result is let go. No label holds text from a client. Throws
// Unavailable.
std::shared_ptr<void> serve_metrics(const std::string& address, const Counters& counters);

}  // namespace sextant::proxy
