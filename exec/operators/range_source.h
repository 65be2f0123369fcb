#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "exec/pipeline/pipeline.h"
#include "exec/pipeline/query_context.h"

namespace sextant::exec {

// A source whose rows lie in parts of known size, and can be produced from anywhere in them.
class RangeSource : public Source {
 public:
  size_t prepare() final;
  std::unique_ptr<Reader> make_reader() final;

 protected:
  // Gives those of `count` rows of a part, from `first`, that the source emits.
  using Produce = std::move_only_function<const Batch&(size_t part, uint64_t first, size_t count)>;

  explicit RangeSource(const QueryContext& context) : context_(context) {}

  const QueryContext& context() const { return context_; }

 private:
  class RangeReader;

  virtual std::vector<uint64_t> measure_parts() = 0;
  // One for each thread.
  virtual Produce make_producer() = 0;

  const QueryContext& context_;
  std::vector<uint64_t> part_rows_;
  std::vector<size_t> first_morsels_;  // of each part
  size_t morsel_rows_ = 0;
};

}  // namespace sextant::exec
