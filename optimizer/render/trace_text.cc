#include "optimizer/render/trace_text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "optimizer/render/expr_text.h"

namespace sextant {
namespace {

// With a decimal place where that tells something.
std::string traced_rows(double rows) {
  std::string text = absl::StrFormat("%.*f", std::abs(rows) < 100 ? 1 : 0, rows);
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

}  // namespace

std::vector<std::string> traced_predicates(const PlanContext& context) {
  std::vector<std::string> predicates;
  predicates.reserve(context.trace.size());
  for (const TracedEstimate& estimate : context.trace) {
    const ExprText text(context.builder.exprs(), columns_of(estimate.predicate));
    predicates.push_back(estimate.predicate.empty() ? "" : text.conjunction(estimate.predicate));
  }
  return predicates;
}

std::string render_trace(const PlanContext& context) {
  const std::vector<std::string> predicates = traced_predicates(context);
  std::string text = "Estimates\n";
  for (size_t i = 0; i < predicates.size(); ++i) {
    const TracedEstimate& estimate = context.trace[i];
    absl::StrAppend(&text, "  ",
                    estimate.table.empty() ? "(subquery)" : absl::Utf8SafeCEscape(estimate.table),
                    estimate.column.empty() ? "" : "." + display_name(estimate.column),
                    predicates[i].empty() ? "" : ": ", predicates[i],
                    "\n    method: ", estimate.method, ", normal: ", traced_rows(estimate.normal),
                    ", compensation: ", traced_rows(estimate.compensation),
                    ", total: ", traced_rows(estimate.normal + estimate.compensation), "\n");
  }
  return text;
}

}  // namespace sextant
