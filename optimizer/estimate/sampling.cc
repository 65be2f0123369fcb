#include "optimizer/estimate/sampling.h"

#include "optimizer/catalog/row_sample.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

constexpr uint32_t kLargestTriedExpr = 500;

bool has_parameter(const Expr* expr) {
  if (expr->volatility == Volatility::Immutable) return false;
  return expr->kind == ExprKind::Parameter || std::ranges::any_of(expr->args, has_parameter);
}

bool can_evaluate(const Expr* condition) {
  return condition->size <= kLargestTriedExpr && !condition->is_volatile() &&
         !has_parameter(condition);
}

bool has_call(const Expr* expr) {
  return expr->kind == ExprKind::Call || std::ranges::any_of(expr->args, has_call);
}

// Conjuncts, compiled for the columns of a table's sample.
class SampleFilter {
 public:
  SampleFilter(ExprList conjuncts, const TableEstimate& table, int64_t now)
      : table_(table), layout_(layout_of(conjuncts)), predicate_(conjuncts, layout_, now) {}

  // Rows are numbered from `first`.
  Selection select(size_t first, size_t count) {
    batch_.size = count;
    batch_.columns.clear();
    for (const ColumnId column : layout_) {
      const VectorBuffer& values = table_.sample()->columns[table_.source.ordinal(column)];
      batch_.columns.push_back(values.vector().slice(first, count));
    }
    return predicate_.select(batch_);
  }

 private:
  static std::vector<ColumnId> layout_of(ExprList conjuncts) {
    const ColumnSet columns = columns_of(conjuncts);
    return {columns.begin(), columns.end()};
  }

  const TableEstimate& table_;
  std::vector<ColumnId> layout_;
  Predicate predicate_;
  Batch batch_;
};

}  // namespace

bool can_try(const Expr* condition, const TableEstimate& table) {
  const RowSample* sample = table.sample();
  return sample != nullptr && !condition->columns.empty() && can_evaluate(condition) &&
         std::ranges::all_of(condition->columns, [&](ColumnId column) {
           return sample->has(table.source.ordinal(column));
         });
}

std::optional<Trial> try_on_sample(ExprList conjuncts, const TableEstimate& table, int64_t now) {
  // The error is about 1 / sqrt(passed). Calls cost ten times what comparisons do, and get less.
  const bool costly = std::ranges::any_of(conjuncts, has_call);
  const size_t enough = costly ? 100 : 150;
  const size_t size = std::min<size_t>(table.sample()->size, costly ? 2048 : SIZE_MAX);
  size_t passed = 0;
  size_t tried = 0;
  try {
    SampleFilter filter(conjuncts, table, now);
    while (tried < size && passed < enough) {
      const size_t count =
          std::min(std::clamp<size_t>(tried, costly ? 256 : 512, 2048), size - tried);
      passed += filter.select(tried, count).size();
      tried += count;
    }
  } catch (const Error&) {
    return {};
  }
  return Trial{static_cast<double>(passed), static_cast<double>(tried)};
}

std::optional<std::vector<uint8_t>> sample_rows_passing(ExprList conjuncts,
                                                        const TableEstimate& table, size_t rows,
                                                        int64_t now) {
  std::vector<uint8_t> passes(rows);
  try {
    SampleFilter filter(conjuncts, table, now);
    const Selection passed = filter.select(0, rows);
    for (size_t i = 0; i < passed.size(); ++i) passes[passed[i]] = 1;
  } catch (const Error&) {
    return {};
  }
  return passes;
}

std::optional<double> try_on_predicted_values(const Expr* condition, const ColumnEstimate& column,
                                              int64_t now) {
  constexpr int kStretches = 96;
  const Forecast* forecast = column.table->forecast(column.ordinal);
  if (forecast == nullptr || !can_evaluate(condition)) return {};
  const double first = std::floor(forecast->earliest());
  const double length = std::floor(forecast->latest()) + 1 - first;
  const DataType type = column.table->source.table->columns[column.ordinal].type;
  try {
    VectorBuffer values(type);
    std::vector<ValueRange> stretches;
    for (int i = 0; i < kStretches; ++i) {
      const double from = first + std::floor(length * i / kStretches);
      const double to = first + std::floor(length * (i + 1) / kStretches);
      if (from == to) continue;
      values.append(Value::integer(type, static_cast<int64_t>(std::floor((from + to) / 2))));
      stretches.push_back({Cut::before(from), Cut::before(to)});
    }
    const ColumnId id = condition->columns.front();
    Predicate predicate({&condition, 1}, {&id, 1}, now);
    const Selection passed = predicate.select({{values.vector()}, values.size()});
    double rows = 0;
    for (size_t i = 0; i < passed.size(); ++i) rows += forecast->added(stretches[passed[i]]);
    return rows;
  } catch (const Error&) {
    return {};
  }
}

std::optional<double> try_on_listed_values(const Expr* condition, const ColumnEstimate& column,
                                           int64_t now) {
  constexpr size_t kFewestBuckets = 20;
  if (!column.keeps_frequencies || !can_evaluate(condition)) return {};
  const ColumnStatistics& statistics = column.table->column(column.ordinal);
  const ValueDistribution distribution = column.table->distribution(column.ordinal);
  const size_t buckets = statistics.histogram.size();
  const bool lists_most = distribution.other_rows() < distribution.rows() / 2;
  if (!lists_most && buckets < kFewestBuckets) return {};

  VectorBuffer values(column.table->source.table->columns[column.ordinal].type);
  std::vector<double> rows;
  double listed = 0;
  const auto list = [&](const Value& value, double count) {
    values.append(value);
    rows.push_back(count);
    listed += count;
  };
  for (const FrequentValue& frequent : statistics.frequent_values)
    list(frequent.value, frequent.rows);
  for (const HistogramBucket& bucket : statistics.histogram) list(bucket.upper, bucket.rows);
  if (listed <= 0) return {};

  try {
    const ColumnId id = condition->columns.front();
    Predicate predicate({&condition, 1}, {&id, 1}, now);
    const Selection passed = predicate.select({{values.vector()}, values.size()});
    double passed_rows = 0;
    for (size_t i = 0; i < passed.size(); ++i) passed_rows += rows[passed[i]];
    const double unseen =
        distribution.other_rows() / static_cast<double>(buckets + kFewestBuckets) / 4;
    return std::max(passed_rows, unseen) / listed;
  } catch (const Error&) {
    return {};
  }
}

double share_with_key_in(const Estimate& relation, const ColumnEstimate& key,
                         const ValueRange& range, int64_t now) {
  constexpr double kEnoughRows = 60;
  const TableEstimate* table = relation.table;
  if (table == nullptr || table != key.table || table->sample() == nullptr ||
      relation.filters.empty() || !table->sample()->has(key.ordinal) ||
      !std::ranges::all_of(relation.filters,
                           [&](const Expr* each) { return can_try(each, *table); })) {
    return 1;
  }
  const auto size = static_cast<double>(table->sample()->size);
  if (size * relation.rows < 2 * table->rows) return 1;
  const auto tried = static_cast<size_t>(std::min(size, kEnoughRows * table->rows / relation.rows));
  const Vector keys = table->sample()->columns[key.ordinal].vector();
  try {
    SampleFilter filter(relation.filters, *table, now);
    const Selection passed = filter.select(0, tried);
    double inside = 1;
    for (size_t i = 0; i < passed.size(); ++i) {
      if (keys.is_null(passed[i])) continue;
      const Value value = keys.value(passed[i]);
      const Point point = Point::of(value);
      inside += static_cast<double>(!(ValueRange::between(point, point) & range).empty());
    }
    return inside / static_cast<double>(passed.size() + 1);
  } catch (const Error&) {
    return 1;
  }
}

}  // namespace sextant
