#include "server/planning/plan_cache.h"

#include <algorithm>

#include "optimizer/catalog/statistics.h"
#include "optimizer/types/overloaded.h"

namespace sextant::server {
namespace {

// Predicted row counts grow with the age of the statistics. A cached plan expires after a tenth of
// that age, within the bounds below, so that its predictions are never far out of date.
constexpr int kAgesInLife = 10;
constexpr std::chrono::microseconds kShortestPlanLife = std::chrono::seconds(1);
constexpr std::chrono::microseconds kLongestPlanLife = std::chrono::minutes(1);

size_t bytes_of(const CacheEntry& entry) {
  constexpr size_t kBookkeeping = sizeof(CacheEntry) + 128;
  const Overloaded measure{
      [](const CachedAnswer& answer) {
        return answer.response.capacity() + answer.verdict.cheapest.SpaceUsedLong();
      },
      [](const CachedSituation& situation) { return situation.ticket.SpaceUsedLong(); },
      [](const CachedOutline& cached) {
        return (cached.outline.joins.size() * sizeof(OutlinedJoin)) +
               (cached.outline.choices.size() * sizeof(uint32_t));
      }};
  return kBookkeeping + std::visit(measure, entry.content);
}

}  // namespace

std::optional<PlanPremises> PlanPremises::of(const PlanContext& context) {
  std::chrono::microseconds life = kLongestPlanLife;
  for (const std::shared_ptr<const Table>& table : context.builder.tables()) {
    if (!table->statistics && !table->location.empty()) return {};
    if (!table->statistics) continue;
    const double age = static_cast<double>(context.settings.now) -
                       static_cast<double>(table->statistics->observed_at);
    if (age / kAgesInLife < static_cast<double>(life.count()))
      life = std::chrono::microseconds(static_cast<int64_t>(std::max(age, 0.0) / kAgesInLife));
  }
  PlanPremises premises;
  premises.catalog_version_ = context.catalog.version();
  if (context.inputs.learned_rows) premises.learned_ = context.inputs.learned_rows;
  premises.expiry_ = Call::Clock::now() + std::max(life, kShortestPlanLife);
  return premises;
}

bool PlanPremises::still_hold(uint64_t catalog_version,
                              const std::shared_ptr<const LearnedRows>& learned) const {
  const bool has_same_feedback = learned_ ? learned && learned_->lock() == learned : !learned;
  return catalog_version == catalog_version_ && has_same_feedback;
}

std::shared_ptr<const CacheEntry> PlanCache::find(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  slots_.splice(slots_.begin(), slots_, found->second);
  return found->second->entry;
}

void PlanCache::put(std::string key, CacheEntry entry) {
  // One huge plan must not push out all the others.
  constexpr size_t kFewestEntries = 16;
  const size_t bytes = key.capacity() + bytes_of(entry);
  if (bytes > most_bytes_ / kFewestEntries) return;
  Slot slot{std::move(key), std::make_shared<const CacheEntry>(std::move(entry)), bytes};
  Slots evicted;  // declared first, so that it is freed after the lock is released
  const std::scoped_lock lock(mutex_);
  if (const auto old = by_key_.find(slot.key); old != by_key_.end()) take_out(old->second, evicted);
  slots_.push_front(std::move(slot));
  by_key_[slots_.front().key] = slots_.begin();
  bytes_ += bytes;
  while (bytes_ > most_bytes_) take_out(std::prev(slots_.end()), evicted);
}

void PlanCache::take_out(Slots::iterator slot, Slots& evicted) {
  by_key_.erase(slot->key);
  bytes_ -= slot->bytes;
  evicted.splice(evicted.end(), slots_, slot);
}

PlanCache::Size PlanCache::size() const {
  const std::scoped_lock lock(mutex_);
  return {slots_.size(), bytes_};
}

}  // namespace sextant::server
