#include "server/catalog/profile_calls.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/dialects/profiles.h"
#include "optimizer/planner/planner.h"
#include "optimizer/wire/profile_message.h"
#include "server/request.h"

namespace sextant::server {
namespace {

void refuse_builtin_profile(std::string_view name) {
  if (!std::ranges::contains(builtin_profiles(), name, &EngineProfile::name)) return;
  throw Error(
      ErrorCode::FailedPrecondition,
      absl::StrCat("the profile \"", name, "\" is built in; store a copy under another name"));
}

}  // namespace

void answer(CatalogArea& area, const Call& /*call*/, const v1::PutProfileRequest& request,
            v1::PutProfileResponse& response) {
  const EngineProfile profile = read_profile(request.profile());
  check_profile(profile);
  check_rule_names(profile.disabled_rules, "disabled_rules");
  if (profile.sql) check_rule_names(profile.sql->own_optimizer.rules, "own_rules");
  refuse_builtin_profile(profile.name);
  const auto put = [&](Transaction& transaction) { transaction.put_profile(profile); };
  response.set_catalog_version(area.store.write(put, expected_version(request)));
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::GetProfileRequest& request,
            v1::GetProfileResponse& response) {
  const Snapshot catalog = area.store.snapshot();
  write_profile(find_profile(catalog, request.name()), *response.mutable_profile());
  response.set_catalog_version(catalog.version());
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::ListProfilesRequest& /*request*/,
            v1::ListProfilesResponse& response) {
  const Snapshot catalog = area.store.snapshot();
  for (std::string& name : profile_names(catalog)) response.add_names(std::move(name));
  response.set_catalog_version(catalog.version());
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::DropProfileRequest& request,
            v1::DropProfileResponse& response) {
  const auto drop = [&](Transaction& transaction) {
    const std::string name = find_profile(transaction.catalog(), request.name()).name;
    refuse_builtin_profile(name);
    transaction.drop_profile(name);
  };
  response.set_catalog_version(area.store.write(drop, expected_version(request)));
}

}  // namespace sextant::server
