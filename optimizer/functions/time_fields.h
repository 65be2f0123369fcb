#pragma once

#include <string_view>

#include "optimizer/types/calendar.h"

namespace sextant {

// Throws InvalidArgument for an unknown name.
TimeField require_time_field(std::string_view name);

// A field from Day on, but for Epoch, of the date that many days after 1970.
int64_t calendar_field(TimeField field, int64_t days);

}  // namespace sextant
