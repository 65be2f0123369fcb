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

// Built in or stored, without regard to case. The empty name means "sextant". Throws NotFound.
const EngineProfile& find_profile(const Snapshot& catalog, std::string_view name);
// The built-in ones first.
std::vector<std::string> profile_names(const Snapshot& catalog);

// What a dialect's own profile starts from. `own_rules` are the rewrites that its optimizer has
// beside those that all have. Its weights are those that `./dev bench calibration` fits.
EngineProfile sql_engine_profile(std::string_view dialect,
                                 std::initializer_list<const char*> own_rules);

}  // namespace sextant
