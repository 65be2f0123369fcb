#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "optimizer/catalog/row_sample.h"

namespace sextant {

// Keeps the first rows of each value of the columns that have few values. Which of those values are
// rare is known only at the end.
class RareRows {
 public:
  // Of the table's columns, those listed.
  RareRows(const Table& table, std::vector<Ordinal> columns);

  // For each of those columns in turn, with its hashes; then keep() for the same batch.
  void look_at(size_t position, const Vector& values, std::span<const uint64_t> hashes);
  void keep(const Batch& batch);

  // Those of the values with fewer rows than this: the first of each, then the second, and so on.
  // Null if there are none.
  std::shared_ptr<const RowSample> with_fewer_than(double rows) const;

 private:
  struct Candidate {
    uint32_t rank = 0;  // among the rows of its value
    uint32_t row = 0;
    uint32_t position = 0;
    uint64_t hash = 0;
  };

  std::vector<Ordinal> columns_;
  // For each column, the rows by hash, until it has too many values.
  std::vector<absl::flat_hash_map<uint64_t, uint64_t>> counts_;
  std::vector<Candidate> candidates_;
  size_t settled_ =
      0;  // the candidates before this have their row in `rows_`, the others in the batch
  RowSample rows_;
};

}  // namespace sextant
