#pragma once

#include <string_view>

#include "clients/proxy/protocol/frontend.h"
#include "sextant/v1/types.pb.h"

namespace sextant::proxy {

struct BoundParameter {
  std::string_view bytes;
  frontend::TypeOid type = 0;
  bool is_binary = false;
  bool is_declared = false;  // the client gave the type; otherwise PostgreSQL inferred it
};

// Converts a parameter into a value for the planner's estimates, or NULL if Sextant cannot
// interpret it. The answer is not affected: the form keeps the placeholder, so PostgreSQL gets the
// client's own bytes.
v1::Value value_for_estimates(const BoundParameter& parameter);

}  // namespace sextant::proxy
