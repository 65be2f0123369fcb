#pragma once

#include "optimizer/catalog/engine_profile.h"
#include "sextant/v1/profile.pb.h"

namespace sextant {

void write_profile(const EngineProfile& profile, v1::Profile& out);
// The caller must validate the result.
EngineProfile read_profile(const v1::Profile& message);

}  // namespace sextant
