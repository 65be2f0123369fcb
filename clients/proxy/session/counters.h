#pragma once

#include <atomic>
#include <cstdint>

namespace sextant::proxy {

// What the metrics show. Any thread may count or read.
struct Counters {
  using Count = std::atomic<uint64_t>;

  Count open_connections;
  Count connections;
  Count refused_connections;
  Count statements;
  Count forms;
  Count stopped_at_cap;
  Count failed_forms;
  Count failed_guards;
  Count plans;
  Count refused_plans;
  Count unanswered_plans;
  Count imported_tables;
  Count failed_imports;
};

}  // namespace sextant::proxy
