#include "optimizer/estimate/sampling.h"

#include <functional>
#include <ranges>
#include "optimizer/catalog/row_sample.h"
#include "optimizer/estimate/sampled_exprs.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/planning_meter.h"

namespace sextant {
namespace {

bool has_call(const Expr* expr) {
  return expr->kind == ExprKind::Call || std::ranges::any_of(expr->args, has_call);
}

// Conjuncts, compiled for the columns of a table's sample.
class SampleFilter {
 public:
  // Filters `rows`, or by default the table's uniform sample.
  SampleFilter(ExprList conjuncts, const TableEstimate& table, int64_t now,
               const RowSample* rows = nullptr)
      : table_(table),
        sample_(rows != nullptr ? *rows : *table.sample()),
        layout_(layout_of(conjuncts)),
        predicate_(conjuncts, layout_, now) {}

  // The row numbers in the result are relative to `first`.
  Selection select(size_t first, size_t count) {
    return select(first, count, Selection::all(count));
  }

  Selection select(size_t first, size_t count, Selection among) {
    batch_.size = count;
    batch_.columns.clear();
    for (const ColumnId column : layout_) {
      const VectorBuffer& values = sample_.columns[table_.source.ordinal(column)];
      batch_.columns.push_back(values.vector().slice(first, count));
    }
    return predicate_.select(batch_, among);
  }

 private:
  static std::vector<ColumnId> layout_of(ExprList conjuncts) {
    const ColumnSet columns = columns_of(conjuncts);
    return {columns.begin(), columns.end()};
  }

  const TableEstimate& table_;
  const RowSample& sample_;
  std::vector<ColumnId> layout_;
  Predicate predicate_;
  Batch batch_;
};

bool holds(const ValueRange& range, const Value& value) {
  const Point point = Point::of(value);
  return !(ValueRange::between(point, point) & range).empty();
}

bool is_sampled(const ColumnEstimate& column) {
  return column.table != nullptr && column.table->sample() != nullptr &&
         column.table->sample()->has(column.ordinal);
}

Vector sample_of(const ColumnEstimate& column) {
  return column.table->sample()->columns[column.ordinal].vector();
}

// The non-NULL keys of some sampled rows that pass a table's filters. Empty if too few rows are
// expected to pass.
std::vector<Value> keys_that_pass(const Estimate& relation, const ColumnEstimate& key,
                                  int64_t now) {
  constexpr double kEnoughRows = 60;
  const TableEstimate* table = relation.table;
  if (table != key.table || !is_sampled(key) || relation.filters.empty() ||
      !std::ranges::all_of(relation.filters,
                           [&](const Expr* each) { return can_try(each, *table); })) {
    return {};
  }
  const auto size = static_cast<double>(table->sample()->size);
  if (size * relation.rows < 2 * table->rows) return {};
  const auto tried = static_cast<size_t>(std::min(size, kEnoughRows * table->rows / relation.rows));
  const Vector sample = sample_of(key);
  return speculate([&] {
    std::vector<Value> keys;
    SampleFilter filter(relation.filters, *table, now);
    const Selection passed = filter.select(0, tried);
    keys.reserve(passed.size());
    for (size_t i = 0; i < passed.size(); ++i) {
      if (!sample.is_null(passed[i])) keys.push_back(sample.value(passed[i]));
    }
    return keys;
  });
}

}  // namespace

bool can_try(const Expr* condition, const TableEstimate& table) {
  const RowSample* sample = table.sample();
  return sample != nullptr && !condition->columns.empty() && can_evaluate(condition) &&
         std::ranges::all_of(condition->columns, [&](ColumnId column) {
           return sample->has(table.source.ordinal(column));
         });
}

std::optional<SampleCount> try_on_sample(ExprList conjuncts, const TableEstimate& table,
                                         int64_t now) {
  // The relative error is about 1 / sqrt(passed). Function calls cost about ten times as much as
  // comparisons, so conjuncts with calls are tried on fewer rows.
  const bool costly = std::ranges::any_of(conjuncts, has_call);
  const size_t enough = costly ? 100 : 150;
  const size_t size = std::min<size_t>(table.sample()->size, costly ? 2048 : SIZE_MAX);
  return speculate([&]() -> std::optional<SampleCount> {
    size_t passed = 0;
    size_t tried = 0;
    SampleFilter filter(conjuncts, table, now);
    while (tried < size && passed < enough) {
      const size_t count =
          std::min(std::clamp<size_t>(tried, costly ? 256 : 512, 2048), size - tried);
      passed += filter.select(tried, count).size();
      tried += count;
    }
    return SampleCount{static_cast<double>(passed), static_cast<double>(tried)};
  });
}

std::optional<std::vector<uint8_t>> sample_rows_passing(ExprList conjuncts,
                                                        const TableEstimate& table, size_t rows,
                                                        int64_t now) {
  return speculate([&]() -> std::optional<std::vector<uint8_t>> {
    std::vector<uint8_t> passes(rows);
    SampleFilter filter(conjuncts, table, now);
    const Selection passed = filter.select(0, rows);
    for (size_t i = 0; i < passed.size(); ++i) passes[passed[i]] = 1;
    return passes;
  });
}

std::vector<uint32_t> select_sampled_rows(ExprList conjuncts, const TableEstimate& table,
                                          Selection among, int64_t now, const RowSample* rows) {
  if (among.empty()) return {};
  SampleFilter filter(conjuncts, table, now, rows);
  const Selection passed = filter.select(0, among[among.size() - 1] + 1, among);
  std::vector<uint32_t> result(passed.size());
  for (size_t i = 0; i < result.size(); ++i) result[i] = passed[i];
  return result;
}

std::vector<uint32_t> rare_rows_passing(ExprList conjuncts, const TableEstimate& table,
                                        int64_t now) {
  const RowSample* rare = table.sample() != nullptr ? table.sample()->rare.get() : nullptr;
  const auto is_held = [&](ColumnId id) { return rare->has(table.source.ordinal(id)); };
  const auto can_try_there = [&](const Expr* conjunct) {
    return can_evaluate(conjunct) && std::ranges::all_of(conjunct->columns, is_held);
  };
  if (rare == nullptr || !std::ranges::all_of(conjuncts, can_try_there)) return {};
  return speculate(
      [&] { return select_sampled_rows(conjuncts, table, Selection::all(rare->size), now, rare); });
}

bool escapes_sample(double selectivity, const TableEstimate& table) {
  return table.sample() != nullptr && table.sample()->rare != nullptr &&
         selectivity * static_cast<double>(table.sample()->size) < 2 * kRareSampledRows;
}

std::optional<double> try_on_predicted_values(const Expr* condition, const ColumnEstimate& column,
                                              int64_t now) {
  constexpr int kStretches = 96;
  const Forecast* forecast = column.table->forecast(column.ordinal);
  if (forecast == nullptr || !can_evaluate(condition)) return {};
  return speculate([&]() -> std::optional<double> {
    VectorBuffer values(column.table->source.table->columns[column.ordinal].type);
    const std::vector<Forecast::PredictedValue> predicted = forecast->values(kStretches);
    for (const auto& [value, rows] : predicted) values.append(value);
    const ColumnId id = condition->columns.front();
    Predicate predicate({&condition, 1}, {&id, 1}, now);
    const Selection passed = predicate.select({{values.vector()}, values.size()});
    double rows = 0;
    for (size_t i = 0; i < passed.size(); ++i) rows += predicted[passed[i]].rows;
    return rows;
  });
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

  return speculate([&]() -> std::optional<double> {
    const ColumnId id = condition->columns.front();
    Predicate predicate({&condition, 1}, {&id, 1}, now);
    const Selection passed = predicate.select({{values.vector()}, values.size()});
    double passed_rows = 0;
    for (size_t i = 0; i < passed.size(); ++i) passed_rows += rows[passed[i]];
    const double unseen =
        distribution.other_rows() / static_cast<double>(buckets + kFewestBuckets) / 4;
    return std::max(passed_rows, unseen) / listed;
  });
}

double fraction_with_key_in(const Estimate& relation, const ColumnEstimate& key,
                            const ValueRange& range, int64_t now) {
  const std::vector<Value> keys = keys_that_pass(relation, key, now);
  const auto inside = std::ranges::count_if(keys, std::bind_front(holds, range));
  return static_cast<double>(inside + 1) / static_cast<double>(keys.size() + 1);
}

std::optional<double> fraction_with_key_in(const Estimate& partner,
                                           const ColumnEstimate& partner_key,
                                           const ColumnEstimate& via, const ColumnEstimate& key,
                                           const ValueRange& range, int64_t now) {
  constexpr size_t kFewestKeys = 5;
  constexpr size_t kEnoughRows = 20;
  if (via.table != key.table || !is_sampled(via) || !is_sampled(key)) return {};
  const std::vector<Value> wanted = keys_that_pass(partner, partner_key, now);
  if (wanted.size() < kFewestKeys) return {};
  const auto [least, most] = std::ranges::minmax(wanted | std::views::transform(Point::of));
  const ValueRange stretch = ValueRange::between(least, most);
  const Vector vias = sample_of(via);
  const Vector keys = sample_of(key);
  size_t joined = 0;
  size_t inside = 0;
  size_t tried = 0;
  for (; tried < key.table->sample()->size && joined < kEnoughRows; ++tried) {
    if (vias.is_null(tried) || keys.is_null(tried) || !holds(stretch, vias.value(tried))) continue;
    ++joined;
    inside += static_cast<size_t>(holds(range, keys.value(tried)));
  }
  if (joined < kFewestKeys || 2 * joined > tried) return {};
  return static_cast<double>(inside + 1) / static_cast<double>(joined + 1);
}

}  // namespace sextant
