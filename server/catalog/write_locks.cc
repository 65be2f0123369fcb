#include "server/catalog/write_locks.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "optimizer/types/error.h"

namespace sextant::server {

// Names that differ only in case may refer to the same relation, so they share one lock.
std::string relation_target(const QualifiedName& name) {
  return absl::AsciiStrToLower(name.catalog + '\0' + name.schema + '\0' + name.name);
}

std::string function_target(std::string_view name) { return absl::AsciiStrToLower(name); }

WriteLocks::Lock::Lock(WriteLocks& locks, WriteTargets targets,
                       const std::function<void()>& check_cancelled)
    : locks_(locks) {
  constexpr std::chrono::milliseconds kBetweenChecks(50);
  std::unique_lock lock(locks.mutex_);
  claim_ = locks.claims_.emplace(locks.claims_.end());
  claim_->targets = std::move(targets);
  locks.grant_turns();
  try {
    if (!claim_->is_granted && locks.count_waiting() > locks.max_waiting_) {
      throw Error(ErrorCode::ResourceExhausted,
                  absl::StrCat("the writer queue is full, with ", locks.max_waiting_,
                               " requests; try again later"));
    }
    while (!claim_->is_granted) {
      claim_->granted.wait_for(lock, kBetweenChecks);
      check_cancelled();
    }
  } catch (...) {
    locks.withdraw(claim_);
    throw;
  }
}

WriteLocks::Lock::~Lock() {
  const std::scoped_lock lock(locks_.mutex_);
  locks_.withdraw(claim_);
}

size_t WriteLocks::waiting() const {
  const std::scoped_lock lock(mutex_);
  return count_waiting();
}

size_t WriteLocks::count_waiting() const {
  return std::ranges::count(claims_, false, &Claim::is_granted);
}

void WriteLocks::withdraw(std::list<Claim>::iterator claim) {
  claims_.erase(claim);
  grant_turns();
}

// Grants each waiting claim whose targets are free. While `TRUNCATE a, b` waits for an older write
// to a, later writes to b may overtake it. Once no older claim is in its way, it reserves both
// tables, so that it does not starve.
void WriteLocks::grant_turns() {
  using Targets = absl::flat_hash_set<std::string_view>;
  const auto add = [](Targets& set, const Claim& claim) {
    for (const std::string& target : claim.targets) set.insert(target);
  };
  const auto meets = [](const Targets& set, const Claim& claim) {
    return std::ranges::any_of(claim.targets,
                               [&](const std::string& target) { return set.contains(target); });
  };
  Targets taken;
  for (const Claim& claim : claims_) {
    if (claim.is_granted) add(taken, claim);
  }
  Targets older;
  for (Claim& claim : claims_) {
    if (!claim.is_granted && !meets(taken, claim)) {
      claim.is_granted = true;
      claim.granted.notify_one();
    }
    if (claim.is_granted || !meets(older, claim)) add(taken, claim);
    add(older, claim);
  }
}

}  // namespace sextant::server
