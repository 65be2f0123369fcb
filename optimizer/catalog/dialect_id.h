#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sextant {

// An index into kDialectNames. It has no named values, so that code cannot test for a particular
// engine, and has to ask the engine's Dialect (see optimizer/dialects).
enum class DialectId : uint8_t {};

inline constexpr std::array<std::string_view, 5> kDialectNames{"postgres", "duckdb", "spark",
                                                               "mysql", "datafusion"};

// The dialect whose semantics Sextant itself follows, which is PostgreSQL's.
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
