#pragma once

#include <memory>

#include "exec/operators/kept_columns.h"
#include "exec/operators/parts.h"

namespace sextant::exec {

// A Grace hash join, used when the build side has spilled. Both inputs are partitioned by the hash
// of the join keys, and each pair of partitions is joined in memory. In `orders JOIN customers`,
// customer 7 and all of that customer's orders land in partitions of the same number.
class SpilledJoin : public std::enable_shared_from_this<SpilledJoin> {
 public:
  struct Spec {
    std::shared_ptr<Chunks> built_rows;
    KeptColumns built;
    KeptColumns probes;
    Layout output;
    bool keeps_order = false;  // whether the output must have the order that the node promises
  };

  SpilledJoin(const QueryContext& context, const PlanNode& node, Spec spec);

  // Whether the join can be computed one partition at a time.
  static bool suits(const PhysicalJoin& join);

  // Returns an operator that replaces the probe. It writes probe rows to their partitions and emits
  // nothing.
  std::unique_ptr<Operator> make_diverter() const;
  // Called once all probe rows are partitioned. Adds the remaining steps, and returns the source of
  // the joined rows.
  std::shared_ptr<Source> finish(Builder& builder);

 private:
  class PartJoin;

  bool has_null_key() const;

  const QueryContext& context_;
  const PlanNode& node_;
  PhysicalJoin join_;
  Spec spec_;
  ChunkLists built_parts_;
  ChunkLists probe_parts_;
  bool has_null_key_ = false;
};

}  // namespace sextant::exec
