#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "exec/pipeline/pipeline.h"
#include "exec/pipeline/query_context.h"

namespace sextant::exec {

// A base for sources with random access to their rows, which lie in parts of known size. A subclass
// reports the sizes and produces any range on request, and this class cuts the parts into morsels
// and batches. An aggregation's result, for example, has a part for each merged hash table.
class RangeSource : public Source {
 public:
  size_t prepare() final;
  std::unique_ptr<Reader> make_reader() final;

 protected:
  // Produces the `count` rows of a part that start at `first`. It may filter some of them out.
  using Produce = std::move_only_function<const Batch&(size_t part, uint64_t first, size_t count)>;

  explicit RangeSource(const QueryContext& context) : context_(context) {}

  const QueryContext& context() const { return context_; }

 private:
  class RangeReader;

  virtual std::vector<uint64_t> measure_parts() = 0;
  // Called once for each thread that reads the source.
  virtual Produce make_producer() = 0;

  const QueryContext& context_;
  std::vector<uint64_t> part_rows_;
  std::vector<size_t> first_morsels_;  // the number of each part's first morsel
  size_t morsel_rows_ = 0;
};

}  // namespace sextant::exec
