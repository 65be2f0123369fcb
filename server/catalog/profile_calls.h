#pragma once

#include "server/backend.h"
#include "server/call.h"
#include "sextant/v1/profile.pb.h"

namespace sextant::server {

void answer(Backend&, const Call&, const v1::PutProfileRequest&, v1::PutProfileResponse&);
void answer(Backend&, const Call&, const v1::GetProfileRequest&, v1::GetProfileResponse&);
void answer(Backend&, const Call&, const v1::ListProfilesRequest&, v1::ListProfilesResponse&);
void answer(Backend&, const Call&, const v1::DropProfileRequest&, v1::DropProfileResponse&);

}  // namespace sextant::server
