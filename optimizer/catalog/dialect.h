#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sextant {

// Sextant reads all but DataFusion's, and writes all but MySQL's.
enum class Dialect : uint8_t { Postgres, DuckDb, Spark, MySql, DataFusion };

inline constexpr std::array<std::string_view, 5> kDialectNames{"postgres", "duckdb", "spark",
                                                               "mysql", "datafusion"};

constexpr std::string_view name_of(Dialect dialect) {
  return kDialectNames[static_cast<size_t>(dialect)];
}

constexpr std::optional<Dialect> find_dialect(std::string_view name) {
  for (size_t i = 0; i < kDialectNames.size(); ++i) {
    if (kDialectNames[i] == name) return static_cast<Dialect>(i);
  }
  return std::nullopt;
}

}  // namespace sextant
