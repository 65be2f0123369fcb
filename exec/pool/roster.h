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
// Operators spill by what is free when they look, and some memory cannot spill at all, such as one
// large partition of a window. So eight queries that each fit alone can still use up the limit. A
// query that has sent no row can simply be started again. Those of lower standing are therefore
// displaced: their work is dropped, and they wait to run one at a time.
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

  // In these the asker is the query that needs memory, or null for a write that fills the cache.
  // False if there is no query left that must give way to it.
  bool displace_one(const RunningQuery* asker);
  // How far it may pass the memory limit, rather than fail because of others.
  size_t overdraft(const RunningQuery* asker);

  // Whether a query that has run out of memory or disk might fit once the others have ended.
  bool deserves_another_try(const RunningQuery& query, uint64_t own_spilled_bytes);

  bool has_several() const { return size_ > 1; }
  // Fills in the counts of queries.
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
