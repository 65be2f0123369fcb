#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/catalog/table.h"

namespace sextant::server {

// The objects that a write changes. They are given by name, since one that is about to be created
// has no id yet.
using WriteTargets = std::vector<std::string>;

std::string relation_target(const QualifiedName& name);
std::string function_target(std::string_view name);

// Serializes the writes to each table, view or function, in order of arrival. A write locks its
// targets before it reads them from the catalog and holds them until it has committed, so what it
// has read stays current. It locks all its targets at once, and so cannot deadlock. Readers take no
// locks.
class WriteLocks {
  struct Claim {
    WriteTargets targets;
    bool is_granted = false;
    std::condition_variable granted;
  };

 public:
  class Lock {
   public:
    // Waits until all the targets are locked. `check_cancelled` is called now and then, and throws
    // to stop the wait. Throws ResourceExhausted if too many writes are already waiting.
    Lock(WriteLocks& locks, WriteTargets targets, const std::function<void()>& check_cancelled);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

    const WriteTargets& targets() const { return claim_->targets; }

   private:
    WriteLocks& locks_;
    std::list<Claim>::iterator claim_;
  };

  explicit WriteLocks(size_t max_waiting) : max_waiting_(max_waiting) {}

  size_t waiting() const;

 private:
  size_t count_waiting() const;
  void grant_turns();
  void withdraw(std::list<Claim>::iterator claim);

  size_t max_waiting_;
  mutable std::mutex mutex_;
  std::list<Claim> claims_;  // in order of arrival
};

}  // namespace sextant::server
