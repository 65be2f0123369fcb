#include "optimizer/explain/logical_text.h"

#include <absl/strings/str_cat.h>

#include "optimizer/explain/line_diff.h"
#include "optimizer/explain/operator_text.h"
#include "optimizer/ir/ctes.h"
#include "optimizer/ir/operator_tools.h"

namespace sextant {
namespace {

OperatorText describe(const ExprText& text, const Scan& op) {
  return OperatorText{"Scan " + table_text(op.source)}.add("columns", text.list(op.columns));
}

OperatorText describe(const ExprText& text, const Join& op) {
  OperatorText result{absl::StrCat(join_kind_name(op.kind), " Join")};
  result.add("on", text.conjunction(op.conditions));
  if (op.test != nullptr) result.add("test", text(op.test));
  if (op.kind == JoinKind::Mark) result.add("mark", text(op.mark));
  return result;
}

void write_logical(const ExprText& text, const LogicalNode* node, size_t depth, std::string& out) {
  const auto [heading, details] =
      std::visit([&](const auto& op) { return describe(text, op); }, node->op);
  // Deeper nodes are indented no further, or a long chain of joins would take quadratic space.
  constexpr size_t kDeepestIndented = 40;
  const std::string indent(2 * std::min(depth, kDeepestIndented), ' ');
  absl::StrAppend(&out, indent, is_dependent_join(node) ? "Dependent " : "", heading, "\n");
  for (const std::string& detail : details) absl::StrAppend(&out, indent, "  | ", detail, "\n");
  for (const LogicalNode* input : node->inputs) write_logical(text, input, depth + 1, out);
}

ColumnSet columns_within(const LogicalNode* root) {
  ColumnSet columns;
  for_each_node(root,
                [&](const LogicalNode* node) { columns |= node->columns | node->outer_columns; });
  return columns;
}

ColumnSet columns_within(const LogicalQuery& query) {
  ColumnSet columns = columns_within(query.root);
  for (const uint32_t cte : live_ctes(query)) columns |= columns_within(query.ctes[cte].root);
  return columns;
}

std::string logical_text(const ExprText& text, const LogicalNode* root) {
  std::string out;
  write_logical(text, root, 0, out);
  return out;
}

std::string logical_text(const ExprText& text, const LogicalQuery& query) {
  std::string out;
  for (const uint32_t cte : live_ctes(query)) {
    absl::StrAppend(&out, "Spool ", cte, "\n");
    write_logical(text, query.ctes[cte].root, 1, out);
  }
  absl::StrAppend(&out, "Result ",
                  text.list(query.result | std::views::transform(&ResultColumn::column)));
  if (!query.order.empty()) absl::StrAppend(&out, " ORDER BY ", text.list(query.order));
  out += "\n";
  write_logical(text, query.root, 1, out);
  return out;
}

// One ExprText serves both plans, so that a column has the same name in each.
std::string change_text(const PlanBuilder& builder, const auto& before, const auto& after) {
  const ExprText text(builder.exprs(), columns_within(before) | columns_within(after));
  std::string change = line_diff(logical_text(text, before), logical_text(text, after));
  builder.exprs().charge_mention(change.size());
  return change;
}

}  // namespace

std::string render_text(const PlanBuilder& builder, const LogicalQuery& query) {
  return logical_text(ExprText(builder.exprs(), columns_within(query)), query);
}

std::string render_change(const PlanBuilder& builder, const LogicalQuery& before,
                          const LogicalQuery& after) {
  return change_text(builder, before, after);
}

std::string render_change(const PlanBuilder& builder, const LogicalNode* before,
                          const LogicalNode* after) {
  return change_text(builder, before, after);
}

}  // namespace sextant
