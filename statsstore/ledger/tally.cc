#include "statsstore/ledger/tally.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include <cmath>
#include "optimizer/catalog/snapshot.h"
#include "optimizer/estimate/time_coding.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

void keep_later(Moment& kept, const Moment& other) {
  if (precedes(kept, other)) kept = other;
}

void keep_earlier(Moment& kept, const Moment& other) {
  if (has_happened(other) && (!has_happened(kept) || precedes(other, kept))) kept = other;
}

Tally tally_at(const Moment& moment) {
  Tally tally;
  *tally.mutable_earliest() = moment;
  *tally.mutable_latest() = moment;
  return tally;
}

}  // namespace

Moment make_moment(int64_t at, uint64_t number) {
  Moment moment;
  moment.set_at(at);
  moment.set_number(number);
  return moment;
}

bool precedes(const Moment& a, const Moment& b) {
  return std::tuple(has_happened(a), a.at(), a.number()) <
         std::tuple(has_happened(b), b.at(), b.number());
}

Tally tally_of_summary(const Table& table, const TableStatistics& summary, const Moment& moment) {
  Tally tally = tally_at(moment);
  tally.set_rows(summary.rows.value_or(0));
  tally.set_parts(1);
  *tally.mutable_summarised() = moment;
  for (size_t i = 0; i < summary.columns.size(); ++i) {
    const std::optional<Value>& max = summary.columns[i].max;
    const std::optional<TimeCoding> coding =
        TimeCoding::of(summary.columns[i], table.columns[i].type);
    if (!coding || !max) continue;
    Tally::Head& head = *tally.add_heads();
    head.set_column(table.columns[i].id);
    head.set_max(coding->is_native() ? max->as_integer()
                                     : std::llround(coding->moment_at({Point::of(*max)})));
    head.set_at(moment.at());
  }
  if (tally.heads().empty()) *tally.mutable_undated() = moment;
  return tally;
}

Tally tally_of_count(const PushedCount& count) {
  Tally tally = tally_at(count.moment());
  tally.set_rows(count.rows());
  tally.set_parts(1);
  *tally.mutable_count() = count;
  return tally;
}

Tally tally_of_drop(const Moment& moment) { return tally_at(moment); }

void add_tally(Tally& sum, const Tally& more) {
  sum.set_rows(sum.rows() + more.rows());
  sum.set_parts(sum.parts() + more.parts());
  sum.set_drops(sum.drops() + more.drops());
  sum.set_spare_bytes(sum.spare_bytes() + more.spare_bytes());
  keep_earlier(*sum.mutable_earliest(), more.earliest());
  keep_earlier(*sum.mutable_oldest_spare(), more.oldest_spare());
  keep_earlier(*sum.mutable_oldest_drop(), more.oldest_drop());
  keep_later(*sum.mutable_latest(), more.latest());
  keep_later(*sum.mutable_revised(), more.revised());
  keep_later(*sum.mutable_summarised(), more.summarised());
  keep_later(*sum.mutable_undated(), more.undated());
  if (precedes(sum.count().moment(), more.count().moment())) *sum.mutable_count() = more.count();
  for (const Tally::Head& head : more.heads()) {
    const auto known = std::ranges::find(*sum.mutable_heads(), head.column(), &Tally::Head::column);
    if (known == sum.mutable_heads()->end()) {
      *sum.add_heads() = head;
    } else if (std::pair(known->max(), known->at()) < std::pair(head.max(), head.at())) {
      *known = head;
    }
  }
}

void Redating::apply(Moment& moment) const {
  if (moves(moment)) moment.set_at(target);
}

void Redating::apply(Tally& tally) const {
  for (Moment* moment : {tally.mutable_earliest(), tally.mutable_latest(), tally.mutable_revised(),
                         tally.mutable_summarised(), tally.mutable_undated(),
                         tally.mutable_count()->mutable_moment()}) {
    apply(*moment);
  }
  for (Tally::Head& head : *tally.mutable_heads()) {
    if (head.at() > horizon) head.set_at(target);
  }
}

void refuse_as_too_old(const Table& table) {
  throw Error(
      ErrorCode::FailedPrecondition,
      absl::StrCat("this push was observed between appends to table \"", display_name(table.name),
                   "\" that are too old to be told apart; observe the rows again and push that"));
}

}  // namespace sextant
