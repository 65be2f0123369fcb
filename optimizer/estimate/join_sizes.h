#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <memory>
#include <span>
#include <vector>

#include "optimizer/estimate/estimate.h"
#include "optimizer/ir/join_graph.h"

namespace sextant {

class FanOut;

// Estimates the rows of any set of a join graph's relations. The estimate does not depend on the
// join order: it is the product of a factor for each relation, equivalence class and predicate in
// the set, and of corrections for skew and correlation.
//
// For example, orders (10,000 rows) JOIN customers (1,000 rows) on a key with 1,000 distinct values
// gives 10,000 * 1,000 * 1/1,000 rows. docs/internals/join-estimates.md works through the
// corrections.
class JoinSizes {
 public:
  // `inputs` has an estimate for each relation. All three arguments outlive this object.
  JoinSizes(Estimator& estimator, const JoinGraph& graph, std::span<const Estimate* const> inputs);
  JoinSizes(JoinSizes&&) noexcept;
  ~JoinSizes();

  // The rows of the join of the set, or a single relation's own rows. The search calls this once
  // for each set that it meets, so it must be fast.
  double rows(RelationSet set) const;
  // Overrides the estimate of a set of several relations. Its supersets change in proportion.
  void set_rows(RelationSet set, double rows) {
    predicates_.push_back({set, rows / std::max(estimated_rows(set), 1.0)});
  }

  // Identifies the join of the set across queries, as Estimate::fingerprint does.
  uint64_t fingerprint(RelationSet set) const;

  // For a relation that is the right input of a join that is not Inner: the pairs of rows that
  // satisfy that join's conditions, as a fraction of all pairs.
  double pair_selectivity(size_t relation) const { return relations_[relation].pair_selectivity; }

  // The estimate for the join of all the relations, with the given columns.
  Estimate result(const ColumnSet& columns) const;

 private:
  struct RelationFactor {
    // The relation's rows. For the right input of a join that is not Inner, the factor by which
    // that join changes the rows of its left input.
    double factor = 1;
    double pair_selectivity = 1;
    uint64_t fingerprint = 0;
  };
  struct PredicateFactor {
    RelationSet relations = 0;
    double selectivity = 1;
    uint64_t fingerprint = 0;
  };
  // One relation's key in an equivalence class. The narrowest member has the smallest domain.
  struct Member {
    size_t relation = 0;
    double values = 1;    // distinct values; raised to the smallest domain in the set
    double presence = 1;  // the fraction of the narrowest member's values that it has
    // The fraction of its range that overlaps the narrowest member's. Set only if its own range is
    // far wider.
    double in_range = 1;
    ColumnEstimate key;
  };
  struct ClassFactor {
    RelationSet relations = 0;
    RelationSet narrowest = 0;
    std::span<Member> members;
    std::unique_ptr<FanOut> fan_out;
    RelationSet fan_out_relations = 0;  // the members of `fan_out`, in ascending order
    mutable absl::flat_hash_map<RelationSet, double> corrections;
  };
  // The correction for two relations that are joined on a composite key, and so by several classes.
  // `composites_` is sorted by `later`.
  struct CompositeFactor {
    RelationSet earlier = 0;
    RelationSet later = 0;
    double correction = 1;
  };
  // A relation that links two skewed equivalence classes, and is unique in just one of them. Its
  // rows with many partners in one class may also have many in the other: see FanOut::lift.
  struct Bridge {
    size_t relation = 0;
    size_t by_key = 0;  // the class in which it is unique
    size_t other = 0;
    mutable absl::flat_hash_map<RelationSet, double> corrections;
  };
  // Corrects the size of every set that has these relations. Either their filters are correlated,
  // or one restricts a join key only through another table: in sales JOIN days JOIN weeks,
  // weeks.year = 2024 narrows days.day.
  struct Correlation {
    RelationSet relations = 0;
    double correction = 1;
  };

  void add_relation(size_t index);
  void add_class(const EquivalenceClass& equal);
  void add_composites();
  void add_bridges();
  void add_filter_correlations(const ClassFactor& equal);
  void add_indirect_filters(const ClassFactor& equal, const Member& wide);
  static long double uniform_selectivity(const ClassFactor& equal, RelationSet set);
  static double fan_out_correction(const ClassFactor& equal, RelationSet set);
  double bridge_correction(const Bridge& bridge, RelationSet set) const;
  double estimated_rows(RelationSet set) const;
  void trace_join(RelationSet set, std::string_view method, double rows) const;

  Estimator& estimator_;
  const JoinGraph& graph_;
  std::span<const Estimate* const> inputs_;
  // Each input as the joins above it see it. An outer join has padded it with NULLs, and a mark
  // join has replaced it by the mark column.
  absl::InlinedVector<const Estimate*, 8> outputs_;
  absl::InlinedVector<RelationFactor, 8> relations_;
  std::vector<Member> members_;
  std::vector<ClassFactor> classes_;
  std::vector<PredicateFactor> predicates_;
  std::vector<CompositeFactor> composites_;
  std::vector<Bridge> bridges_;
  std::vector<Correlation> correlations_;
};

}  // namespace sextant
