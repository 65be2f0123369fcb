#include "optimizer/estimate/normal_approximation.h"

#include <array>
#include <cmath>
#include <numbers>

#include "optimizer/estimate/restriction.h"
#include "optimizer/estimate/table_estimate.h"
#include "optimizer/estimate/time_scale.h"
#include "optimizer/functions/registry.h"

namespace sextant {
namespace {

// Accumulates the mean and variance of a weighted mixture of distributions.
class Moments {
 public:
  void add(Normal part, double weight) {
    if (weight <= 0) return;
    weight_ += weight;
    const double step = part.mean - mean_;
    mean_ += step * weight / weight_;
    squares_ += weight * (part.variance + (step * (part.mean - mean_)));
  }
  void add_uniform(double low, double high, double weight) {
    add({(low + high) / 2, (high - low) * (high - low) / 12}, weight);
  }
  std::optional<Normal> normal() const {
    if (weight_ == 0) return {};
    return Normal{mean_, squares_ / weight_};
  }

 private:
  double weight_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

struct GroupSize {
  double rows = 0;
  double fraction = 0;
};
using GroupSizes = absl::InlinedVector<GroupSize, 16>;

// A histogram of the groups' sizes, scaled to the given mean. Each size below 32 has its own
// bucket, and above that there are four buckets for each doubling.
GroupSizes sketched_sizes(const DistinctSketch& sketch, double mean) {
  constexpr uint64_t kExact = 32;
  std::array<GroupSize, kExact + 256> classes{};
  double total = 0;
  for (const uint64_t count : sketch.rows) {
    const auto rows = static_cast<double>(count);
    GroupSize& size =
        classes[count < kExact ? count : kExact + std::lround(4 * std::log2(rows / kExact))];
    size = {size.rows + rows, size.fraction + 1};
    total += rows;
  }
  const auto groups = static_cast<double>(sketch.rows.size());
  double scale = mean * groups / total;
  if (std::abs(scale - 1) < 0.1) scale = 1;  // within the sketch's own error
  GroupSizes sizes;
  for (const GroupSize& size : classes) {
    if (size.fraction == 0) continue;
    sizes.push_back(
        {std::max(1.0, std::round(scale * size.rows / size.fraction)), size.fraction / groups});
  }
  return sizes;
}

// Without a sketch, the sizes are taken to be uniform from 1 to twice the mean.
GroupSizes group_sizes(const Definition& definition) {
  if (definition.is_one_group) return {{definition.group_rows, 1}};
  if (definition.group_sizes != nullptr && !definition.group_sizes->rows.empty()) {
    return sketched_sizes(*definition.group_sizes, definition.group_rows);
  }
  const double largest = std::max(1.0, std::round((2 * definition.group_rows) - 1));
  const int steps = static_cast<int>(std::min(largest, 16.0));
  GroupSizes sizes;
  for (int i = 0; i < steps; ++i) {
    sizes.push_back({std::ceil(largest * (i + 0.5) / steps), 1.0 / steps});
  }
  return sizes;
}

class NormalApproximator {
 public:
  explicit NormalApproximator(PlanContext& context) : context_(context) {}

  std::optional<Normal> of(const Expr* expr, const Scope& scope) {
    if (--work_left_ < 0) return {};
    if (expr->is_column()) return of_column(scope[expr->column]);
    if (expr->is_constant()) {
      const Value* value = constant_value(expr, context_);
      if (value == nullptr || value->is_null()) return {};
      return Normal{Point::of(*value).number};
    }
    if (expr->kind == ExprKind::Cast) return in_units_of(expr->type, expr->args[0], scope);
    if (expr->kind == ExprKind::Coalesce) return of(expr->args[0], scope);
    if (expr->kind == ExprKind::Case) return of_case(expr, scope);
    if (expr->kind == ExprKind::Call && expr->args.size() == 2) return of_arithmetic(expr, scope);
    return {};
  }

  // Describes a computed column as a mixture of normal distributions, by calling
  // `visit(normal, fraction)` for each. An aggregate has one for each size of group. Returns false
  // if the column cannot be approximated.
  template <typename Visit>
  bool for_each_part(const Definition& definition, Visit visit) {
    const bool is_number = definition.expr == nullptr || definition.expr->type.is_numeric();
    if (!is_number || definition.aggregate == AggregateTrait::Pick) return false;
    std::optional<Normal> one = Normal{1};
    if (definition.aggregate != AggregateTrait::Count) {
      one = of(definition.expr, Scope(definition.inputs));
    }
    if (!one) return false;
    if (definition.aggregate == AggregateTrait::None) {
      visit(*one, 1);
      return true;
    }
    const GroupSizes sizes = group_sizes(definition);
    double mean_rows = 0;
    for (const auto [rows, fraction] : sizes) mean_rows += rows * fraction;
    for (const auto [rows, fraction] : sizes) {
      visit(definition.aggregate == AggregateTrait::Average
                ? Normal{one->mean, one->variance / rows}
                : Normal{one->mean * rows, one->variance * rows},
            definition.is_window ? fraction * rows / mean_rows : fraction);
    }
    return true;
  }

 private:
  std::optional<Normal> of_column(const ColumnEstimate& column) {
    Moments moments;
    const auto add = [&](Normal part, double fraction) { moments.add(part, fraction); };
    if (column.definition != nullptr && for_each_part(*column.definition, add))
      return moments.normal();
    const std::optional<ValueRange> bounds = bounds_of(column);
    if (!bounds) return {};
    const double low = bounds->low.point.number;
    const double high = bounds->high.point.number;
    if (column.table == nullptr || column.range != nullptr) {
      moments.add_uniform(low, high, 1);
      return moments.normal();
    }
    const ColumnStatistics& statistics = column.table->column(column.ordinal);
    for (const FrequentValue& frequent : statistics.frequent_values) {
      moments.add({Point::of(frequent.value).number}, frequent.rows);
    }
    double start = low;
    for (const HistogramBucket& bucket : statistics.histogram) {
      const double end = Point::of(bucket.upper).number;
      moments.add_uniform(std::exchange(start, end), end, bucket.rows);
    }
    if (statistics.histogram.empty()) {
      moments.add_uniform(low, high, column.table->distribution(column.ordinal).other_rows());
    }
    return moments.normal();
  }

  std::optional<Normal> in_units_of(DataType type, const Expr* expr, const Scope& scope) {
    const double scale = unit_length(expr->type) / unit_length(type);
    return of(expr, scope).transform([&](Normal normal) {
      return Normal{normal.mean * scale, normal.variance * scale * scale};
    });
  }

  std::optional<Normal> of_case(const Expr* expr, const Scope& scope) {
    Moments moments;
    for (size_t i = 0; i < expr->args.size(); ++i) {
      if ((i % 2 == 0 && i + 1 < expr->args.size()) || expr->args[i]->is_null()) continue;
      const std::optional<Normal> branch = of(expr->args[i], scope);
      if (!branch) return {};
      moments.add(*branch, 1);
    }
    return moments.normal();
  }

  std::optional<Normal> of_arithmetic(const Expr* call, const Scope& scope) {
    // Times and intervals are converted to the result's unit. A plain number that is added to a
    // date already counts days.
    const auto operand = [&](const Expr* arg) {
      const bool is_time = arg->type.is_point_in_time() || arg->type == kInterval;
      return is_time && !call->type.is_numeric() ? in_units_of(call->type, arg, scope)
                                                 : of(arg, scope);
    };
    const std::optional<Normal> a = operand(call->args[0]);
    std::optional<Normal> b = operand(call->args[1]);
    if (!a || !b) return {};
    const ScalarTrait trait = call->function->trait;
    if (trait == ScalarTrait::Sum) return Normal{a->mean + b->mean, a->variance + b->variance};
    if (trait == ScalarTrait::Difference) {
      return Normal{a->mean - b->mean, a->variance + b->variance};
    }
    if (call->function == &builtin::kDivide && b->mean != 0) {
      b = Normal{1 / b->mean, b->variance / std::pow(b->mean, 4)};
    } else if (call->function != &builtin::kMultiply) {
      return {};
    }
    return Normal{a->mean * b->mean, (a->variance * b->variance) +
                                         (a->variance * b->mean * b->mean) +
                                         (b->variance * a->mean * a->mean)};
  }

  PlanContext& context_;
  int work_left_ = 200;  // definitions can refer to each other many times over
};

}  // namespace

double Normal::fraction_in(const ValueRange& range) const {
  const auto fraction_before = [&](Cut cut) {
    if (std::isinf(cut.point.number) || !(variance > 0)) return Cut::before(mean) < cut ? 1.0 : 0.0;
    return std::erfc((mean - cut.point.number) / std::sqrt(variance) / std::numbers::sqrt2) / 2;
  };
  const double fraction = fraction_before(range.high) - fraction_before(range.low);
  return fraction > 0 ? fraction : 0;  // also turns the NaN from an overflow into 0
}

std::optional<Normal> approximate_as_normal(const Expr* expr, const Scope& scope,
                                            PlanContext& context) {
  if (!expr->type.is_numeric() && !expr->type.is_point_in_time()) return {};
  return NormalApproximator(context).of(expr, scope);
}

std::optional<double> computed_selectivity(const Definition& definition, const ValueRange& range,
                                           PlanContext& context) {
  double total = 0;
  const auto add = [&](Normal part, double fraction) {
    total += fraction * part.fraction_in(range);
  };
  if (!NormalApproximator(context).for_each_part(definition, add)) return {};
  return total;
}

}  // namespace sextant
