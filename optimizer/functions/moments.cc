#include <array>
#include <cmath>

#include "optimizer/functions/families.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/functions/state_kernel.h"

// Variance, covariance and regression of y on x. A function of one argument uses it as both x and
// y.

namespace sextant {
namespace {

// Sums of deviations from the running means, which lose no precision to large values.
struct Moments {
  double count;
  double mean_x;
  double mean_y;
  double xx;
  double yy;
  double xy;
};

using Statistic = std::optional<double>;

struct MomentAccumulator {
  using Input = double;
  using State = Moments;

  Statistic (*statistic)(const Moments&);

  static void add(Moments& state, double y, const Vector& xs, size_t row, StringHeap& heap) {
    if (!xs.is_null(row))
      merge(state, {.count = 1, .mean_x = xs.at<double>(row), .mean_y = y}, heap);
  }
  static void merge(Moments& state, const Moments& other, StringHeap& /*heap*/) {
    if (other.count == 0) return;
    const double share = other.count / (state.count + other.count);
    const double weight = state.count * share;
    const double dx = other.mean_x - state.mean_x;
    const double dy = other.mean_y - state.mean_y;
    state.count += other.count;
    state.mean_x += dx * share;
    state.mean_y += dy * share;
    state.xx += other.xx + (weight * dx * dx);
    state.yy += other.yy + (weight * dy * dy);
    state.xy += other.xy + (weight * dx * dy);
  }
  void finish(const Moments& state, VectorBuffer& result, size_t row) const {
    write_result(result, row, state.count == 0 ? std::nullopt : statistic(state));
  }
};

Statistic ratio(double dividend, double divisor) {
  return divisor == 0 ? std::nullopt : Statistic(dividend / divisor);
}
Statistic population_covariance(const Moments& m) { return ratio(m.xy, m.count); }
Statistic sample_covariance(const Moments& m) { return ratio(m.xy, m.count - 1); }
template <auto Variance>
Statistic deviation(const Moments& m) {
  return Variance(m).transform([](double variance) { return std::sqrt(variance); });
}
Statistic correlation(const Moments& m) { return ratio(m.xy, std::sqrt(m.xx * m.yy)); }
Statistic slope(const Moments& m) { return ratio(m.xy, m.xx); }
Statistic intercept(const Moments& m) {
  return slope(m).transform([&](double rise) { return m.mean_y - (rise * m.mean_x); });
}
Statistic determination(const Moments& m) {
  return m.xx != 0 && m.yy == 0 ? 1 : ratio(m.xy * m.xy, m.xx * m.yy);
}
template <double Moments::* Member>
Statistic moment(const Moments& m) {
  return m.*Member;
}

template <size_t Arity, auto Compute>
constexpr AggregateFunction define_statistic(std::string_view name,
                                             std::string_view substrait_name = {}) {
  return {.name = name,
          .substrait_name = substrait_name,
          .resolve =
              [](std::span<const DataType> arguments) {
                return Arity == 1 ? resolve_fixed(arguments, {kFloat64}, kFloat64)
                                  : resolve_fixed(arguments, {kFloat64, kFloat64}, kFloat64);
              },
          .make_kernel = [](const Signature&) { return state_kernel(MomentAccumulator{Compute}); },
          .creates_null = true};
}

constexpr std::array kStatisticalAggregates{
    define_statistic<1, sample_covariance>("var_samp"),
    define_statistic<1, population_covariance>("var_pop"),
    define_statistic<1, deviation<sample_covariance>>("stddev_samp"),
    define_statistic<1, deviation<population_covariance>>("stddev_pop"),
    define_statistic<2, sample_covariance>("covar_samp"),
    define_statistic<2, population_covariance>("covar_pop"),
    define_statistic<2, correlation>("corr", "corr"),
    define_statistic<2, slope>("regr_slope"),
    define_statistic<2, intercept>("regr_intercept"),
    define_statistic<2, determination>("regr_r2"),
    define_statistic<2, moment<&Moments::mean_x>>("regr_avgx"),
    define_statistic<2, moment<&Moments::mean_y>>("regr_avgy"),
    define_statistic<2, moment<&Moments::xx>>("regr_sxx"),
    define_statistic<2, moment<&Moments::yy>>("regr_syy"),
    define_statistic<2, moment<&Moments::xy>>("regr_sxy"),
};

}  // namespace

std::span<const AggregateFunction> statistical_aggregates() { return kStatisticalAggregates; }

}  // namespace sextant
