#pragma once

#include <cstdint>
#include <string>

namespace sextant::server {

using Roles = uint8_t;
inline constexpr Roles kPlanRole = 1;
inline constexpr Roles kPushRole = 2;
inline constexpr Roles kQueryRole = 4;
inline constexpr Roles kAdminRole = 8;
inline constexpr Roles kEstimateRole = 16;
inline constexpr Roles kReportRole = 32;

// Who has made a request.
struct Caller {
  std::string name;  // empty if the server has no access file
  Roles roles = 0;
};

}  // namespace sextant::server
