#pragma once

#include "server/call.h"
#include "server/catalog/catalog_area.h"
#include "sextant/v1/profile.pb.h"

namespace sextant::server {

void answer(CatalogArea&, const Call&, const v1::PutProfileRequest&, v1::PutProfileResponse&);
void answer(CatalogArea&, const Call&, const v1::GetProfileRequest&, v1::GetProfileResponse&);
void answer(CatalogArea&, const Call&, const v1::ListProfilesRequest&, v1::ListProfilesResponse&);
void answer(CatalogArea&, const Call&, const v1::DropProfileRequest&, v1::DropProfileResponse&);

}  // namespace sextant::server
