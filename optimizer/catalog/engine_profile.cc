#include "optimizer/catalog/engine_profile.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <array>

#include "optimizer/types/error.h"

namespace sextant {

const EngineProfile& builtin_profile(std::string_view name) {
  static const std::array kProfiles{
      EngineProfile{.name = "sextant"},
      // A shared-nothing warehouse: its segments read from disk and talk over a real network.
      EngineProfile{.name = "mpp",
                    .segments = 8,
                    .segment_memory = 16e9,
                    .hash_family = "mpp",
                    .weights = {.disk = 0.5, .network = 2},
                    .top_k_bounds = false},
  };
  std::string known;
  for (const EngineProfile& profile : kProfiles) {
    if (name.empty() || absl::EqualsIgnoreCase(name, profile.name)) return profile;
    absl::StrAppend(&known, known.empty() ? "" : ", ", profile.name);
  }
  throw Error(ErrorCode::NotFound,
              absl::StrCat("engine \"", name, "\" has no profile; the engines are ", known));
}

}  // namespace sextant
