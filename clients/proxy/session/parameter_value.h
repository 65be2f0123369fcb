#pragma once

#include <string_view>

#include "clients/proxy/protocol/frontend.h"
#include "sextant/v1/types.pb.h"

namespace sextant::proxy {

struct BoundParameter {
  std::string_view bytes;
  frontend::TypeOid type = 0;
  bool is_binary = false;
  bool is_declared = false;  // otherwise PostgreSQL has inferred its type from its place
};

// NULL stands for any value of which Sextant can make nothing. The form keeps the parameter, so
// PostgreSQL gets the client's own bytes.
v1::Value value_for_estimates(const BoundParameter& parameter);

}  // namespace sextant::proxy
