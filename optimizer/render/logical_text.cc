#include "optimizer/render/logical_text.h"

#include <absl/strings/str_cat.h>

#include "optimizer/ir/ctes.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/render/operator_text.h"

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
  const std::string indent(2 * depth, ' ');
  absl::StrAppend(&out, indent, is_dependent_join(node) ? "Dependent " : "", heading, "\n");
  for (const std::string& detail : details) absl::StrAppend(&out, indent, "  | ", detail, "\n");
  for (const LogicalNode* input : node->inputs) write_logical(text, input, depth + 1, out);
}

}  // namespace

std::string render_text(const PlanBuilder& builder, const LogicalQuery& query) {
  ColumnSet shown;
  const auto collect = [&](const LogicalNode* node) {
    shown |= node->columns | node->outer_columns;
  };
  for_each_node(query.root, collect);
  const std::vector<uint32_t> ctes = live_ctes(query);
  for (const uint32_t cte : ctes) for_each_node(query.ctes[cte].root, collect);
  const ExprText text(builder.exprs(), shown);

  std::string out;
  for (const uint32_t cte : ctes) {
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

}  // namespace sextant
