#pragma once

#include <memory>

#include "exec/operators/kept_columns.h"
#include "exec/operators/parts.h"

namespace sextant::exec {

// A join whose built side has spilled. Both sides are cut into parts by their keys, and each pair
// of parts is joined by itself.
class SpilledJoin : public std::enable_shared_from_this<SpilledJoin> {
 public:
  struct Spec {
    std::shared_ptr<Chunks> built_rows;
    KeptColumns built;
    KeptColumns probes;
    Layout output;
    bool keeps_order = false;  // that the node promises
  };

  SpilledJoin(const QueryContext& context, const PlanNode& node, Spec spec);

  // Whether a join can be done in parts at all.
  static bool suits(const PhysicalJoin& join);

  // Stands where the probe would, and emits nothing.
  std::unique_ptr<Operator> make_diverter() const;
  // When all the probes have been diverted. Adds the steps that the joined rows need.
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
