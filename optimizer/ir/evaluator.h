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

  // Returns a vector for each expression, in any encoding, with a value for each of `rows`. The
  // vectors point into the batch, into `rows` and into this object, and are valid until its next
  // call.
  std::span<const Vector> evaluate(const Batch& batch, Selection rows);
  std::span<const Vector> evaluate(const Batch& batch) {
    return evaluate(batch, Selection::all(batch.size));
  }

 private:
  std::unique_ptr<ExprProgram> program_;
};

// Tests the conjuncts in their order, each only on the rows that passed the earlier ones.
class Predicate {
 public:
  Predicate(ExprList conjuncts, std::span<const ColumnId> layout, int64_t now);
  Predicate(Predicate&&) noexcept;
  Predicate& operator=(Predicate&&) noexcept;
  ~Predicate();

  // Returns those of `rows` on which every conjunct is true. `rows` must be ascending. The result
  // is `rows` itself if all pass; otherwise it points into this object and is valid until its next
  // call.
  Selection select(const Batch& batch, Selection rows);
  Selection select(const Batch& batch) { return select(batch, Selection::all(batch.size)); }

 private:
  std::unique_ptr<ExprProgram> program_;
};

// The value of an immutable expression without columns. Returns nothing for any other expression,
// or if the evaluation fails.
std::optional<Value> try_evaluate(const Expr* expr);
// As above, but the expression may also depend on the statement's time.
std::optional<Value> try_evaluate(const Expr* expr, int64_t now);

}  // namespace sextant
