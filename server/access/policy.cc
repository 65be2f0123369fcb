#include "server/access/policy.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <vector>

#include "optimizer/types/error.h"

namespace sextant::server {
namespace {

using NamedRoles = std::pair<std::string_view, Roles>;

constexpr auto kRoleNames = std::to_array<NamedRoles>({{"plan", kPlanRole},
                                                       {"estimate", kEstimateRole},
                                                       {"report", kReportRole},
                                                       {"push", kPushRole},
                                                       {"query", kQueryRole},
                                                       {"admin", kAdminRole}});

constexpr Roles kPlanningRoles = kPlanRole | kEstimateRole | kQueryRole;
constexpr Roles kAnyRole = kPlanningRoles | kReportRole | kPushRole;

// The roles that may take each action. Only administrators may take an action that is not listed.
constexpr auto kGrants = std::to_array<NamedRoles>({
    {"Planner.Plan", kPlanningRoles},
    {"EXPLAIN", kPlanningRoles},
    {kEstimateFromRows, kEstimateRole | kQueryRole},

    {"Query.Execute", kAnyRole},  // each statement is then authorized by its kind
    {"SET", kAnyRole},
    {"SELECT", kQueryRole},
    {"EXPLAIN ANALYZE", kQueryRole},
    {kReadValues, kQueryRole},

    {"Statistics.GetStatistics", kAnyRole},
    {"Statistics.PushStatistics", kPushRole},
    {"Statistics.RefreshStatistics", kPushRole},
    {"Statistics.ReportRows", kReportRole | kPushRole},
    {"ANALYZE", kPushRole},
    // A first push has to create its table. Replacing a table also needs kRedefineTable.
    {"Catalog.PutTable", kPushRole},

    {kReportRun, kReportRole | kPushRole},
    {"History.ListShapes", kQueryRole},
    {"History.GetShape", kQueryRole},

    {"Catalog.GetTable", kAnyRole},
    {"Catalog.ListTables", kAnyRole},
    {"Catalog.GetView", kAnyRole},
    {"Catalog.ListViews", kAnyRole},
    {"Catalog.GetFunction", kAnyRole},
    {"Catalog.ListFunctions", kAnyRole},
    {"Catalog.ListEngineCatalogs", kAnyRole},
    {"Catalog.GetProfile", kAnyRole},
    {"Catalog.ListProfiles", kAnyRole},
});

Roles roles_for(std::string_view action) {
  const auto* grant = std::ranges::find(kGrants, action, &NamedRoles::first);
  return kAdminRole | (grant != kGrants.end() ? grant->second : 0);
}

}  // namespace

std::optional<Roles> role_named(std::string_view name) {
  const auto* role = std::ranges::find(kRoleNames, name, &NamedRoles::first);
  return role != kRoleNames.end() ? std::optional(role->second) : std::nullopt;
}

bool may(const Caller& caller, std::string_view action) {
  return (caller.roles & roles_for(action)) != 0;
}

void authorize(const Caller& caller, std::string_view action) {
  if (may(caller, action)) return;
  std::vector<std::string_view> wanted;
  for (const auto& [name, role] : kRoleNames) {
    if ((roles_for(action) & role) != 0) wanted.push_back(name);
  }
  throw Error(ErrorCode::PermissionDenied,
              absl::StrCat(action, " needs the role ", absl::StrJoin(wanted, " or "), ", which \"",
                           caller.name, "\" lacks"));
}

}  // namespace sextant::server
