#pragma once

#include <optional>
#include <string_view>

#include "server/access/caller.h"

// Decides which roles may take which actions. An action is named by a string: an RPC such as
// "Planner.Plan", a kind of statement such as "SELECT", or one of the constants below.

namespace sextant::server {

inline constexpr std::string_view kReadValues = "reading values from statistics";
inline constexpr std::string_view kReportRun = "History.ReportRun";
inline constexpr std::string_view kEstimateFromRows = "estimates from samples and sketches";
inline constexpr std::string_view kDateAhead = "dating statistics ahead of the server's clock";
inline constexpr std::string_view kRedefineTable = "replacing a table or setting a location";

// Returns nothing if no role has this name.
std::optional<Roles> role_named(std::string_view name);

bool may(const Caller& caller, std::string_view action);
// Throws PermissionDenied.
void authorize(const Caller& caller, std::string_view action);

}  // namespace sextant::server
