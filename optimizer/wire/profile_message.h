#pragma once

#include "optimizer/catalog/engine_profile.h"
#include "sextant/v1/profile.pb.h"

namespace sextant {

void write_profile(const EngineProfile& profile, v1::Profile& out);
// It is yet to be checked.
EngineProfile read_profile(const v1::Profile& message);

}  // namespace sextant
