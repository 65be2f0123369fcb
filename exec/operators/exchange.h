#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "exec/operators/collector.h"

namespace sextant::exec {

// What the instances of one fragment have written.
struct FragmentOutput {
  uint32_t fragment = 0;
  Layout layout;
  // Of a Redistribute, one for each receiver; otherwise one for each sender.
  ChunkLists parts;
};

// Joins the fragments of a query: a fragment's rows are held until its readers have run.
class Exchanges {
 public:
  // Adds the steps that write the rows of the builder's instance.
  void send(Builder& builder, const Fragment& fragment, Stream stream);

  // Of a fragment that has been built.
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
