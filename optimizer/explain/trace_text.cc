#include "optimizer/explain/trace_text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "optimizer/explain/expr_text.h"
#include "optimizer/ir/planning_meter.h"

namespace sextant {
namespace {

// Formats a row count, with one decimal place if it is below 100 and not whole.
std::string traced_rows(double rows) {
  std::string text = absl::StrFormat("%.*f", std::abs(rows) < 100 ? 1 : 0, rows);
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

std::string predicate_text(const PlanContext& context, const TracedEstimate& estimate) {
  if (estimate.predicate.empty()) return "";
  return ExprText(context.builder.exprs(), columns_of(estimate.predicate))
      .conjunction(estimate.predicate);
}

}  // namespace

std::vector<std::string> traced_predicates(const PlanContext& context) {
  const PlanningMeter meter(context);
  std::vector<std::string> predicates;
  predicates.reserve(context.trace.size());
  for (const TracedEstimate& estimate : context.trace) {
    predicates.push_back(predicate_text(context, estimate));
  }
  return predicates;
}

std::string render_trace(const PlanContext& context, const TracedEstimate& estimate) {
  const std::string predicate = predicate_text(context, estimate);
  return absl::StrCat("  ",
                      estimate.table.empty() ? "(subquery)" : absl::Utf8SafeCEscape(estimate.table),
                      estimate.column.empty() ? "" : "." + display_name(estimate.column),
                      predicate.empty() ? "" : ": ", predicate, "\n    method: ", estimate.method,
                      ", normal: ", traced_rows(estimate.normal),
                      ", compensation: ", traced_rows(estimate.compensation),
                      ", total: ", traced_rows(estimate.normal + estimate.compensation), "\n");
}

std::string render_trace(const PlanContext& context) {
  const PlanningMeter meter(context);
  std::string text = "Estimates\n";
  for (const TracedEstimate& estimate : context.trace) text += render_trace(context, estimate);
  return text;
}

}  // namespace sextant
