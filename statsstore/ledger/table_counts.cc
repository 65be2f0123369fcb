#include "statsstore/ledger/table_counts.h"

#include <algorithm>
#include <ranges>

namespace sextant {
namespace {

// Several base counts are kept, not just the latest. A late push may be dated between two of them,
// and the earlier one then becomes the base.
constexpr int kMostBaseCounts = 256;

}  // namespace

bool TableCounts::is_base(const PushedCount& count) const {
  return !has_happened(ledger_.first()) || precedes(count.moment(), ledger_.first());
}

const PushedCount* TableCounts::base() const {
  for (const PushedCount& count : ledger_.counts() | std::views::reverse) {
    if (is_base(count)) return &count;
  }
  return nullptr;
}

const PushedCount* TableCounts::current() const {
  if (ledger_.counts().empty()) return nullptr;
  const PushedCount& latest = *ledger_.counts().rbegin();
  const bool holds = !is_base(latest) && precedes(parts_.root().tally().revised(), latest.moment());
  return holds ? &latest : nullptr;
}

double TableCounts::rows() const {
  if (const PushedCount* count = current()) return count->rows() + ledger_.added_since_count();
  return (base() != nullptr ? base()->rows() : 0) + parts_.root().tally().rows();
}

bool TableCounts::add(const PushedCount& count) {
  auto& counts = *ledger_.mutable_counts();
  *counts.Add() = count;
  std::ranges::stable_sort(counts, precedes, &PushedCount::moment);
  forget_covered();
  const auto is_it = [&](const PushedCount* other) {
    return other != nullptr && other->moment().number() == count.moment().number();
  };
  if (is_it(&*counts.rbegin())) sum_added_rows();
  return is_it(current()) || (current() == nullptr && is_it(base()));
}

void TableCounts::forget_covered() {
  auto& counts = *ledger_.mutable_counts();
  const auto bases = static_cast<int>(
      std::ranges::count_if(counts, [&](const PushedCount& count) { return is_base(count); }));
  if (counts.size() > bases + 1) counts.DeleteSubrange(bases, counts.size() - bases - 1);
  if (bases > kMostBaseCounts) counts.DeleteSubrange(0, bases - kMostBaseCounts);
}

void TableCounts::sum_added_rows() {
  const Moment moment = ledger_.counts().rbegin()->moment();
  double rows = 0;
  parts_.edit_where([&](const Tally& tally) { return precedes(moment, tally.latest()); },
                    [&](PartLog& log) { rows += log.rows_added_after(moment); });
  ledger_.set_added_since_count(rows);
}

void TableCounts::note_push(const Moment& moment) {
  if (has_happened(ledger_.first()) && precedes(ledger_.first(), moment)) return;
  *ledger_.mutable_first() = moment;
  forget_covered();
}

void TableCounts::note_added_rows(const Moment& moment, double rows) {
  if (ledger_.counts().empty() || precedes(moment, ledger_.counts().rbegin()->moment())) return;
  ledger_.set_added_since_count(ledger_.added_since_count() + rows);
}

void TableCounts::forget_before(const Moment& moment) {
  auto& counts = *ledger_.mutable_counts();
  while (!counts.empty() && precedes(counts[0].moment(), moment)) counts.DeleteSubrange(0, 1);
}

void TableCounts::redate(Redating redating) {
  if (ledger_.has_first()) redating.apply(*ledger_.mutable_first());
  for (PushedCount& count : *ledger_.mutable_counts()) {
    redating.apply(*count.mutable_moment());
    redating.target = std::max(redating.target, count.moment().at());
  }
  if (!ledger_.counts().empty()) sum_added_rows();
}

}  // namespace sextant
