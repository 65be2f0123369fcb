#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/catalog/engine_profile.h"
#include "optimizer/catalog/snapshot.h"

namespace sextant {

// The first is "sextant", the executor's own.
std::span<const EngineProfile> builtin_profiles();

// Finds a built-in or stored profile, ignoring letter case. The empty name means "sextant". Throws
// NotFound.
const EngineProfile& find_profile(const Snapshot& catalog, std::string_view name);
// Lists the built-in profiles first, and then the stored ones.
std::vector<std::string> profile_names(const Snapshot& catalog);

// Returns the base from which each SQL engine's profile is made. `own_rules` are the rewrites that
// the engine's optimizer has beyond those that all engines have. Each dialect then sets the weights
// that `./dev bench calibration` fits.
EngineProfile sql_engine_profile(std::string_view dialect,
                                 std::initializer_list<const char*> own_rules);

}  // namespace sextant
