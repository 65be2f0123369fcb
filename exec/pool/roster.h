#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "exec/pool/running_query.h"

namespace sextant::exec {

// Decides which queries run, and which gives way when they do not fit in memory together.
//
// An operator decides whether to spill from the memory that is free at that moment, and some memory
// cannot spill at all, such as one large partition of a window. So eight queries that each fit
// alone can still exhaust the limit together. A query that has sent no row can safely be restarted.
// So when memory runs out, queries of lower Standing, or younger ones of the same, are displaced:
// their work is dropped, and they queue to run again one at a time.
class Roster {
 public:
  Roster(const ExecutorOptions& options, const SpillSpace& spill_space)
      : options_(options), spill_space_(spill_space) {}

  // Throws ResourceExhausted if the queue is full.
  void add(const std::shared_ptr<RunningQuery>& query);
  void requeue(const RunningQuery& query);
  void remove(const RunningQuery& query);
  // Starts the waiting queries whose turn has come.
  void admit();
  void cancel_all();

  // Displaces the largest query that must give way to `asker`, and returns false if there is none.
  // Here and in overdraft(), `asker` is the query that needs memory, or null for a write that fills
  // the cache.
  bool displace_one(const RunningQuery* asker);
  // The bytes by which `asker` may exceed the memory limit, so that it does not fail merely because
  // other queries hold memory.
  size_t overdraft(const RunningQuery* asker);

  // Whether a query that has run out of memory or disk might fit once the others have ended.
  bool deserves_another_try(const RunningQuery& query, uint64_t own_spilled_bytes);

  bool has_several() const { return size_ > 1; }
  // Fills in `load.running` and `load.queued`.
  void count(ExecutorLoad& load);

 private:
  struct Entry {
    std::shared_ptr<RunningQuery> query;
    bool runs = false;
    bool has_had_company = false;
  };

  std::vector<Entry>::iterator find(const RunningQuery& query);
  size_t count_running() const;
  bool has_room() const;
  bool may_start_again(const Entry& entry) const;
  bool others_hold_much(uint64_t own_spilled_bytes) const;
  void admit_locked();

  const ExecutorOptions& options_;
  const SpillSpace& spill_space_;
  std::mutex mutex_;
  std::vector<Entry> entries_;  // in order of arrival
  std::atomic<size_t> size_ = 0;
};

}  // namespace sextant::exec
