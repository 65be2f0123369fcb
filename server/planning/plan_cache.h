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

// All that a plan rests on, besides its request.
class PlanPremises {
 public:
  // Nothing if the plan rests on more, such as a sample that the server has just drawn.
  static std::optional<PlanPremises> of(const PlanContext& context);

  bool still_hold(uint64_t catalog_version,
                  const std::shared_ptr<const LearnedRows>& learned) const;
  bool has_expired() const { return Call::Clock::now() >= expiry_; }

 private:
  uint64_t catalog_version_ = 0;
  std::optional<std::weak_ptr<const LearnedRows>> learned_;
  Call::Clock::time_point expiry_;
};

// A whole response. It answers the same request again.
struct CachedAnswer {
  std::string response;  // serialized
  CostVerdict verdict;
};

// Stands before the answers of a request for which the plan history chooses among several forms.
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

// Past a number of bytes, the least recently used entries make way. Any thread may call this.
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
