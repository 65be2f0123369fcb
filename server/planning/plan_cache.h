#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "optimizer/ir/outline.h"
#include "optimizer/ir/plan_context.h"
#include "server/history/advice.h"

namespace sextant::server {

// What a cached plan depends on besides its request: the catalog version, the feedback, and the
// time, since predicted row counts grow as statistics age.
class PlanPremises {
 public:
  // Returns nothing if the plan may depend on more than that, such as a sample that the server has
  // just drawn. Such a plan cannot be cached.
  static std::optional<PlanPremises> of(const PlanContext& context);

  bool still_hold(uint64_t catalog_version,
                  const std::shared_ptr<const LearnedRows>& learned) const;
  bool has_expired() const { return Call::Clock::now() >= expiry_; }

 private:
  uint64_t catalog_version_ = 0;
  std::optional<std::weak_ptr<const LearnedRows>> learned_;
  Call::Clock::time_point expiry_;
};

// A whole response, which is reused when the same request comes again.
struct CachedAnswer {
  std::string response;  // serialized
  CostVerdict verdict;
};

// The entry for a request for which the plan history chooses among several forms. On a hit, the
// history is consulted again with this ticket. Its choice (RunPlan::forms_key()) is then appended
// to the key, to find the CachedAnswer for those forms.
struct CachedSituation {
  store::v1::Ticket ticket;
  bool has_side_effects = false;
};

// How a query was planned. It shortens the search for the same text with other literals.
struct CachedOutline {
  Outline outline;
  double cost = 0;
  double log_selectivity = 0;
  std::optional<bool> expects_gain;
};

struct CacheEntry {
  PlanPremises premises;
  std::variant<CachedAnswer, CachedSituation, CachedOutline> content;
};

// A cache of planning results, which evicts the least recently used entries beyond `most_bytes`.
// Any thread may call this.
class PlanCache {
 public:
  struct Size {
    size_t entries = 0;
    size_t bytes = 0;
  };

  explicit PlanCache(size_t most_bytes) : most_bytes_(most_bytes) {}

  bool is_enabled() const { return most_bytes_ > 0; }
  std::shared_ptr<const CacheEntry> find(std::string_view key);
  void put(std::string key, CacheEntry entry);
  Size size() const;

 private:
  struct Slot {
    std::string key;
    std::shared_ptr<const CacheEntry> entry;
    size_t bytes = 0;
  };
  using Slots = std::list<Slot>;

  void take_out(Slots::iterator slot, Slots& evicted);

  size_t most_bytes_;
  mutable std::mutex mutex_;
  Slots slots_;  // the most recently used first
  absl::flat_hash_map<std::string_view, Slots::iterator> by_key_;
  size_t bytes_ = 0;
};

}  // namespace sextant::server
