#include "optimizer/estimate/fan_out.h"

#include <bit>
#include <cmath>

#include "optimizer/catalog/row_sample.h"
#include "optimizer/catalog/sketch_hash.h"
#include "optimizer/estimate/join_keys.h"
#include "optimizer/estimate/sampling.h"
#include "optimizer/estimate/table_estimate.h"

namespace sextant {
namespace {

// Witnesses with about as many rows are taken to be alike: there is a tier for each doubling.
constexpr size_t kTiers = 24;
// How many observations in a tier weigh as much as what the tier below it shows.
constexpr double kPriorWeight = 3;
// Above this, the frequent values of one table are likely to be among those that the other has.
constexpr double kSlightOverlap = 0.2;

size_t tier_of(float rows) {
  return std::min<size_t>(kTiers - 1, std::bit_width(static_cast<uint64_t>(std::max(rows, 0.F))));
}

// A mean for each tier, which leans on the tier below where it has little of its own.
class TierMeans {
 public:
  void add(size_t tier, double sum, double count) {
    sums_[tier] += sum;
    counts_[tier] += count;
  }
  std::array<double, kTiers> means(double prior, size_t first_tier = 0) const {
    std::array<double, kTiers> means{};
    means.fill(prior);
    for (size_t tier = first_tier; tier < kTiers; ++tier) {
      prior = means[tier] = (sums_[tier] + (kPriorWeight * prior)) / (counts_[tier] + kPriorWeight);
    }
    return means;
  }

 private:
  std::array<double, kTiers> sums_{};
  std::array<double, kTiers> counts_{};
};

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
  double fellows = squares / rows;
  if (statistics.sketch && listed < rows) {
    double sum = 0;
    squares = 0;
    for (const uint64_t count : statistics.sketch->rows | std::views::take(kEnough)) {
      sum += static_cast<double>(count);
      squares += static_cast<double>(count) * static_cast<double>(count);
    }
    fellows = std::max(fellows, squares / std::max(sum, 1.0));
  }
  return fellows * domain / rows;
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
      !estimator.afford(work * inputs.size())) {
    return nullptr;
  }

  std::unique_ptr<FanOut> result(new FanOut);
  result->witness_of_hash_.reserve(work);
  for (const Input& input : inputs) {
    const TableEstimate& table = *input.key.table;
    const ColumnStatistics& statistics = statistics_of(input.key);
    const ValueDistribution values = table.distribution(input.key.ordinal);
    const double each = values.rows_per_other_value();
    result->members_.push_back(
        {.input = input,
         .sketch = statistics.sketch ? &*statistics.sketch : nullptr,
         .unique = input.key.domain >= 0.99 * table.rows * (1 - input.key.null_fraction),
         .kept = input.relation->rows / table.rows,
         .other_values = each > 0 ? values.other_rows() / each : 0,
         .rows_per_other = each});
    for (const FrequentValue& frequent : statistics.frequent_values) {
      if (result->witness(sketch_hash(frequent.value)) == result->frequent_.size())
        result->frequent_.push_back(Point::of(frequent.value));
    }
  }
  for (const Member& member : result->members_) {
    if (member.sketch == nullptr) continue;
    for (const uint64_t hash : member.sketch->hashes) result->witness(hash);
  }

  std::vector<std::vector<float>> known;
  for (Member& member : result->members_) {
    result->list_known_rows(member);
    known.push_back(member.rows);
  }
  for (size_t i = 0; i < inputs.size(); ++i) result->infer_unknown_rows(i, known);
  for (Member& member : result->members_) result->apply_filters(member, estimator);
  return result;
}

uint32_t FanOut::witness(uint64_t hash) {
  const auto [entry, is_new] = witness_of_hash_.try_emplace(hash, hashes_.size());
  if (is_new) hashes_.push_back(hash);
  return entry->second;
}

void FanOut::list_known_rows(Member& member) {
  member.rows.reserve(hashes_.size());
  for (const uint64_t hash : hashes_) {
    const bool would_be_listed =
        member.other_values == 0 || (member.sketch != nullptr && hash <= member.sketch->limit);
    member.rows.push_back(would_be_listed ? 0 : kUnknown);
  }
  if (const std::optional<ValueRange> bounds = bounds_of(member.input.key)) {
    for (size_t i = 0; i < frequent_.size(); ++i) {
      if ((*bounds & ValueRange::between(frequent_[i], frequent_[i])).empty()) member.rows[i] = 0;
    }
  }
  for (const FrequentValue& frequent : statistics_of(member.input.key).frequent_values) {
    member.rows[witness(sketch_hash(frequent.value))] = static_cast<float>(frequent.rows);
  }
  if (member.sketch == nullptr) return;
  for (size_t i = 0; i < member.sketch->hashes.size(); ++i) {
    member.rows[witness(member.sketch->hashes[i])] = static_cast<float>(member.sketch->rows[i]);
  }
}

// From the witnesses that the member's sketch covers and that are as frequent in the other members.
void FanOut::infer_unknown_rows(size_t member, std::span<const std::vector<float>> known) {
  Member& self = members_[member];
  float least_frequent = std::numeric_limits<float>::max();
  for (const FrequentValue& frequent : statistics_of(self.input.key).frequent_values) {
    least_frequent = std::min(least_frequent, static_cast<float>(frequent.rows));
  }
  std::vector<uint8_t> tiers(hashes_.size());
  TierMeans seen;
  for (size_t i = 0; i < hashes_.size(); ++i) {
    float elsewhere = 0;
    for (size_t other = 0; other < known.size(); ++other) {
      if (other != member) elsewhere = std::max(elsewhere, known[other][i]);
    }
    tiers[i] = tier_of(elsewhere);
    if (self.sketch != nullptr && hashes_[i] <= self.sketch->limit &&
        self.rows[i] < least_frequent) {
      seen.add(tiers[i], self.rows[i], 1);
    }
  }
  // A value that another member has is here too only as often as the two overlap.
  double overlap = 1;
  for (const Member& other : members_) {
    if (&other != &self)
      overlap =
          std::min(overlap, sketched_containment(other.input.key, self.input.key).value_or(1));
  }
  const auto means = seen.means(self.rows_per_other * (overlap < kSlightOverlap ? overlap : 1), 1);
  for (size_t i = 0; i < hashes_.size(); ++i) {
    if (self.rows[i] == kUnknown) self.rows[i] = static_cast<float>(means[tiers[i]]);
  }
}

void FanOut::read_sample(const Member& member) const {
  const RowSample* sample = usable_sample(member.input);
  if (sample == nullptr || !member.witness_of_row.empty()) return;
  const Vector keys = sample->columns[member.input.key.ordinal].vector();
  std::vector<uint64_t> hashes(sample->size);
  sketch_hashes(keys, hashes);
  member.witness_of_row.reserve(sample->size);
  for (size_t row = 0; row < sample->size; ++row) {
    const auto found =
        keys.is_null(row) ? witness_of_hash_.end() : witness_of_hash_.find(hashes[row]);
    member.witness_of_row.push_back(found != witness_of_hash_.end() ? found->second : kNoWitness);
  }
}

// A filter on a rare value passes hardly a row of the uniform sample. The rows that were kept for
// that value stand for all that pass, and show whether those have the frequent keys.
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
  member.passing.assign(hashes_.size(), 0);
  double frequent = 0;
  for (const uint32_t row : passing) {
    const auto found = keys.is_null(row) ? witness_of_hash_.end()
                                         : witness_of_hash_.find(sketch_hash(keys.value(row)));
    if (found == witness_of_hash_.end() || found->second >= frequent_.size()) continue;
    member.passing[found->second] += static_cast<float>(relation.rows / count);
    ++frequent;
  }
  for (size_t i = frequent_.size(); i < hashes_.size(); ++i)
    member.passing[i] = static_cast<float>(member.rows[i] * member.kept * (1 - (frequent / count)));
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
  if (!filters.empty() && member.kept < 0.999 && estimator.afford(sample->size)) {
    member.row_passes =
        sample_rows_passing(filters, table, sample->size, estimator.context().settings.now)
            .value_or(std::vector<uint8_t>{});
  }
  member.passing = member.rows;
  const auto passed_rows = static_cast<double>(std::ranges::count(member.row_passes, 1));
  if (passed_rows == 0) {
    member.row_passes.clear();
    for (float& rows : member.passing) rows *= static_cast<float>(member.kept);
    return;
  }

  read_sample(member);
  std::vector<float> sampled(hashes_.size());
  std::vector<float> passed(hashes_.size());
  for (size_t row = 0; row < sample->size; ++row) {
    if (const uint32_t i = member.witness_of_row[row]; i != kNoWitness) {
      ++sampled[i];
      passed[i] += member.row_passes[row];
    }
  }
  std::vector<uint8_t> tiers(hashes_.size());
  TierMeans seen;
  for (size_t i = 0; i < hashes_.size(); ++i) {
    float most = 0;
    for (const Member& each : members_) most = std::max(most, each.unique ? 0 : each.rows[i]);
    tiers[i] = tier_of(std::round(most));
    seen.add(tiers[i], passed[i], sampled[i]);
  }
  const double overall = passed_rows / static_cast<double>(sample->size);
  // Rows outside the others' range say nothing of those in it.
  const double concentration = member.input.concentration;
  const auto rates = concentration > 1 ? seen.means(std::min(overall * concentration, 1.0), 1)
                                       : seen.means(overall);
  // Filters that the sample could not evaluate get the same selectivity at every value.
  const double untried = member.kept / overall;
  const bool whole = static_cast<double>(sample->size) >= table.observed_rows;
  for (size_t i = 0; i < hashes_.size(); ++i) {
    const double rate =
        (passed[i] + (kPriorWeight * rates[tiers[i]])) / (sampled[i] + kPriorWeight);
    const double unseen = whole ? 0 : std::max(0.F, member.rows[i] - sampled[i]);
    member.passing[i] = static_cast<float>(untried * (passed[i] + (unseen * rate)));
  }
}

// Every value of the join is in every member, so the one with the fewest lists the most of them.
size_t FanOut::root_of(Members members) const {
  size_t root = std::countr_zero(members);
  for (size_t i = root + 1; i < members_.size(); ++i) {
    if ((members >> i & 1) != 0 && members_[i].other_values < members_[root].other_values) root = i;
  }
  return root;
}

double FanOut::weight(size_t witness, const Member& root) const {
  if (witness < frequent_.size()) return 1;
  const bool sketched = root.sketch != nullptr && hashes_[witness] <= root.sketch->limit;
  return sketched ? 1 / root.sketch->rate() : 0;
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
  for (size_t i = 0; i < hashes_.size(); ++i) {
    const double rows = weight(i, root) * root.passing[i];
    root_rows += rows;
    joined += rows > 0 ? rows * product(i, others) : 0;
  }
  double unlisted_partners = 1;
  double other_rows = 1;
  for (Members rest = others; rest != 0; rest &= rest - 1) {
    const Member& other = members_[std::countr_zero(rest)];
    unlisted_partners *= other.rows_per_other * other.kept;
    other_rows *= other.input.key.table->observed_rows * other.kept;
  }
  if (root.sketch == nullptr) {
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
  read_sample(self);
  there.read_sample(self_there);
  if (self.witness_of_row.empty() || self_there.witness_of_row.empty()) return 1;

  // A value that is no witness there has as many partners as the infrequent witnesses do.
  double rows = 0;
  double usual = 0;
  for (size_t i = there.frequent_.size(); i < there.hashes_.size(); ++i) {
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
  for (size_t row = 0; row < self.witness_of_row.size(); ++row) {
    if (!self.row_passes.empty() && self.row_passes[row] == 0) continue;
    const uint32_t key_there = self_there.witness_of_row[row];
    const double found = key_there != kNoWitness ? there.product(key_there, partners_there) : usual;
    ++all_rows;
    all_found += found;
    const uint32_t key = self.witness_of_row[row];
    const double joined = key != kNoWitness ? weight(key, root) * product(key, partners) : 0;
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
