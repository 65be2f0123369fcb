#include "optimizer/estimate/fan_out.h"

#include <bit>
#include <cmath>

#include "optimizer/catalog/row_sample.h"
#include "optimizer/catalog/sketch_hash.h"
#include "optimizer/estimate/join_keys.h"
#include "optimizer/estimate/sampling.h"
#include "optimizer/estimate/table_estimate.h"
#include "optimizer/estimate/tier_means.h"

namespace sextant {
namespace {

const ColumnStatistics& statistics_of(const ColumnEstimate& key) {
  return key.table->column(key.ordinal);
}

// The key's skew: how many rows have a typical row's value, relative to a uniform distribution.
double unevenness(const ColumnEstimate& key, double domain) {
  constexpr size_t kEnough = 64;
  const ColumnStatistics& statistics = statistics_of(key);
  const double rows = std::max(1.0, key.table->observed_values(key.ordinal));
  double listed = 0;
  double squares = 0;
  for (const FrequentValue& frequent : statistics.frequent_values) {
    listed += frequent.rows;
    squares += frequent.rows * frequent.rows;
  }
  double rows_sharing_value = squares / rows;
  if (statistics.sketch && listed < rows) {
    double sum = 0;
    squares = 0;
    for (const uint64_t count : statistics.sketch->rows | std::views::take(kEnough)) {
      sum += static_cast<double>(count);
      squares += static_cast<double>(count) * static_cast<double>(count);
    }
    rows_sharing_value = std::max(rows_sharing_value, squares / std::max(sum, 1.0));
  }
  return rows_sharing_value * domain / rows;
}

const RowSample* usable_sample(const FanOut::Input& input) {
  const TableEstimate* table = input.key.table;
  const bool usable = input.relation->table == table && table->sample() != nullptr &&
                      table->sample()->has(input.key.ordinal);
  return usable ? table->sample() : nullptr;
}

}  // namespace

bool FanOut::can_take(const ColumnEstimate& key) {
  if (!key.keeps_frequencies || key.range != nullptr) return false;
  const ColumnStatistics& statistics = statistics_of(key);
  return statistics.sketch || !statistics.frequent_values.empty() ||
         (key.table->statistics != nullptr &&
          key.table->observed_distinct(key.ordinal) >= 0.9 * key.table->observed_rows);
}

std::unique_ptr<FanOut> FanOut::make(std::span<const Input> inputs, Estimator& estimator) {
  constexpr double kUneven = 2.5;
  double domain = 1;
  size_t work = 0;
  for (const Input& input : inputs) {
    const ColumnStatistics& statistics = statistics_of(input.key);
    domain = std::max(domain, input.key.domain * input.range_overlap);
    work += statistics.frequent_values.size() +
            (statistics.sketch ? statistics.sketch->rows.size() : 0);
  }
  const auto is_uneven = [&](const Input& input) {
    return unevenness(input.key, domain) > kUneven;
  };
  if (inputs.size() < 2 || std::ranges::none_of(inputs, is_uneven) ||
      !estimator.try_spend(work * inputs.size())) {
    return nullptr;
  }

  std::unique_ptr<FanOut> result(new FanOut);
  absl::InlinedVector<ColumnEstimate, kMostMembers> keys;
  for (const Input& input : inputs) keys.push_back(input.key);
  result->witnesses_ = Witnesses::of(keys);
  for (const Input& input : inputs) {
    const TableEstimate& table = *input.key.table;
    result->members_.push_back(
        {.input = input,
         .column = &result->witnesses_->columns[result->members_.size()],
         .unique = input.key.domain >= 0.99 * table.rows * (1 - input.key.null_fraction),
         .kept = input.relation->rows / table.rows});
  }
  for (Member& member : result->members_) result->apply_filters(member, estimator);
  return result;
}

std::span<const uint32_t> FanOut::witnesses_of_sample(const Member& member) const {
  const RowSample* sample = usable_sample(member.input);
  if (sample == nullptr) return {};
  return witnesses_->of_rows(*member.column, sample->columns[member.input.key.ordinal].vector());
}

// Hardly any row of the uniform sample passes a filter on a rare value, so this tries the filter on
// the separate sample of rows with rare values. The rows that pass there represent all passing
// rows, and show what fraction of them has each frequent key. Returns false if that sample cannot
// answer.
bool FanOut::apply_rare_filter(Member& member, int64_t now) {
  const Estimate& relation = *member.input.relation;
  const TableEstimate& table = *member.input.key.table;
  if (relation.table != &table || relation.filters.empty() || !escapes_sample(member.kept, table))
    return false;
  const RowSample& rare = *table.sample()->rare;
  const std::vector<uint32_t> passing = rare_rows_passing(relation.filters, table, now);
  const auto count = static_cast<double>(passing.size());
  if (!rare.has(member.input.key.ordinal) || count < std::min(kRareSampledRows, relation.rows / 2))
    return false;

  const Vector keys = rare.columns[member.input.key.ordinal].vector();
  member.passing.assign(witnesses_->hashes.size(), 0);
  double frequent = 0;
  for (const uint32_t row : passing) {
    const uint32_t found =
        keys.is_null(row) ? Witnesses::kNone : witnesses_->find(sketch_hash(keys.value(row)));
    if (found >= witnesses_->frequent) continue;
    member.passing[found] += static_cast<float>(relation.rows / count);
    ++frequent;
  }
  for (size_t i = witnesses_->frequent; i < witnesses_->hashes.size(); ++i)
    member.passing[i] =
        static_cast<float>(member.column->rows[i] * member.kept * (1 - (frequent / count)));
  return true;
}

void FanOut::apply_filters(Member& member, Estimator& estimator) {
  if (apply_rare_filter(member, estimator.context().settings.now)) return;
  const TableEstimate& table = *member.input.key.table;
  const RowSample* sample = usable_sample(member.input);
  std::vector<const Expr*> filters;
  for (const Expr* filter : member.input.relation->filters) {
    if (sample != nullptr && can_try(filter, table)) filters.push_back(filter);
  }
  if (!filters.empty() && member.kept < 0.999 && estimator.try_spend(sample->size)) {
    member.row_passes =
        sample_rows_passing(filters, table, sample->size, estimator.context().settings.now)
            .value_or(std::vector<uint8_t>{});
  }
  member.passing = member.column->rows;
  const auto passed_rows = static_cast<double>(std::ranges::count(member.row_passes, 1));
  if (passed_rows == 0) {
    member.row_passes.clear();
    for (float& rows : member.passing) rows *= static_cast<float>(member.kept);
    return;
  }

  const std::span<const uint32_t> witness_of_row = witnesses_of_sample(member);
  std::vector<float> sampled(witnesses_->hashes.size());
  std::vector<float> passed(witnesses_->hashes.size());
  for (size_t row = 0; row < sample->size; ++row) {
    if (const uint32_t i = witness_of_row[row]; i != Witnesses::kNone) {
      ++sampled[i];
      passed[i] += member.row_passes[row];
    }
  }
  std::vector<uint8_t> tiers(witnesses_->hashes.size());
  TierMeans seen;
  for (size_t i = 0; i < witnesses_->hashes.size(); ++i) {
    float most = 0;
    for (const Member& each : members_)
      most = std::max(most, each.unique ? 0 : each.column->rows[i]);
    tiers[i] = tier_of(std::round(most));
    seen.add(tiers[i], passed[i], sampled[i]);
  }
  const double overall = passed_rows / static_cast<double>(sample->size);
  // If the filter favours the key range that the other members have, the overall pass rate is too
  // low for the rows that join. So the prior is raised, and the witnesses of tier 0, which have no
  // partners, are ignored.
  const double concentration = member.input.concentration;
  const auto rates = concentration > 1 ? seen.means(std::min(overall * concentration, 1.0), 1)
                                       : seen.means(overall);
  // Filters that the sample could not evaluate get the same selectivity at every value.
  const double untried = member.kept / overall;
  const bool whole = static_cast<double>(sample->size) >= table.observed_rows;
  for (size_t i = 0; i < witnesses_->hashes.size(); ++i) {
    const double rate =
        (passed[i] + (kPriorWeight * rates[tiers[i]])) / (sampled[i] + kPriorWeight);
    const double unseen = whole ? 0 : std::max(0.F, member.column->rows[i] - sampled[i]);
    member.passing[i] = static_cast<float>(untried * (passed[i] + (unseen * rate)));
  }
}

// The member whose sketch gives the witnesses their weights. A value joins only if every member has
// it, so any would do, but the one with the fewest values has the largest fraction in its sketch.
size_t FanOut::root_of(Members members) const {
  size_t root = std::countr_zero(members);
  for (size_t i = root + 1; i < members_.size(); ++i) {
    if ((members >> i & 1) != 0 &&
        members_[i].column->other_values < members_[root].column->other_values)
      root = i;
  }
  return root;
}

double FanOut::weight(size_t witness, const Member& root) const {
  if (witness < witnesses_->frequent) return 1;
  const bool sketched =
      root.column->sketch != nullptr && witnesses_->hashes[witness] <= root.column->sketch->limit;
  return sketched ? 1 / root.column->sketch->rate() : 0;
}

double FanOut::product(size_t witness, Members members) const {
  double rows = 1;
  for (; members != 0; members &= members - 1) {
    rows *= members_[std::countr_zero(members)].passing[witness];
  }
  return rows;
}

double FanOut::equality_selectivity(Members members) const {
  const size_t root_index = root_of(members);
  const Member& root = members_[root_index];
  const Members others = members & ~(Members{1} << root_index);
  double root_rows = 0;
  double joined = 0;
  for (size_t i = 0; i < witnesses_->hashes.size(); ++i) {
    const double rows = weight(i, root) * root.passing[i];
    root_rows += rows;
    joined += rows > 0 ? rows * product(i, others) : 0;
  }
  double unlisted_partners = 1;
  double other_rows = 1;
  for (Members rest = others; rest != 0; rest &= rest - 1) {
    const Member& other = members_[std::countr_zero(rest)];
    unlisted_partners *= other.column->rows_per_other * other.kept;
    other_rows *= other.input.key.table->observed_rows * other.kept;
  }
  if (root.column->sketch == nullptr) {
    const double all = root.input.key.table->observed_values(root.input.key.ordinal) * root.kept;
    joined += std::max(0.0, all - root_rows) * unlisted_partners;
    root_rows = std::max(all, root_rows);
  }
  if (root_rows <= 0 || other_rows <= 0) return 0;
  return (1 - root.input.key.null_fraction) * joined / root_rows / other_rows;
}

double FanOut::lift(size_t member, Members partners, const FanOut& there, size_t member_there,
                    Members partners_there) const {
  const Member& self = members_[member];
  const Member& self_there = there.members_[member_there];
  const std::span<const uint32_t> keys = witnesses_of_sample(self);
  const std::span<const uint32_t> keys_there = there.witnesses_of_sample(self_there);
  if (keys.empty() || keys_there.empty()) return 1;

  // A sampled row whose other key is not a witness gets `usual`, the mean number of partners of the
  // infrequent witnesses.
  double rows = 0;
  double usual = 0;
  for (size_t i = there.witnesses_->frequent; i < there.witnesses_->hashes.size(); ++i) {
    const double weighted = there.weight(i, self_there) * self_there.passing[i];
    rows += weighted;
    usual += weighted * there.product(i, partners_there);
  }
  usual = rows > 0 ? usual / rows : 0;

  const Member& root = members_[root_of(partners)];
  double all_rows = 0;
  double all_found = 0;
  double joined_rows = 0;
  double joined_squares = 0;
  double joined_found = 0;
  for (size_t row = 0; row < keys.size(); ++row) {
    if (!self.row_passes.empty() && self.row_passes[row] == 0) continue;
    const uint32_t key_there = keys_there[row];
    const double found =
        key_there != Witnesses::kNone ? there.product(key_there, partners_there) : usual;
    ++all_rows;
    all_found += found;
    const uint32_t key = keys[row];
    const double joined = key != Witnesses::kNone ? weight(key, root) * product(key, partners) : 0;
    joined_rows += joined;
    joined_squares += joined * joined;
    joined_found += joined * found;
  }
  if (joined_rows <= 0 || all_found <= 0) return 1;
  const double ratio = (joined_found / joined_rows) / (all_found / all_rows);
  const double evidence = joined_rows * joined_rows / joined_squares;
  return ((evidence * ratio) + kPriorWeight) / (evidence + kPriorWeight);
}

}  // namespace sextant
