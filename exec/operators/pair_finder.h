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

// Every join method is a way to find, for each probe row, some numbered inner rows. All that comes
// after that is shared: pairing them up, testing the pairs, and what each kind of join makes of
// them.

namespace sextant::exec {

// One thread's access to the inner side of a join, the side that does not stream: the build side,
// or the table of a lookup join.
class InnerRows {
 public:
  virtual ~InnerRows() = default;

  // `keys` stays good until the next call.
  virtual void find(const Batch& keys, Matches& matches) = 0;
  // Writes a view of `rows` for each of `columns`, good until the next call. With `has_missing`, a
  // row may be kNoRow, which gives NULLs.
  virtual void fetch(std::span<const size_t> columns, Selection rows, bool has_missing,
                     Vector* out) = 0;
  virtual bool is_empty() const = 0;
  virtual bool has_null_key() const { return false; }
};

// Views of inner rows that lie in memory, for InnerRows::fetch.
class InnerViews {
 public:
  void fetch(Columns source, std::span<const size_t> columns, Selection rows, bool has_missing,
             Vector* out);

 private:
  std::vector<VectorBuffer> copies_;
  std::vector<std::vector<uint32_t>> scratch_;
};

// The pairs of a probe row and an inner row, in order of the probe rows.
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

// Some columns of both sides, as a batch with a row for each pair.
class PairColumns {
 public:
  PairColumns(const JoinLayouts& sides, const ColumnSet& columns);

  // Those of the columns that either side has, the probe side's first.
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
  // The probe rows before this one have had all their pairs.
  size_t first_open_probe() const { return at_end() ? probe_->size : matches_.probes[cursor_]; }
  // Returns the next candidate pairs. A probe row gets at most `quota` of them in one round, which
  // lets a semi join stop at its first match.
  Pairs next(uint32_t quota = kNoRow);
  // Begins another round over the probe rows that have candidates left and are not `settled`.
  void start_round(const uint8_t* settled);

  // Both give pairs that are good until the next call of next().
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
