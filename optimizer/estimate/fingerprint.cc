#include "optimizer/estimate/fingerprint.h"

#include "optimizer/catalog/sketch_hash.h"

namespace sextant {

uint64_t fingerprint_of(std::string_view name) { return sketch_hash(name) | 1; }

uint64_t fingerprint_of(const Table& table) {
  uint64_t result = blend(fingerprint_of(table.name.name), table.id + 1);
  if (table.statistics) result = blend(result, table.statistics->revision + 1);
  if (table.files.empty()) return result;
  return blend(blend(result, table.files.size()), table.files.back()->id + 1);
}

uint64_t fingerprint_of(const Expr* expr, const Scope& scope) {
  expr = expr->approximation();
  if (expr->volatility != Volatility::Immutable || expr->size > kLargestExaminedExpr) return 0;
  if (expr->is_column()) return scope[expr->column].fingerprint;
  if (expr->is_literal()) return expr->is_null() ? 1 : sketch_hash(*expr->value) | 1;

  Comparison op = expr->comparison;
  ExprList args = expr->args;
  if (expr->kind == ExprKind::Compare) {
    uint64_t left = fingerprint_of(args[0], scope);
    uint64_t right = fingerprint_of(args[1], scope);
    if (left > right) {
      std::swap(left, right);
      op = mirrored(op);
    }
    return blend(blend(left, right), static_cast<uint64_t>(op) + 1);
  }
  uint64_t result = blend(static_cast<uint64_t>(expr->kind) + 1,
                          (static_cast<uint64_t>(expr->type.id) << 8U) + expr->type.scale + 1);
  if (expr->function != nullptr) result = blend(result, fingerprint_of(expr->function->name));
  if (expr->kind == ExprKind::InList) {
    result = blend(result, fingerprint_of(args[0], scope));
    args = args.subspan(1);
  }
  const bool unordered =
      expr->kind == ExprKind::And || expr->kind == ExprKind::Or || expr->kind == ExprKind::InList;
  for (const Expr* arg : args) {
    result = (unordered ? blend_unordered : blend)(result, fingerprint_of(arg, scope));
  }
  return result;
}

std::optional<double> learned_rows(uint64_t fingerprint, const PlanContext& context) {
  if (fingerprint == 0 || !context.inputs.learned_rows) return {};
  const auto found = context.inputs.learned_rows->find(fingerprint);
  if (found == context.inputs.learned_rows->end()) return {};
  if (context.notes) context.notes->learned_rows.insert(*found);
  return std::max(1.0, found->second);
}

}  // namespace sextant
