#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "exec/data/key_map.h"
#include "exec/operators/builder.h"
#include "optimizer/ir/evaluator.h"

// Join methods differ only in how they find the numbers of the candidate inner rows for each probe
// row, which is the job of InnerRows. They share all the rest: forming pairs of rows, testing the
// pairs, and producing the output that the kind of join requires.

namespace sextant::exec {

// One thread's access to the inner side of a join, the side that does not stream: the build side,
// or the table of a lookup join.
class InnerRows {
 public:
  virtual ~InnerRows() = default;

  // Finds the candidate rows for each row of `keys`, which must stay valid until the next call.
  virtual void find(const Batch& keys, Matches& matches) = 0;
  // Writes to `out` a vector of `rows` for each of `columns`, valid until the next call. With
  // `has_missing`, a row may be kNoRow, which gives NULLs.
  virtual void fetch(std::span<const size_t> columns, Selection rows, bool has_missing,
                     Vector* out) = 0;
  virtual bool is_empty() const = 0;
  virtual bool has_null_key() const { return false; }
};

// Implements InnerRows::fetch for inner rows that are held in memory as one batch.
class InnerViews {
 public:
  void fetch(Columns source, std::span<const size_t> columns, Selection rows, bool has_missing,
             Vector* out);

 private:
  std::vector<VectorBuffer> copies_;
  std::vector<std::vector<uint32_t>> scratch_;
};

// Pairs of rows, in order of the probe rows. Pair i is the probe row probes[i] with the inner row
// rows[i]. With `has_missing`, an inner row may be kNoRow, for an unmatched row of an outer join.
struct Pairs {
  Selection probes;
  Selection rows;
  bool has_missing = false;

  size_t size() const { return probes.size(); }
};

struct JoinLayouts {
  Layout probe;
  Layout inner;
};

// Gathers chosen columns from both sides of a join into a batch that has a row for each pair.
class PairColumns {
 public:
  PairColumns(const JoinLayouts& sides, const ColumnSet& columns);

  // The layout of that batch: those of `columns` that the probe side has, and then those that the
  // inner side has.
  static Layout layout(const JoinLayouts& sides, const ColumnSet& columns);
  const Batch& view(const Batch& probe, InnerRows& inner, const Pairs& pairs);

 private:
  Selector probe_;
  Positions inner_;
  Batch batch_;
};

// Enumerates the candidate pairs for a batch of probe rows, and filters them by the join's residual
// conditions. If probe row 0 finds the inner rows 5 and 8, and probe row 2 finds row 1, the pairs
// are (0, 5), (0, 8) and (2, 1). There may be far more pairs than probe rows, so next() returns
// them a batch at a time.
class PairFinder {
 public:
  PairFinder(const QueryContext& context, std::unique_ptr<InnerRows> inner,
             const JoinLayouts& sides, Positions keys, ExprList conditions);

  InnerRows& inner() const { return *inner_; }
  bool has_conditions() const { return conditions_.has_value(); }

  void start(const Batch& probe);
  const Batch& probe() const { return *probe_; }
  const Batch& keys() const { return *keys_; }
  const Matches& matches() const { return matches_; }

  bool at_end() const { return cursor_ == matches_.size; }
  // The first probe row that may have more pairs. All the pairs of earlier rows have been returned.
  size_t first_open_probe() const { return at_end() ? probe_->size : matches_.probes[cursor_]; }
  // Returns the next candidate pairs. A probe row gets at most `quota` of them in one round, which
  // lets a semi join stop at its first match.
  Pairs next(uint32_t quota = kNoRow);
  // Begins another round over the probe rows that have candidates left and are not `settled`.
  void start_round(const uint8_t* settled);

  // keep() returns the pairs at the indexes `which`, and keep_passing() those that pass the
  // conditions. The results are valid until the next call of next().
  Pairs keep(const Pairs& pairs, Selection which);
  Pairs keep_passing(const Pairs& pairs);

 private:
  size_t batch_rows_;
  std::unique_ptr<InnerRows> inner_;
  Selector key_selector_;
  PairColumns tested_;
  std::optional<Predicate> conditions_;
  const Batch* probe_ = nullptr;
  const Batch* keys_ = nullptr;
  Matches matches_;
  size_t cursor_ = 0;
  std::vector<uint32_t> probes_;
  std::vector<uint32_t> rows_;
};

}  // namespace sextant::exec
