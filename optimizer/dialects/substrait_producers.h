#pragma once

#include <absl/strings/match.h>

#include <cstdint>
#include <string_view>

// Where the Substrait that an engine produces departs from the specification. Each test goes by the
// producer and the version that the plan names.

namespace sextant {

// Whether the producer's projections may emit only their expressions, without the input's fields
// before them.
inline bool may_replace_fields(std::string_view producer) {
  return absl::EqualsIgnoreCase(producer, "duckdb") ||
         absl::EqualsIgnoreCase(producer, "datafusion");
}

// Whether the producer lays out an aggregate with several grouping sets as DataFusion does. That
// lists a key once for each set that has it, but emits the key once. After the keys comes a mask of
// those that the row's set leaves out, and then the measures.
inline bool emits_grouping_mask(std::string_view producer, uint32_t minor_version) {
  constexpr uint32_t kFirstVersionWithMask = 57;
  return producer == "datafusion" && minor_version >= kFirstVersionWithMask;
}

}  // namespace sextant
