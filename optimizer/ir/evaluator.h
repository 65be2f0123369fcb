#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "optimizer/ir/expr.h"
#include "optimizer/types/vector.h"

// Expressions are compiled once against a layout, which names the columns of the batches to come,
// and then run with no allocation once their buffers have grown. `now` is the statement's time, in
// microseconds since 1970. One object serves one thread.
//
// A subexpression is computed once for the same rows. CASE, COALESCE, AND and OR evaluate a term
// that can fail only on the rows that reach it.

namespace sextant {

class ExprProgram;

class Evaluator {
 public:
  Evaluator(ExprList exprs, std::span<const ColumnId> layout, int64_t now);
  Evaluator(Evaluator&&) noexcept;
  Evaluator& operator=(Evaluator&&) noexcept;
  ~Evaluator();

  // A vector of any encoding for each expression, with a row for each of `rows`. They are views of
  // the batch, of `rows` and of this object, good until its next call.
  std::span<const Vector> evaluate(const Batch& batch, Selection rows);
  std::span<const Vector> evaluate(const Batch& batch) {
    return evaluate(batch, Selection::all(batch.size));
  }

 private:
  std::unique_ptr<ExprProgram> program_;
};

// Tests the conjuncts in their order, each on the rows that passed those before.
class Predicate {
 public:
  Predicate(ExprList conjuncts, std::span<const ColumnId> layout, int64_t now);
  Predicate(Predicate&&) noexcept;
  Predicate& operator=(Predicate&&) noexcept;
  ~Predicate();

  // Those of `rows`, which ascend, on which every conjunct is true: `rows` itself if that is all of
  // them, else a view of this object that is good until its next call.
  Selection select(const Batch& batch, Selection rows);
  Selection select(const Batch& batch) { return select(batch, Selection::all(batch.size)); }

 private:
  std::unique_ptr<ExprProgram> program_;
};

// The value of an immutable expression without columns. Nothing for any other, or if it fails.
std::optional<Value> try_evaluate(const Expr* expr);
// As above, but it may also depend on the statement's time.
std::optional<Value> try_evaluate(const Expr* expr, int64_t now);

}  // namespace sextant
