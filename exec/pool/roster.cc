#include "exec/pool/roster.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace sextant::exec {

void Roster::add(const std::shared_ptr<RunningQuery>& query) {
  const std::scoped_lock lock(mutex_);
  const size_t running = count_running();
  if (!has_room() && entries_.size() - running >= options_.max_queued) {
    throw Error(ErrorCode::ResourceExhausted,
                std::format("the executor is busy, with {} queries running and {} waiting; try "
                            "again shortly",
                            running, entries_.size() - running));
  }
  query->watch_deadline();
  entries_.push_back({query});
  size_ = entries_.size();
  admit_locked();
}

void Roster::requeue(const RunningQuery& query) {
  const std::scoped_lock lock(mutex_);
  // It may have been cancelled and removed in the meantime.
  if (const auto entry = find(query); entry != entries_.end()) entry->runs = false;
  admit_locked();
}

void Roster::remove(const RunningQuery& query) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = find(query); entry != entries_.end()) entries_.erase(entry);
  size_ = entries_.size();
  admit_locked();
}

void Roster::admit() {
  const std::scoped_lock lock(mutex_);
  admit_locked();
}

void Roster::cancel_all() {
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : entries_) entry.query->cancel();
}

bool Roster::displace_one(const RunningQuery* asker) {
  const Standing standing = asker != nullptr ? asker->standing() : Standing::Delivering;
  if (standing == Standing::Leaving) return false;
  std::vector<std::pair<size_t, std::shared_ptr<RunningQuery>>> candidates;
  {
    const std::scoped_lock lock(mutex_);
    for (bool is_younger = false; const Entry& entry : entries_) {
      const Standing other = entry.query->standing();
      if (entry.runs && (other < standing || (other == standing && is_younger))) {
        candidates.emplace_back(entry.query->memory_used(), entry.query);
      }
      is_younger |= entry.query.get() == asker;
    }
  }
  std::ranges::sort(candidates, std::greater(), [](const auto& each) { return each.first; });
  return std::ranges::any_of(candidates, [](const auto& each) { return each.second->displace(); });
}

size_t Roster::overdraft(const RunningQuery* asker) {
  const Standing standing = asker != nullptr ? asker->standing() : Standing::Delivering;
  if (standing == Standing::Leaving) return 0;
  size_t leaving = 0;  // bytes of stopped queries that have not yet released them
  size_t staying = 0;
  bool has_company = false;
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (!entry.runs || entry.query.get() == asker) continue;
    has_company = true;
    const bool leaves = entry.query->standing() == Standing::Leaving;
    (leaves ? leaving : staying) += entry.query->memory_used();
  }
  if (!has_company || standing == Standing::FirstTry) return leaving;
  // The margin covers the cached columns that other queries are reading, which are charged to no
  // query.
  const size_t margin = large_part_of(options_.memory_limit);
  // A query that has sent rows cannot restart, and it cannot wait for memory either, since that
  // would block a pool thread. So it may also overdraw by what the other queries hold.
  const size_t unavoidable =
      standing == Standing::Delivering ? std::min(staying, options_.memory_limit - margin) : 0;
  return leaving + margin + unavoidable;
}

bool Roster::deserves_another_try(const RunningQuery& query, uint64_t own_spilled_bytes) {
  const std::scoped_lock lock(mutex_);
  return query.times_displaced() == 0 ? find(query)->has_had_company
                                      : others_hold_much(own_spilled_bytes);
}

void Roster::count(ExecutorLoad& load) {
  const std::scoped_lock lock(mutex_);
  load.running = count_running();
  load.queued = entries_.size() - load.running;
}

std::vector<Roster::Entry>::iterator Roster::find(const RunningQuery& query) {
  return std::ranges::find(entries_, &query, [](const Entry& entry) { return entry.query.get(); });
}

size_t Roster::count_running() const { return std::ranges::count(entries_, true, &Entry::runs); }

// Whether another query may start. One that is waiting for its client to read does not count, so
// that stalled clients cannot occupy every slot.
bool Roster::has_room() const {
  const auto is_busy = [](const Entry& entry) {
    return entry.runs && !entry.query->waits_for_reader();
  };
  return std::ranges::count_if(entries_, is_busy) < options_.max_running;
}

// A restarted query outranks those on their first try, and would displace them in turn. So it waits
// for the large queries that arrived before it, and for any other restarted query.
bool Roster::may_start_again(const Entry& entry) const {
  const auto is_in_the_way = [&](const Entry& other) {
    if (!other.runs || other.query->waits_for_reader()) return false;
    return other.query->standing() == Standing::LaterTry ||
           (&other < &entry && other.query->is_large());
  };
  return std::ranges::none_of(entries_, is_in_the_way) &&
         (entry.query->times_displaced() == 1 || !others_hold_much(0));
}

// Whether other queries hold much that displacing cannot free: the memory of those that have sent
// rows, or spill space.
bool Roster::others_hold_much(uint64_t own_spilled_bytes) const {
  size_t memory = 0;
  for (const Entry& entry : entries_) {
    if (entry.query->standing() == Standing::Delivering) memory += entry.query->memory_used();
  }
  return memory > large_part_of(options_.memory_limit) ||
         spill_space_.used > own_spilled_bytes + large_part_of(spill_space_.limit);
}

void Roster::admit_locked() {
  for (Entry& entry : entries_) {
    if (entry.runs) continue;
    if (!has_room()) break;
    if (entry.query->times_displaced() > 0 && !may_start_again(entry)) continue;
    entry.runs = true;
    entry.query->begin();
  }
  if (count_running() < 2) return;
  for (Entry& entry : entries_) entry.has_had_company |= entry.runs;
}

}  // namespace sextant::exec
