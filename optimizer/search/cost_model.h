#pragma once

#include <algorithm>
#include <cstdint>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// The distinct keys that a segment needs, on average, for hashing to balance the rows.
inline constexpr double kMinKeysPerSegment = 8;

// The rows that pass a point of a plan, over all segments. 1,000 rows with a parallelism of 4 are
// costed as 250, since the segments work at the same time.
struct Flow {
  double rows = 0;
  double width = 0;
  double parallelism = 1;  // the number of segments among which they are divided

  double rows_per_segment() const { return rows / parallelism; }
  double bytes() const { return rows_per_segment() * width; }
};

// What each operator costs by itself on the busiest segment. A unit of CPU is about a nanosecond of
// Sextant's executor; `work` is the cost of an operator's expressions on one row.
class CostModel {
 public:
  explicit CostModel(const PlanContext& context)
      : profile_(context.profile),
        operators_(profile_.weights.operators),
        seed_(context.settings.cost_seed) {}

  double total(const Cost& cost) const { return cost.total(profile_.weights); }

  static double work(const Expr* expr);
  static double work(ExprList exprs);
  static double work(std::span<const AggregateCall> calls);
  // The work of hashing and comparing one row's keys, which take `width` bytes.
  static double key_work(const ExprFactory& exprs, const ColumnSet& keys, double width);

  Cost scan(Flow table, double work, Flow output);
  Cost index_scan(Flow fetched, double table_rows, double work);
  Cost compute(Flow input, double work);
  Cost motion(MotionKind kind, Flow sent, double receivers);
  Cost runtime_filter(Flow build, Flow probe);
  Cost hash_join(Flow build, Flow probe, double keys, Flow output, double residual_work);
  Cost merge_join(Flow left, Flow right, Flow output, double residual_work);
  Cost nested_loop(Flow left, Flow right, Flow output, double work);
  // `adjacent` says that the rows which one probe finds are stored together. `in_order` says that
  // the probes arrive in the order in which the table is stored.
  Cost lookups(Flow probes, Flow fetched, double table_rows, bool adjacent, bool in_order,
               double work, Flow output);
  Cost hash_aggregate(Flow input, Flow groups, double key_work, double work);
  Cost stream_aggregate(Flow input, Flow groups, double work);
  Cost sort(Flow input);
  Cost top_k(Flow input, double k);
  Cost spool(Flow input);

  // Whether `cost_seed` scales the costs at random, which tests use to get plans that would never
  // win.
  bool is_perturbed() const { return seed_ != 0; }

  // The next pseudo-random number in the sequence that `cost_seed` starts.
  uint64_t draw();

 private:
  Cost finish(double weight, const Cost& own) {
    constexpr double kOperatorStartup = 200;
    const Cost cost{(own.cpu + kOperatorStartup) * weight, own.memory, own.disk, own.network};
    return seed_ == 0 ? cost : perturbed(cost);
  }
  Cost perturbed(const Cost& cost);
  Cost holding(double weight, double cpu, double bytes);
  double paged_bytes(double places, double table_bytes, bool in_order) const;

  const EngineProfile& profile_;
  const OperatorWeights& operators_;
  uint64_t seed_;
  uint64_t draws_ = 0;
};

}  // namespace sextant
