#include "clients/proxy/daemon/calls.h"

#include <absl/status/status.h>

namespace sextant::proxy {

CallError::CallError(grpc::Status given)
    : std::runtime_error(
          "Sextant answers " +
          absl::StatusCodeToString(static_cast<absl::StatusCode>(given.error_code()))),
      status(std::move(given)) {}

}  // namespace sextant::proxy
