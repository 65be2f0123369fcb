#include "exec/operators/range_source.h"

#include <algorithm>
#include <numeric>

namespace sextant::exec {

class RangeSource::RangeReader final : public Reader {
 public:
  explicit RangeReader(RangeSource& source) : source_(source), produce_(source.make_producer()) {}

  void open(size_t morsel) override {
    const std::vector<size_t>& firsts = source_.first_morsels_;
    part_ = std::ranges::upper_bound(firsts, morsel) - firsts.begin() - 1;
    next_ = (morsel - firsts[part_]) * source_.morsel_rows_;
    end_ = std::min(next_ + source_.morsel_rows_, source_.part_rows_[part_]);
  }

  const Batch* next() override {
    if (next_ == end_) return nullptr;
    const size_t count = std::min<uint64_t>(end_ - next_, source_.context_.batch_rows());
    next_ += count;
    return &produce_(part_, next_ - count, count);
  }

 private:
  const RangeSource& source_;
  Produce produce_;
  size_t part_ = 0;
  uint64_t next_ = 0;
  uint64_t end_ = 0;
};

size_t RangeSource::prepare() {
  part_rows_ = measure_parts();
  morsel_rows_ = context_.morsel_rows(std::reduce(part_rows_.begin(), part_rows_.end()));
  size_t morsels = 0;
  for (const uint64_t rows : part_rows_) {
    first_morsels_.push_back(morsels);
    morsels += (rows + morsel_rows_ - 1) / morsel_rows_;
  }
  return morsels;
}

std::unique_ptr<Reader> RangeSource::make_reader() { return std::make_unique<RangeReader>(*this); }

}  // namespace sextant::exec
