#include "optimizer/explain/html/node_panel.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "optimizer/explain/html/escape.h"
#include "optimizer/explain/html/histogram_svg.h"
#include "optimizer/explain/physical_text.h"
#include "optimizer/explain/reasons_text.h"
#include "optimizer/explain/trace_text.h"
#include "optimizer/ir/physical_tools.h"
#include "optimizer/types/work_meter.h"

namespace sextant {
namespace {

const TableRef* table_read_by(const PlanNode& node) {
  if (const auto* scan = node.as<TableScan>()) return &scan->source;
  if (const auto* scan = node.as<IndexScan>()) return &scan->source;
  const auto* lookup = node.as<LookupJoin>();
  return lookup != nullptr ? &lookup->source : nullptr;
}

bool bears_on(const TracedEstimate& estimate, const PlanNode& node) {
  const ColumnSet columns = columns_of(estimate.predicate);
  if (const TableRef* source = table_read_by(node)) {
    return columns.empty() ? estimate.table == display_name(source->table->name)
                           : source->all_columns().contains(columns);
  }
  return (node.as<PhysicalJoin>() != nullptr || node.as<Filter>() != nullptr) && !columns.empty() &&
         columns.intersects(columns_named(node.op));
}

// Draws histograms of the filtered columns, and then of those that are predicted to have grown.
std::string histograms(const PlanContext& context, const TableRef& source,
                       const ColumnSet& filtered) {
  constexpr size_t kMostFigures = 6;
  const TableEstimate table(source, context);
  std::vector<std::string> figures;
  for (const bool of_filters : {true, false}) {
    for (Ordinal i = 0; i < source.table->columns.size() && figures.size() < kMostFigures; ++i) {
      const bool is_filtered = filtered.contains(source.column(i));
      if (of_filters ? is_filtered : !is_filtered && table.forecast(i) != nullptr) {
        figures.push_back(histogram_svg(table, i));
      }
    }
  }
  return absl::StrJoin(figures, "");
}

}  // namespace

std::string node_panel(const PlanContext& context, const PlanLabels& labels, const PlanNode& node,
                       bool with_histograms) {
  const auto [heading, details] = labels.describe(node);
  std::string out = absl::StrFormat(
      R"(<section id="n%d" hidden><h2>%s</h2><p>%s rows of %.0f bytes, %s.<br>Cost %s with its inputs; )"
      "by itself %.1f%% of the plan's.</p><pre>%s</pre>",
      node.id, html_text(heading), short_number(node.rows), node.width,
      html_text(locus_text(labels.text(), node.locus)), short_number(labels.cost(node)),
      labels.cost_share(node) * 100, html_text(absl::StrJoin(details, "\n")));
  std::string trace;
  ColumnSet filtered;
  for (const TracedEstimate& estimate : context.trace) {
    constexpr uint64_t kStepsOfOneTest = 64;
    count_work(kStepsOfOneTest);
    if (!bears_on(estimate, node)) continue;
    trace += render_trace(context, estimate);
    filtered |= columns_of(estimate.predicate);
  }
  absl::StrAppend(&out, "<h3>Estimate</h3><pre>",
                  trace.empty() ? "Derived from the estimates of its inputs." : html_text(trace),
                  "</pre>");
  if (const TableRef* source = table_read_by(node); source != nullptr && with_histograms) {
    out += histograms(context, *source, filtered);
  }
  if (!node.options.empty()) {
    absl::StrAppend(&out, "<h3>Ways to join</h3><pre>", html_text(options_text(node)), "</pre>");
  }
  context.builder.exprs().charge_mention(out.size());
  return out + "</section>\n";
}

}  // namespace sextant
