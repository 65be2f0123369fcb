#include "exec/data/runtime_filter.h"

#include <algorithm>
#include <array>
#include <bit>

#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

// Each key sets four bits in one 64-bit word of the Bloom filter. With at least 16 bits for each
// key, the false positive rate is about 1 in 200.
constexpr size_t kKeysPerBloomWord = 4;

uint64_t bloom_bits(uint64_t hash) {
  const auto bit = [hash](unsigned shift) { return uint64_t{1} << ((hash >> shift) & 63U); };
  return bit(40) | bit(46) | bit(52) | bit(58);
}

}  // namespace

RuntimeFilter::RuntimeFilter(Columns keys, MemoryBudget& budget) : reservation_(budget) {
  size_t count = 0;
  for (const Vector& part : keys) {
    range_ = range_ | code_range(part);
    count += part.size();
  }
  if (is_held_as_integer(keys.front().type()) && IntegerSet::suits(range_, count)) {
    IntegerSet& integers = integers_.emplace(range_, budget);
    for (const Vector& part : keys) integers.insert(part);
    return;
  }
  const size_t words = std::bit_ceil((count / kKeysPerBloomWord) + 1);
  reservation_.resize(words * sizeof(uint64_t));
  bloom_.resize(words);
  std::array<uint64_t, kStrideRows> hashes{};
  for (const Vector& part : keys) {
    for (size_t first = 0; first < part.size(); first += kStrideRows) {
      const size_t size = std::min(kStrideRows, part.size() - first);
      hash_column(part.slice(first, size), hashes.data());
      for (size_t i = 0; i < size; ++i) bloom_[hashes[i] & (words - 1)] |= bloom_bits(hashes[i]);
    }
  }
}

Selection RuntimeFilter::select(const Vector& column, Selection rows, uint32_t* out,
                                std::vector<uint64_t>& hashes,
                                std::vector<uint32_t>& scratch) const {
  if (integers_) return integers_->select(column, rows, out);
  const uint64_t* hash = room_for(hashes, rows.size());
  hash_column(column.select(rows, scratch), hashes.data());
  rows =
      select_where(rows, out, [&hash, bloom = bloom_.data(), mask = bloom_.size() - 1](uint32_t) {
        const uint64_t bits = bloom_bits(*hash);
        return (bloom[*hash++ & mask] & bits) == bits;
      });
  return column.may_have_nulls() ? select_valid(column, rows, out) : rows;
}

}  // namespace sextant::exec
