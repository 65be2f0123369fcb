#include "optimizer/dialects/expr_writer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <array>

#include "optimizer/ir/engine_conditions.h"

namespace sextant {

std::vector<std::string> ExprWriter::join_conditions(ExprList conditions, const ColumnSet& right) {
  if (target_.forms().hashes_null_safe_equality) return conjuncts(conditions);
  return conjuncts(with_strict_keys(exprs_, conditions, right));
}

std::string ExprWriter::series(const Series& op) {
  refuse(absl::StrCat("this generate_series over ", exprs_.info(op.column).type.name()));
}

std::string_view ExprWriter::comparison_operator(Comparison op) {
  constexpr std::array<std::string_view, 8> kOperators{
      " = ", " <> ", " < ", " <= ", " > ", " >= ", " IS NOT DISTINCT FROM ", " IS DISTINCT FROM "};
  return kOperators[static_cast<size_t>(op)];
}

std::string ExprWriter::over_clause(const std::vector<std::string>& partition,
                                    const std::vector<std::string>& order, std::string_view frame) {
  std::vector<std::string> clauses;
  if (!partition.empty()) clauses.push_back("PARTITION BY " + absl::StrJoin(partition, ", "));
  if (!order.empty()) clauses.push_back("ORDER BY " + absl::StrJoin(order, ", "));
  if (!frame.empty()) clauses.emplace_back(frame);
  return absl::StrCat(" OVER (", absl::StrJoin(clauses, " "), ")");
}

std::string ExprWriter::shielded(std::string row_number) const {
  if (!target_.forms().misplans_bounded_row_numbers) return row_number;
  return absl::StrCat("greatest(", row_number, ")");
}

}  // namespace sextant
