#include <cmath>

#include "optimizer/catalog/row_sample.h"
#include "optimizer/estimate/estimate.h"
#include "optimizer/estimate/fingerprint.h"
#include "optimizer/estimate/sampling.h"
#include "optimizer/estimate/selectivity.h"
#include "optimizer/estimate/table_estimate.h"

namespace sextant {
namespace {

// The selectivity of a whole filter, and the method that estimated it.
struct Verdict {
  double selectivity = 1;
  std::string_view method = "independence";
};

// Chooses between the selectivity from column statistics (`summarised`) and the one from the
// sample. The statistics are more precise, so they win unless they were a guess, or the sample
// contradicts them or is the whole table.
double reconcile(double summarised, bool guessed, SampleCount count, const TableEstimate& table) {
  if (count.tried >= table.observed_rows) return count.passed / count.tried;
  if (count.passed == 0) return std::min(summarised, 0.5 / count.tried);
  const double expected = summarised * count.tried;
  const double noise = std::sqrt(expected * (1 - summarised));
  if (!guessed && std::abs(count.passed - expected) <= 2 * noise) return summarised;
  return count.passed / count.tried;
}

std::optional<SampleCount> sample_count_of(const ExprVector& conjuncts, const TableEstimate& table,
                                           const PlanContext& context) {
  if (const auto known = context.sample_counts.find(conjuncts);
      known != context.sample_counts.end())
    return known->second;
  const std::optional<SampleCount> count = try_on_sample(conjuncts, table, context.settings.now);
  context.sample_counts.emplace(conjuncts, count);
  return count;
}

std::optional<Verdict> by_sample(const FilterParts& parts, const TableEstimate& table,
                                 const PlanContext& context) {
  ExprVector conjuncts;
  double tried_selectivity = 1;
  FilterParts untried;
  double selectivity_if_rare = 1;
  size_t tried_parts = 0;
  bool guessed = false;
  for (const FilterPart& part : parts) {
    // A part that selects many predicted rows is not tried, since the sample has none of those
    // rows.
    const bool worthwhile = (!part.restriction || part.selectivity < 0.995) &&
                            part.predicted <= 0.1 * part.selectivity &&
                            (!part.restriction || part.selectivity > 0);
    const auto possible = [&](const Expr* conjunct) { return can_try(conjunct, table); };
    if (!worthwhile || !std::ranges::all_of(part.conjuncts, possible)) {
      untried.push_back(part);
      continue;
    }
    // Ranges first: they are cheap, and leave fewer rows for the rest.
    conjuncts.insert(part.restriction ? conjuncts.begin() : conjuncts.end(), part.conjuncts.begin(),
                     part.conjuncts.end());
    tried_selectivity *= part.selectivity;
    guessed = guessed || part.method == kByGuess;
    selectivity_if_rare = std::min(selectivity_if_rare, part.selectivity_if_rare);
    ++tried_parts;
  }
  if (tried_parts < 2 && !guessed) return {};
  const std::optional<SampleCount> count = sample_count_of(conjuncts, table, context);
  if (!count) return {};
  if (count->passed == 0) tried_selectivity = std::min(tried_selectivity, selectivity_if_rare);
  return Verdict{
      combined_selectivity(untried) * reconcile(tried_selectivity, guessed, *count, table),
      "sample"};
}

// Corrects for correlated equalities, as in city = 'Oslo' AND country = 'NO'. If they cover a
// column group with statistics, they select one of the group's distinct combinations.
void correct_by_groups(Verdict& verdict, const FilterParts& parts, const TableEstimate& table) {
  double best = 1;
  for (const ColumnGroup& group : table.statistics->groups) {
    double independent = 1;
    double least = 1;
    double combinations = 1;
    size_t found = 0;
    for (const FilterPart& part : parts) {
      if (!part.restriction || part.restriction->ranges.empty() ||
          !std::ranges::all_of(part.restriction->ranges, &ValueRange::is_point) ||
          !std::ranges::contains(group.columns, table.source.ordinal(part.restriction->column))) {
        continue;
      }
      independent *= part.selectivity;
      least = std::min(least, part.selectivity);
      combinations *= static_cast<double>(part.restriction->ranges.size());
      ++found;
    }
    if (found != group.columns.size() || independent <= 0) continue;
    best = std::max(best, std::min(least, combinations / group.distinct) / independent);
  }
  if (best > 1) verdict = {verdict.selectivity * best, "column group"};
}

// Corrects a filter that has an equality on a rare value. The sampled rows with that value show
// what fraction of all such rows passes the rest of the filter.
void correct_by_rare_rows(Verdict& verdict, const FilterParts& parts, const TableEstimate& table,
                          int64_t now) {
  const auto is_rare = [&](const FilterPart& part) {
    return part.restriction && escapes_sample(part.selectivity, table);
  };
  const auto rarest = std::ranges::min_element(parts, {}, &FilterPart::selectivity);
  if (rarest == parts.end() || !is_rare(*rarest) ||
      !std::ranges::all_of(rarest->restriction->ranges, &ValueRange::is_point)) {
    return;
  }
  ExprVector conjuncts;
  for (const FilterPart& part : parts)
    conjuncts.insert(conjuncts.end(), part.conjuncts.begin(), part.conjuncts.end());
  const auto passing = static_cast<double>(rare_rows_passing(conjuncts, table, now).size());
  if (passing == 0) return;
  const auto with_value =
      static_cast<double>(rare_rows_passing(rarest->conjuncts, table, now).size());
  verdict = {std::max(rarest->selectivity * passing / with_value, passing / table.observed_rows),
             "rare rows"};
}

Verdict by_statistics(const FilterParts& parts, const Estimate& input, const PlanContext& context) {
  Verdict verdict{combined_selectivity(parts)};
  if (input.table == nullptr || input.table->statistics == nullptr) return verdict;
  const bool has_sample = input.table->sample() != nullptr && input.filters.empty();
  if (const auto sampled = has_sample ? by_sample(parts, *input.table, context) : std::nullopt) {
    verdict = *sampled;
  } else {
    correct_by_groups(verdict, parts, *input.table);
  }
  if (has_sample) correct_by_rare_rows(verdict, parts, *input.table, context.settings.now);
  return verdict;
}

Verdict judge(const FilterParts& parts, const Estimate& input, const PlanContext& context) {
  Verdict verdict = by_statistics(parts, input, context);
  if (const double power = context.steering.selectivity_power; power != 1)
    verdict.selectivity = std::pow(verdict.selectivity, power);
  return verdict;
}

// Statistics prove nothing, so at least one row is expected.
double rows_passing(const Estimate& input, double selectivity) {
  return std::clamp(input.rows * selectivity, std::min(input.rows, 1.0), input.rows);
}

void narrow(ColumnEstimate& column, const FilterPart& part, Arena& arena) {
  const RangeSet& ranges = part.restriction->ranges;
  const double nulls = part.restriction->on_null == true ? column.null_fraction : 0;
  const double values =
      std::max(0.0, part.selectivity - nulls) / std::max(1e-12, 1 - column.null_fraction);
  column.null_fraction = part.selectivity > 0 ? std::min(1.0, nulls / part.selectivity) : 0;
  if (std::ranges::all_of(ranges, &ValueRange::is_point)) {
    column.domain = std::clamp(static_cast<double>(ranges.size()), 1.0, column.domain);
    column.distinct = std::min(column.distinct, column.domain);
    if (ranges.size() > 1) column.keeps_frequencies = false;
  } else {
    column.domain = std::max(1.0, column.domain * std::min(values, 1.0));
    column.distinct = std::max(1.0, column.distinct * std::min(values, 1.0));
  }
  if (ranges.empty()) return;
  const ValueRange hull{ranges.front().low, ranges.back().high};
  if (!hull.has_low() && !hull.has_high()) return;
  column.range = arena.make<ValueRange>(column.range != nullptr ? hull & *column.range : hull);
  if (column.true_fraction >= 0) column.true_fraction = hull.high > Cut::before(1) ? 1 : 0;
}

void trace_filter(const Estimate& input, ExprList conjuncts, const FilterParts& parts,
                  Verdict verdict, PlanContext& context) {
  const std::string table =
      input.table != nullptr ? display_name(input.table->source.table->name) : std::string();
  double old_selectivity = 1;
  for (const FilterPart& part : parts) {
    if (part.predicted > 0) old_selectivity *= 1 - (part.predicted / part.selectivity);
    // A guess is not traced if the sample's answer replaced it.
    if (part.method == kByGuess && verdict.method == "sample") continue;
    const ColumnSet columns = columns_of(part.conjuncts);
    trace(context,
          {table, columns.size() == 1 ? context.builder.exprs().info(columns.front()).name : "",
           part.conjuncts, part.method, input.rows * (part.selectivity - part.predicted),
           input.rows * part.predicted});
  }
  if (parts.size() == 1 && verdict.method == Verdict{}.method) return;
  const double rows = input.rows * verdict.selectivity;
  trace(
      context,
      {table, {}, conjuncts, verdict.method, rows * old_selectivity, rows * (1 - old_selectivity)});
}

}  // namespace

double Estimator::selectivity(const Estimate& input, ExprList conjuncts) {
  if (conjuncts.empty()) return 1;
  const FilterParts parts =
      Selectivity(Scope(input.columns), input.rows, context_).parts(conjuncts);
  const double estimated = judge(parts, input, context_).selectivity;
  return input.rows > 0 ? rows_passing(input, estimated) / input.rows : estimated;
}

Estimate Estimator::filter(const Estimate& input, ExprList conjuncts) {
  Estimate result = input;
  if (conjuncts.empty() || input.rows == 0) return result;
  const Scope scope(input.columns);
  for (const Expr* conjunct : conjuncts) {
    if (result.fingerprint == 0) break;
    result.fingerprint = blend_unordered(result.fingerprint, fingerprint_of(conjunct, scope));
  }

  const FilterParts parts = Selectivity(scope, input.rows, context_).parts(conjuncts);
  const std::optional<double> learned = learned_rows(result.fingerprint, context_);
  const Verdict verdict =
      learned ? Verdict{*learned / input.rows, "feedback"} : judge(parts, input, context_);
  result.rows = learned ? *learned : rows_passing(input, verdict.selectivity);
  if (context_.traces) trace_filter(input, conjuncts, parts, verdict, context_);

  // A restricted column first loses the distinct values that its own restriction excludes. Then,
  // like every other column, it loses some to the rows that the rest of the filter drops.
  Arena& arena = context_.builder.arena();
  auto part = parts.begin();
  for (ColumnEstimate& column : result.columns) {
    while (part != parts.end() &&
           (!part->restriction || part->restriction->column < column.column)) {
      ++part;
    }
    double rows = input.rows;
    if (part != parts.end() && part->restriction->column == column.column) {
      narrow(column, *part, arena);
      rows = rows_passing(input, part->selectivity);
    }
    column.distinct = distinct_after(column.distinct, rows, result.rows / rows);
    column.distinct = std::clamp(result.rows, 1.0, column.distinct);
  }

  if (!input.filters.empty()) result.table = nullptr;
  result.filters = result.table != nullptr ? arena.copy(approximated(conjuncts)) : ExprList{};
  return result;
}

}  // namespace sextant
