#include "optimizer/dialects/translator.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "optimizer/ir/engine_conditions.h"
#include "optimizer/ir/expr_tools.h"
#include "optimizer/types/work_meter.h"

namespace sextant {
namespace {

bool is_delimited(const Expr* expr) {
  using enum ExprKind;
  return !std::ranges::contains(std::array{Compare, InList, IsNull, Not, And, Or}, expr->kind);
}

}  // namespace

std::string Translator::value(const Expr* expr) {
  if (operands_ == nullptr) return fresh_value(expr);
  auto& [list, places] = *operands_;
  const auto [place, is_new] = places.try_emplace(expr, list.size());
  if (is_new) return list.emplace_back(expr, fresh_value(expr)).text;
  Operands::Operand& known = list[place->second];
  known.is_repeated = true;
  exprs_.charge_mention(known.text.size());
  return known.text;
}

std::string Translator::fresh_value(const Expr* expr) {
  constexpr size_t kTypicalTermBytes = 8;
  constexpr size_t kLongestRepeated = 2048;
  exprs_.charge_mention(kTypicalTermBytes);
  Operands operands;
  const bool computes_all = expr->kind == ExprKind::Call || expr->kind == ExprKind::Cast;
  Operands* outer = std::exchange(operands_, computes_all ? &operands : nullptr);
  const absl::Cleanup restore = [&] { operands_ = outer; };
  std::string text = unchecked_value(expr);
  count_work(text.size());
  const auto is_costly_repeat = [](const Operands::Operand& operand) {
    return operand.is_repeated && operand.text.size() > kLongestRepeated &&
           !operand.expr->args.empty();
  };
  if (has_lambdas() && std::ranges::any_of(operands.list, is_costly_repeat)) {
    text = with_named_operands(expr, operands);
  }
  if (text.size() > kMaxSqlBytes) refuse("an expression of this size");
  return text;
}

// Some workarounds write an operand twice, which doubles the text with each level of nesting. A
// lambda over a list of one struct names each operand once.
std::string Translator::with_named_operands(const Expr* expr, Operands& operands) {
  std::vector<std::pair<std::string, std::string>> fields;
  for (Operands::Operand& operand : operands.list) {
    if (operand.expr->is_literal()) continue;
    fields.emplace_back(absl::StrCat("f", fields.size()), operand.text);
    operand.text = absl::StrCat(kOperandsName, ".", fields.back().first);
  }
  return with_operands(fields, unchecked_value(expr));
}

std::string Translator::with_operands(NamedOperands /*operands*/, std::string_view /*body*/) const {
  refuse("an expression of this size");
}

std::string Translator::parameter(const Expr* expr) const {
  return cast_to(absl::StrCat("$", expr->parameter), expr->type);
}

std::string Translator::unchecked_value(const Expr* expr) {
  const ExprList args = expr->args;
  switch (expr->kind) {
    case ExprKind::Column: return column(expr->column);
    case ExprKind::Literal: return spelling_.typed_literal(exprs_.mention(expr));
    case ExprKind::Parameter: return parameter(expr);
    case ExprKind::Call: return call(expr);
    case ExprKind::Cast:
      needs_utc_ |= args[0]->type == kTimestampTz || expr->type == kTimestampTz;
      return cast(expr);
    case ExprKind::Compare: return comparison(expr);
    case ExprKind::InList: {
      std::vector<std::string> candidates;
      for (const Expr* arg : args.subspan(1)) candidates.push_back(comparand(arg));
      return absl::StrCat(comparand(args[0]), " IN (", absl::StrJoin(candidates, ", "), ")");
    }
    case ExprKind::IsNull: return absl::StrCat(operand(args[0]), " IS NULL");
    case ExprKind::Not:
      if (args[0]->kind != ExprKind::IsNull) return absl::StrCat("NOT ", operand(args[0]));
      return absl::StrCat(operand(args[0]->args[0]), " IS NOT NULL");
    case ExprKind::And:
    case ExprKind::Or: return connective(expr);
    case ExprKind::Case: return case_when(expr);
    case ExprKind::Coalesce: break;
  }
  return absl::StrCat("COALESCE(", list(args), ")");
}

std::string Translator::operand(const Expr* expr) {
  return is_delimited(expr) ? value(expr) : absl::StrCat("(", value(expr), ")");
}

std::string Translator::repeatable(const Expr* expr) {
  if (expr->is_volatile()) refuse("a volatile operand that would have to be written twice");
  std::string text = operand(expr);
  if (operands_ != nullptr) operands_->list[operands_->places.at(expr)].is_repeated = true;
  return text;
}

// A cast on a column would keep an engine from using its index.
std::string Translator::comparand(const Expr* expr) {
  if (expr->is_literal()) return spelling_.plain_literal(*expr->value);
  const Expr* bare = without_lossless_cast(expr);
  return operand(compares_unwidened(bare->type, expr->type) ? bare : expr);
}

bool Translator::compares_unwidened(DataType narrow, DataType wide) const {
  return wide.is_integer() && narrow != kBool;
}

std::string Translator::as_integer(const Expr* expr) {
  const Expr* bare = without_lossless_cast(expr);
  if (bare->is_literal() && !bare->is_null()) return comparand(bare);
  return bare->type == kInt32 ? operand(bare) : cast_to(value(bare), kInt32);
}

std::string Translator::condition(const Expr* expr) {
  const bool binds_tightly = expr->kind == ExprKind::InList ||
                             (expr->kind == ExprKind::Compare && is_strict(expr->comparison));
  return binds_tightly ? value(expr) : operand(expr);
}

std::vector<std::string> Translator::conjuncts(ExprList conditions) {
  std::vector<std::string> terms;
  for (const Expr* term : guarded_conjuncts(exprs_, conditions)) terms.push_back(condition(term));
  return terms;
}

std::string Translator::joined(const Expr* connective) {
  return absl::StrJoin(connective->args, connective->kind == ExprKind::And ? " AND " : " OR ",
                       [&](std::string* out, const Expr* term) { *out += condition(term); });
}

// Few engines short-circuit AND and OR. So if a later term can fail, a CASE tests the earlier terms
// first.
std::string Translator::connective(const Expr* expr) {
  const bool is_and = expr->kind == ExprKind::And;
  const ExprList args = expr->args;
  size_t guards = args.size() - 1;
  while (guards > 0 && !has_limited_domain(args[guards])) --guards;
  if (guards == 0 || expr->is_volatile() || stops_at_deciding_term()) return joined(expr);
  std::vector<std::string> parts;
  for (const Expr* guard : args.first(guards)) {
    parts.push_back(is_and ? "NOT " + operand(guard) : value(guard));
    parts.emplace_back(is_and ? "FALSE" : "TRUE");
  }
  parts.push_back(joined(expr));
  return choice(parts, kBool);
}

// Writes a condition for a place where NULL counts as false. Unlike in connective(), a guarding
// term then need not be written twice, which would multiply the text of nested CASEs.
std::string Translator::truth(const Expr* expr) {
  const bool is_and = expr->kind == ExprKind::And;
  if ((!is_and && expr->kind != ExprKind::Or) || stops_at_deciding_term() || expr->is_volatile() ||
      !has_limited_domain(expr)) {
    return value(expr);
  }
  std::vector<std::string> parts;
  for (const Expr* term : expr->args.first(expr->args.size() - 1)) {
    parts.push_back(is_and ? absl::StrCat("(", truth(term), ") IS NOT TRUE") : truth(term));
    parts.emplace_back(is_and ? "FALSE" : "TRUE");
  }
  parts.push_back(truth(expr->args.back()));
  return choice(parts, kBool);
}

std::string Translator::comparison(const Expr* expr) {
  const Expr* left = expr->args[0];
  const Expr* right = expr->args[1];
  if (!is_strict(expr->comparison) && (right->is_true() || right->is_false())) {
    return absl::StrCat(operand(left), expr->is(Comparison::Distinct) ? " IS NOT " : " IS ",
                        value(right));
  }
  return absl::StrCat(comparand(left), comparison_operator(expr->comparison), comparand(right));
}

std::string Translator::case_when(const Expr* expr) {
  const ExprList args = expr->args;
  if (args.size() == 3 && args[0]->is(Comparison::Equal) && args[1]->is_null() &&
      args[0]->args[0] == args[2]) {
    return absl::StrCat("NULLIF(", list(args[0]->args), ")");
  }
  std::vector<std::string> parts;
  for (const Expr* arg : args) {
    const bool is_condition = parts.size() % 2 == 0 && parts.size() + 1 < args.size();
    parts.push_back(is_condition ? truth(arg) : value(arg));
  }
  if (args.back()->is_null()) parts.pop_back();
  return choice(parts, expr->type);
}

std::string Translator::choice(std::span<const std::string> parts, DataType /*type*/) const {
  std::string text = "CASE";
  for (; parts.size() >= 2; parts = parts.subspan(2)) {
    absl::StrAppend(&text, " WHEN ", parts[0], " THEN ", parts[1]);
  }
  if (!parts.empty()) absl::StrAppend(&text, " ELSE ", parts[0]);
  return text + " END";
}

std::string Translator::list(ExprList exprs) {
  return absl::StrJoin(exprs, ", ",
                       [&](std::string* out, const Expr* expr) { *out += value(expr); });
}

}  // namespace sextant
