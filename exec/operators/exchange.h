#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "exec/operators/collector.h"

namespace sextant::exec {

// The rows that the instances of one fragment have written.
struct FragmentOutput {
  uint32_t fragment = 0;
  Layout layout;
  // A Redistribute has a list for each receiver. Any other output has a list for each sender.
  ChunkLists parts;
};

// Carries rows between the fragments of a query, holding each fragment's output until its readers
// have run. For a Redistribute among four segments, each of the four senders partitions its rows
// into the same four lists, and each receiver then reads one list.
class Exchanges {
 public:
  // Adds the steps that write the rows of the builder's instance.
  void send(Builder& builder, const Fragment& fragment, Stream stream);

  // The output that a motion or a CTE scan reads. The fragment that writes it must have been built.
  const std::shared_ptr<FragmentOutput>& of(const Motion& motion) const {
    return motions_.at(&motion);
  }
  const std::shared_ptr<FragmentOutput>& of(const CteScan& scan) const {
    return spools_.at(scan.cte);
  }

 private:
  absl::flat_hash_map<const Motion*, std::shared_ptr<FragmentOutput>> motions_;
  absl::flat_hash_map<uint32_t, std::shared_ptr<FragmentOutput>> spools_;
};

}  // namespace sextant::exec
