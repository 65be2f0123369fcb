#pragma once

#include <absl/strings/match.h>

#include <cstdint>
#include <string_view>

// Where the Substrait that an engine writes departs from the specification, by the producer and the
// version that a plan names.

namespace sextant {

// Its projections may give only their expressions, and not the input's fields before them.
inline bool may_replace_fields(std::string_view producer) {
  return absl::EqualsIgnoreCase(producer, "duckdb") ||
         absl::EqualsIgnoreCase(producer, "datafusion");
}

// With several grouping sets it lists a key once for each set that has it, but emits the key once.
// Then comes a mask of the keys that the row's set leaves out, and then the measures.
inline bool emits_grouping_mask(std::string_view producer, uint32_t minor_version) {
  constexpr uint32_t kFirstVersionWithMask = 57;
  return producer == "datafusion" && minor_version >= kFirstVersionWithMask;
}

}  // namespace sextant
