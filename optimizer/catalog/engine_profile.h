#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sextant {

// What one unit of each resource costs. With the defaults a cost is about a nanosecond.
struct CostWeights {
  double cpu = 1;        // a nanosecond of work
  double memory = 0.05;  // a byte held
  double disk = 0.05;    // a byte read or spilled
  double network = 1;    // a byte received
};

// What an engine can run and what that costs there. Every engine has scans, nested loops and sorts.
struct EngineProfile {
  std::string name;
  uint32_t segments = 1;
  double segment_memory = 4e9;  // bytes
  std::string hash_family = "sextant";
  bool integers_hash_alike = true;  // whatever their width
  bool compares_strings_by_bytes = true;
  CostWeights weights;

  bool hash_join = true;
  bool merge_join = true;
  bool lookup_join = true;
  bool index_scan = true;
  bool hash_aggregate = true;
  bool stream_aggregate = true;
  bool runtime_filters = true;
  bool top_k_bounds = true;
};

// The empty name means "sextant", the executor's own. Throws NotFound.
const EngineProfile& builtin_profile(std::string_view name);

}  // namespace sextant
