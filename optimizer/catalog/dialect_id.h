#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sextant {

// A place in kDialectNames. It has no named values, so that code cannot test for an engine: it asks
// the engine's Dialect, in optimizer/dialects.
enum class DialectId : uint8_t {};

inline constexpr std::array<std::string_view, 5> kDialectNames{"postgres", "duckdb", "spark",
                                                               "mysql", "datafusion"};

// The one whose meaning is Sextant's own.
inline constexpr DialectId kDefaultDialect{};

constexpr std::string_view name_of(DialectId dialect) {
  return kDialectNames[static_cast<size_t>(dialect)];
}

constexpr std::optional<DialectId> find_dialect(std::string_view name) {
  for (size_t i = 0; i < kDialectNames.size(); ++i) {
    if (kDialectNames[i] == name) return static_cast<DialectId>(i);
  }
  return std::nullopt;
}

}  // namespace sextant
