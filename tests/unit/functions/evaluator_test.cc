#include "optimizer/ir/evaluator.h"

#include <gtest/gtest.h>

#include <random>

#include "optimizer/functions/registry.h"
#include "optimizer/ir/expr_factory.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

// Random expressions over a flat, a dictionary and a constant column. They can fail by dividing by
// zero, so a branch that runs on the wrong row shows.
class RandomExpressions : public testing::Test {
 protected:
  static constexpr size_t kRows = 24;

  RandomExpressions() {
    for (ColumnId& column : layout_) column = exprs_.add_column({.type = kInt32});
  }

  size_t below(size_t limit) { return random_() % limit; }
  Value small_value(bool nullable) {
    if (nullable && below(5) == 0) return Value::null(kInt32);
    return Value::integer(kInt32, static_cast<int64_t>(below(5)) - 1);
  }

  const Expr* number(int depth) {
    if (!made_.empty() && below(4) == 0) return made_[below(made_.size())];
    const auto sub = [&] { return number(depth - 1); };
    switch (below(depth <= 0 ? 3 : 8)) {
      case 0: return exprs_.literal(small_value(true));
      case 1:
      case 2: return exprs_.column(layout_[below(layout_.size())]);
      case 3: return remember(exprs_.call(builtin::kAdd, {sub(), sub()}));
      case 4: return remember(exprs_.call(builtin::kDivide, {sub(), sub()}));
      case 5: return remember(exprs_.coalesce(std::array{sub(), sub(), sub()}));
      default:
        return remember(
            exprs_.case_when(std::array{truth(depth - 1), sub(), truth(depth - 1), sub(), sub()}));
    }
  }

  const Expr* truth(int depth) {
    const auto sub = [&] { return number(depth - 1); };
    switch (below(depth <= 0 ? 3 : 8)) {
      case 3: return exprs_.is_null(sub());
      case 4: return exprs_.negation(truth(depth - 1));
      case 5: return exprs_.in_list(std::array{sub(), sub(), sub(), sub()});
      case 6:
        return exprs_.conjunction(std::array{truth(depth - 1), truth(depth - 1), truth(depth - 1)});
      case 7: return exprs_.disjunction(std::array{truth(depth - 1), truth(depth - 1)});
      default: return exprs_.compare(static_cast<Comparison>(below(8)), sub(), sub());
    }
  }

  void refill() {
    const bool nullable = below(2) == 0;
    values_.clear();
    for (size_t row = 0; row < kRows; ++row) values_.append(small_value(nullable));
    for (uint32_t& index : indices_) index = below(3);
    const Vector flat = values_.vector();
    batch_ = {{flat, Vector::dictionary(flat.slice(5, 3), indices_.data(), kRows),
               Vector::constant(flat, 9, kRows)},
              kRows};
  }

  // The rows on which the expression does not fail, with its value on each, one row at a time.
  std::pair<std::vector<uint32_t>, std::vector<Value>> expected(const Expr* expr) {
    std::pair<std::vector<uint32_t>, std::vector<Value>> result;
    for (uint32_t row = 0; row < kRows; ++row) {
      if (const std::optional<Value> value = try_evaluate(bound_to(expr, row))) {
        result.first.push_back(row);
        result.second.push_back(*value);
      }
    }
    return result;
  }

  Arena arena_;
  ExprFactory exprs_{arena_};
  std::array<ColumnId, 3> layout_{};
  std::vector<const Expr*> made_;
  Batch batch_;

 private:
  const Expr* remember(const Expr* expr) {
    return expr->size < 20 ? made_.emplace_back(expr) : expr;
  }

  const Expr* bound_to(const Expr* expr, size_t row) {
    if (expr->is_column())
      return exprs_.literal(batch_.columns[expr->column - layout_[0]].value(row));
    std::vector<const Expr*> args;
    for (const Expr* arg : expr->args) args.push_back(bound_to(arg, row));
    return exprs_.with_args(expr, args);
  }

  std::mt19937 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  VectorBuffer values_{kInt32};
  std::array<uint32_t, kRows> indices_{};
};

TEST_F(RandomExpressions, BatchesAgreeWithSingleRows) {
  for (int round = 0; round < 400; ++round) {
    made_.clear();
    const Expr* expr = round % 2 == 0 ? number(3) : truth(3);
    Evaluator evaluator({&expr, 1}, layout_, 0);
    for (int batch = 0; batch < 2; ++batch) {
      refill();
      const auto [rows, values] = expected(expr);
      const Selection selection = rows.size() == kRows ? Selection::all(kRows) : Selection(rows);
      const Vector result = evaluator.evaluate(batch_, selection)[0];
      ASSERT_EQ(result.size(), rows.size());
      for (size_t i = 0; i < rows.size(); ++i) ASSERT_EQ(result.value(i), values[i]) << round;
    }
  }
}

TEST_F(RandomExpressions, PredicatesKeepTheTrueRows) {
  for (int round = 0; round < 400; ++round) {
    made_.clear();
    const std::array conjuncts{truth(round % 3), truth(round % 2), truth(0)};
    Predicate predicate(conjuncts, layout_, 0);
    for (int batch = 0; batch < 2; ++batch) {
      refill();
      const auto [rows, values] = expected(exprs_.conjunction(conjuncts));
      std::vector<uint32_t> wanted;
      for (size_t i = 0; i < rows.size(); ++i) {
        if (values[i] == Value::boolean(true)) wanted.push_back(rows[i]);
      }
      const Selection kept =
          predicate.select(batch_, rows.size() == kRows ? Selection::all(kRows) : Selection(rows));
      ASSERT_EQ(kept.size(), wanted.size()) << round;
      for (size_t i = 0; i < kept.size(); ++i) ASSERT_EQ(kept[i], wanted[i]) << round;
    }
  }
}

TEST_F(RandomExpressions, AFailingConstantFailsOnlyOnARow) {
  const Expr* zero = exprs_.literal(Value::integer(kInt32, 0));
  const Expr* quotient = exprs_.call(builtin::kDivide, {zero, zero});
  EXPECT_EQ(try_evaluate(quotient), std::nullopt);
  Evaluator evaluator({&quotient, 1}, {}, 0);
  EXPECT_EQ(evaluator.evaluate(Batch{})[0].size(), 0);
  EXPECT_THROW(evaluator.evaluate(Batch{.size = 1}), Error);
}

TEST_F(RandomExpressions, TheTimeIsKnownOnlyWhenGiven) {
  const Expr* today = exprs_.call(*find_scalar_function("current_date"), {});
  EXPECT_EQ(try_evaluate(today), std::nullopt);
  EXPECT_EQ(try_evaluate(today, -1), Value::parse(kDate, "1969-12-31"));
}

}  // namespace
}  // namespace sextant
