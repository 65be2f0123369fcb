#pragma once

#include <string_view>

#include "optimizer/types/calendar.h"

namespace sextant {

// Throws InvalidArgument for an unknown name.
TimeField require_time_field(std::string_view name);

// Extracts a field from the date that is `days` days after 1970-01-01. The field must be Day or a
// later TimeField, other than Epoch.
int64_t calendar_field(TimeField field, int64_t days);

}  // namespace sextant
