#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "optimizer/estimate/estimate.h"
#include "optimizer/estimate/witnesses.h"

namespace sextant {

// Estimates a join on a skewed key, where some values have far more rows than others. The size of
// such a join is the sum, over the key's values, of the product of each table's rows with that
// value. If one customer has 5,000 orders and 1,000 tickets, that value alone gives 5 million rows
// of orders JOIN tickets, which distinct counts cannot show.
//
// The sum is taken over a weighted sample of key values, called witnesses. Each frequent value
// stands for itself, and the values in the tables' distinct sketches stand for the rest. Row
// samples show how the tables' filters treat values with many partners and values with few.
class FanOut {
 public:
  static constexpr size_t kMostMembers = 6;
  // A set of members, with a bit for each. The members are the joined columns, numbered in the
  // order of the inputs to make().
  using Members = uint32_t;

  struct Input {
    const Estimate* relation = nullptr;
    ColumnEstimate key;
    double range_overlap = 1;  // the fraction of the key's range that the narrowest member covers
    double concentration = 1;  // how much likelier a row in that overlap is to pass the filter
  };

  // Whether the column still has the values and frequencies that its table's statistics describe.
  static bool can_take(const ColumnEstimate& key);
  // Returns null if the key is uniform enough for distinct counts to suffice, or if the query has
  // used up its budget for reading statistics (see Estimator::try_spend).
  static std::unique_ptr<FanOut> make(std::span<const Input> inputs, Estimator& estimator);

  // The fraction of all combinations of the members' rows that agree on the key.
  double equality_selectivity(Members members) const;

  bool is_unique(size_t member) const { return members_[member].unique; }
  // Measures the correlation between two joins of one table, which is `member` here and
  // `member_there` in `there`. It is the mean number of `partners_there` of a row that has been
  // joined to `partners`, divided by the mean over all the table's rows. 1 means independence.
  double lift(size_t member, Members partners, const FanOut& there, size_t member_there,
              Members partners_there) const;

 private:
  struct Member {
    Input input;
    const Witnesses::Column* column = nullptr;
    bool unique = false;
    double kept = 1;                  // the selectivity of its filters
    std::vector<float> passing;       // the rows that pass the filters, for each witness
    std::vector<uint8_t> row_passes;  // a flag for each sampled row; empty if all pass
  };

  FanOut() = default;

  // The witness of each row in the member's sample. Empty if the member has no usable sample.
  std::span<const uint32_t> witnesses_of_sample(const Member& member) const;
  bool apply_rare_filter(Member& member, int64_t now);
  void apply_filters(Member& member, Estimator& estimator);
  size_t root_of(Members members) const;
  double weight(size_t witness, const Member& root) const;
  double product(size_t witness, Members members) const;

  std::vector<Member> members_;
  std::shared_ptr<const Witnesses> witnesses_;
};

}  // namespace sextant
