#include "exec/operators/scan_filter.h"

#include <algorithm>
#include <limits>

#include "exec/data/integers.h"
#include "optimizer/ir/evaluator.h"

namespace sextant::exec {
namespace {

constexpr size_t kWindowsPerSample = 8;
constexpr size_t kWindowsPerReorder = 32;
constexpr size_t kWindowsToSkip = 128;
constexpr double kUselessPassRate = 0.9;

struct ImpliedRange {
  ColumnId column;
  CodeRange range;
  bool exact;  // the range is equivalent to the conjunct, and can replace it
};

std::optional<ImpliedRange> range_of_comparison(const Expr* column, Comparison op,
                                                const Value& value) {
  if (!is_strict(op) || op == Comparison::NotEqual) return std::nullopt;
  if (value.is_null()) return ImpliedRange{column->column, CodeRange::none(), true};
  const int64_t code = order_code(value);
  const bool exact = is_held_as_integer(column->type);
  CodeRange range;
  if (!satisfies(std::weak_ordering::less, op)) range.low = code;
  if (!satisfies(std::weak_ordering::greater, op)) range.high = code;
  if (exact && op == Comparison::Less) {
    range = code == kLeastCode ? CodeRange::none() : CodeRange{.high = code - 1};
  } else if (exact && op == Comparison::Greater) {
    range = code == kGreatestCode ? CodeRange::none() : CodeRange{.low = code + 1};
  }
  return ImpliedRange{column->column, range, exact};
}

std::optional<ImpliedRange> implied_range(const Expr* conjunct, int64_t now) {
  const ExprList args = conjunct->args;
  if (conjunct->kind == ExprKind::Compare) {
    const bool mirror = !args[0]->is_column();
    const Expr* column = args[mirror ? 1 : 0];
    if (!column->is_column()) return std::nullopt;
    const std::optional<Value> value = try_evaluate(args[mirror ? 0 : 1], now);
    if (!value) return std::nullopt;
    const Comparison op = conjunct->comparison;
    return range_of_comparison(column, mirror ? mirrored(op) : op, *value);
  }
  if (conjunct->kind != ExprKind::InList || !args[0]->is_column()) return std::nullopt;
  VectorBuffer candidates(args[0]->type);
  for (const Expr* candidate : args.subspan(1)) {
    if (!candidate->is_literal()) return std::nullopt;
    candidates.append(*candidate->value);
  }
  return ImpliedRange{args[0]->column, code_range(candidates.vector()), false};
}

}  // namespace

ScanFilter::ScanFilter(QueryContext& context, const TableScan& scan, const Layout& layout) {
  if (scan.bound) {
    bound_ = &context.bound(scan.bound->bound);
    bound_key_ = scan.bound->key;
    bound_column_ = position_in(layout, bound_key_.column);
    skipping_columns_.push_back(bound_column_);
    tests_.push_back({[this](const Slice& slice, Selection rows) {
      return apply_range(bound_test(), slice, rows);
    }});
  }
  add_conjuncts(context, scan.filters, layout);
  for (const RuntimeFilterProbe& probe : scan.runtime_filters) {
    const std::optional<RuntimeFilter>& filter = context.runtime_filter(probe.filter).filter;
    if (filter) add_runtime_filter(*filter, position_in(layout, probe.column));
  }
  for (const RangeTest& test : ranges_) skipping_columns_.push_back(test.column);
  reorder();
}

void ScanFilter::add_conjuncts(QueryContext& context, ExprList conjuncts, const Layout& layout) {
  std::vector<RangeTest> exact;  // one for each column, so that BETWEEN takes one pass
  std::vector<Test> others;
  for (const Expr* const& conjunct : conjuncts) {
    if (const auto implied = implied_range(conjunct, context.now())) {
      const RangeTest test{position_in(layout, implied->column), implied->range};
      if (implied->exact) {
        const auto same = std::ranges::find(exact, test.column, &RangeTest::column);
        RangeTest& merged = same == exact.end() ? exact.emplace_back(test) : *same;
        merged.range = merged.range & test.range;
        continue;
      }
      ranges_.push_back(test);
    }
    others.push_back({[predicate = Predicate({&conjunct, 1}, layout, context.now())](
                          const Slice& slice, Selection rows) mutable {
                        return predicate.select(slice.batch, rows);
                      },
                      conjunct->can_fail || conjunct->is_volatile() ? Duty::Last : Duty::Required});
  }
  for (const RangeTest& test : exact) {
    ranges_.push_back(test);
    tests_.push_back(
        {[test](const Slice& slice, Selection rows) { return apply_range(test, slice, rows); }});
  }
  std::ranges::move(others, std::back_inserter(tests_));
}

void ScanFilter::add_runtime_filter(const RuntimeFilter& filter, size_t column) {
  ranges_.push_back({column, filter.range()});
  tests_.push_back(
      {[&filter, column, hashes = std::vector<uint64_t>(), scratch = std::vector<uint32_t>()](
           const Slice& slice, Selection rows) mutable {
         return filter.select(slice.batch.columns[column], rows, slice.out, hashes, scratch);
       },
       Duty::Optional});
}

RangeTest ScanFilter::bound_test() const {
  const int64_t rank = bound_->rank();
  const bool descending = bound_key_.direction == Direction::Descending;
  return {bound_column_, descending ? CodeRange{.low = ~rank} : CodeRange{.high = rank},
          bound_key_.nulls_first || rank == kGreatestCode};
}

bool ScanFilter::may_match(Pinned columns, std::optional<size_t> row) const {
  const auto rules_out = [&](const RangeTest& test) {
    const CachedColumn& column = *columns[test.column];
    return test.passes_none(row ? column.block_of(*row) : column.whole());
  };
  return std::ranges::none_of(ranges_, rules_out) &&
         (bound_ == nullptr || !rules_out(bound_test()));
}

Selection ScanFilter::apply_range(const RangeTest& test, const Slice& slice, Selection rows) {
  const ValueSummary& block = slice.columns[test.column]->block_of(slice.first_row);
  if (test.passes_all(block)) return rows;
  const Vector& column = slice.batch.columns[test.column];
  if (!test.passes_nulls || !block.has_nulls) {
    return select_in_range(column, test.range, rows, slice.out);
  }
  return select_in_range_or_null(column, test.range, rows, slice.out);
}

Selection ScanFilter::select(Pinned columns, size_t first_row, const Batch& batch, Selection rows) {
  const Slice slice{columns, first_row, batch, room_for(selected_, batch.size)};
  ++windows_;
  if (windows_ == 2 || windows_ % kWindowsPerReorder == 0) reorder();
  const bool sampled = windows_ % kWindowsPerSample == 1;
  for (Test& test : tests_) {
    if (rows.empty()) break;
    if (test.skipped_until > windows_) continue;
    rows = sampled ? measure(test, slice, rows) : test.apply(slice, rows);
  }
  return rows;
}

Selection ScanFilter::measure(Test& test, const Slice& slice, Selection rows) const {
  // Older measurements fade, because selectivity changes along a scan of clustered data.
  constexpr double kDecay = 0.75;
  constexpr double kRowsToJudge = 256;
  const Clock::time_point start = Clock::now();
  const Selection passed = test.apply(slice, rows);
  test.nanos = (test.nanos * kDecay) + static_cast<double>(nanos_since(start));
  test.rows_in = (test.rows_in * kDecay) + static_cast<double>(rows.size());
  test.rows_out = (test.rows_out * kDecay) + static_cast<double>(passed.size());
  if (test.duty == Duty::Optional && test.rows_in > kRowsToJudge &&
      test.rows_out > test.rows_in * kUselessPassRate) {
    test.skipped_until = windows_ + kWindowsToSkip;
  }
  return passed;
}

void ScanFilter::reorder() {
  const auto cost_of_dropping_a_row = [](const Test& test) {
    if (test.duty == Duty::Last) return std::numeric_limits<double>::infinity();
    return test.nanos / (test.rows_in - test.rows_out + 1);
  };
  std::ranges::stable_sort(tests_, {}, cost_of_dropping_a_row);
}

}  // namespace sextant::exec
