#include "optimizer/emit/sql/expr_writer.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "optimizer/functions/registry.h"
#include "optimizer/ir/engine_conditions.h"
#include "optimizer/ir/expr_tools.h"
#include "optimizer/types/work_meter.h"

namespace sextant::sql_out {
namespace {

using enum Dialect;

constexpr std::array<std::string_view, 8> kComparisons{
    " = ", " <> ", " < ", " <= ", " > ", " >= ", " IS NOT DISTINCT FROM ", " IS DISTINCT FROM "};

bool is_delimited(const Expr* expr) {
  using enum ExprKind;
  return !std::ranges::contains(std::array{Compare, InList, IsNull, Not, And, Or}, expr->kind);
}

// CASE WHEN b = 0 THEN a * Infinity ELSE a / b END, which is what DuckDB means by a / b.
bool divides_as_ieee(const Expr* choice) {
  const ExprList args = choice->args;
  if (choice->type != kFloat64 || args.size() != 3 || !args[0]->is(Comparison::Equal) ||
      args[1]->function != &builtin::kMultiply || args[2]->function != &builtin::kDivide) {
    return false;
  }
  const auto is_number = [](const Expr* expr, double number) {
    return expr->is_literal() && !expr->is_null() && expr->value->to_double() == number;
  };
  const Expr* divisor = args[2]->args[1];
  const Expr* tested = args[0]->args[0];
  return (tested == divisor || (divisor->kind == ExprKind::Cast && tested == divisor->args[0])) &&
         is_number(args[0]->args[1], 0) && args[1]->args[0] == args[2]->args[0] &&
         is_number(args[1]->args[1], std::numeric_limits<double>::infinity());
}

}  // namespace

std::string ExprWriter::value(const Expr* expr) {
  if (operands_ == nullptr) return fresh_value(expr);
  auto& [list, places] = *operands_;
  const auto [place, is_new] = places.try_emplace(expr, list.size());
  if (is_new) return list.emplace_back(expr, fresh_value(expr)).text;
  Operands::Operand& known = list[place->second];
  known.is_repeated = true;
  exprs_.charge_mention(known.text.size());
  return known.text;
}

std::string ExprWriter::fresh_value(const Expr* expr) {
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
  if ((dialect_ == DuckDb || dialect_ == Spark) &&
      std::ranges::any_of(operands.list, is_costly_repeat)) {
    text = with_named_operands(expr, operands);
  }
  if (text.size() > kMaxSqlBytes) refuse("an expression of this size");
  return text;
}

// Some workarounds write an operand twice, which doubles the text with each level of nesting. A
// lambda over a list of one struct names each operand once. For DuckDB, a / b becomes
//   [o.f0 // CASE WHEN o.f1 = 0 ... END FOR o IN [{'f0': a, 'f1': b}]][1]
std::string ExprWriter::with_named_operands(const Expr* expr, Operands& operands) {
  std::vector<std::string> fields;
  for (Operands::Operand& operand : operands.list) {
    if (operand.expr->is_literal()) continue;
    const std::string name = absl::StrCat("f", fields.size());
    fields.push_back(absl::StrCat("'", name, dialect_ == DuckDb ? "': " : "', ", operand.text));
    operand.text = absl::StrCat("sextant_operands.", name);
  }
  const std::string body = unchecked_value(expr);
  const std::string list = absl::StrJoin(fields, ", ");
  if (dialect_ == DuckDb) {
    return absl::StrCat("[", body, " FOR sextant_operands IN [{", list, "}]][1]");
  }
  return absl::StrCat("transform(array(named_struct(", list, ")), sextant_operands -> ", body,
                      ")[0]");
}

std::string ExprWriter::unchecked_value(const Expr* expr) {
  const ExprList args = expr->args;
  switch (expr->kind) {
    case ExprKind::Column: return column(expr->column);
    case ExprKind::Literal: return typed_literal(dialect_, exprs_.mention(expr));
    case ExprKind::Parameter:
      if (dialect_ == Spark) refuse("a parameter without a value");
      return cast_to(absl::StrCat("$", expr->parameter), expr->type);
    case ExprKind::Call: return call(expr);
    case ExprKind::Cast: return cast(expr);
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

std::string ExprWriter::operand(const Expr* expr) {
  return is_delimited(expr) ? value(expr) : absl::StrCat("(", value(expr), ")");
}

std::string ExprWriter::repeatable(const Expr* expr) {
  if (expr->is_volatile()) refuse("a volatile operand that would have to be written twice");
  std::string text = operand(expr);
  if (operands_ != nullptr) operands_->list[operands_->places.at(expr)].is_repeated = true;
  return text;
}

// A cast on a column would keep PostgreSQL from using its index.
std::string ExprWriter::comparand(const Expr* expr) {
  if (expr->is_literal()) return plain_literal(dialect_, *expr->value);
  const Expr* bare = without_lossless_cast(expr);
  const bool compares_as_is =
      expr->type.is_integer() ||
      (dialect_ == Postgres && expr->type.id == TypeId::Decimal && bare->type.is_numeric());
  return operand(compares_as_is && bare->type != kBool ? bare : expr);
}

std::string ExprWriter::as_integer(const Expr* expr) {
  const Expr* bare = without_lossless_cast(expr);
  if (bare->is_literal() && !bare->is_null()) return comparand(bare);
  return bare->type == kInt32 ? operand(bare) : cast_to(value(bare), kInt32);
}

std::string ExprWriter::condition(const Expr* expr) {
  const bool binds_tightly = expr->kind == ExprKind::InList ||
                             (expr->kind == ExprKind::Compare && is_strict(expr->comparison));
  return binds_tightly ? value(expr) : operand(expr);
}

std::vector<std::string> ExprWriter::conjuncts(ExprList conditions) {
  std::vector<std::string> terms;
  for (size_t i = 0; i < conditions.size(); ++i) {
    const Expr* term = conditions[i];
    ExprVector guards;
    for (size_t j = 0; j < conditions.size() && has_limited_domain(term); ++j) {
      const Expr* other = conditions[j];
      if ((j < i || !other->can_fail) && !other->is_volatile() &&
          other->columns.intersects(term->columns) && term->columns.contains(other->columns)) {
        guards.push_back(other);
      }
    }
    if (!guards.empty()) {
      term = exprs_.case_when(std::array{exprs_.conjunction(guards), term, exprs_.boolean(false)});
    }
    terms.push_back(condition(term));
  }
  return terms;
}

// PostgreSQL and DataFusion hash only on `=`.
std::vector<std::string> ExprWriter::join_conditions(ExprList conditions, const ColumnSet& right) {
  if (dialect_ == DuckDb || dialect_ == Spark) return conjuncts(conditions);
  return conjuncts(with_strict_keys(exprs_, conditions, right));
}

// Only PostgreSQL stops at the term that decides, so that it can guard a later one.
std::string ExprWriter::connective(const Expr* expr) {
  const bool is_and = expr->kind == ExprKind::And;
  const auto joined = [&](ExprList terms) {
    return absl::StrJoin(terms, is_and ? " AND " : " OR ",
                         [&](std::string* out, const Expr* term) { *out += condition(term); });
  };
  const ExprList args = expr->args;
  size_t guards = args.size() - 1;
  while (guards > 0 && !has_limited_domain(args[guards])) --guards;
  if (guards == 0 || dialect_ == Postgres || expr->is_volatile()) return joined(args);
  std::vector<std::string> parts;
  for (const Expr* guard : args.first(guards)) {
    parts.push_back(is_and ? "NOT " + operand(guard) : value(guard));
    parts.emplace_back(is_and ? "FALSE" : "TRUE");
  }
  parts.push_back(joined(args));
  return choice(parts, kBool);
}

// Where NULL counts as false, a guard need not be written twice, which nested CASEs would multiply.
std::string ExprWriter::truth(const Expr* expr) {
  const bool is_and = expr->kind == ExprKind::And;
  if ((!is_and && expr->kind != ExprKind::Or) || dialect_ == Postgres || expr->is_volatile() ||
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

std::string ExprWriter::comparison(const Expr* expr) {
  const Expr* left = expr->args[0];
  const Expr* right = expr->args[1];
  if (!is_strict(expr->comparison) && (right->is_true() || right->is_false())) {
    return absl::StrCat(operand(left), expr->is(Comparison::Distinct) ? " IS NOT " : " IS ",
                        value(right));
  }
  return absl::StrCat(comparand(left), kComparisons[static_cast<size_t>(expr->comparison)],
                      comparand(right));
}

std::string ExprWriter::case_when(const Expr* expr) {
  const ExprList args = expr->args;
  if (args.size() == 3 && args[0]->is(Comparison::Equal) && args[1]->is_null() &&
      args[0]->args[0] == args[2]) {
    return absl::StrCat("NULLIF(", list(args[0]->args), ")");
  }
  if (dialect_ == DuckDb && divides_as_ieee(expr)) {
    return absl::StrCat("(", operand(args[2]->args[0]), " / ", operand(args[2]->args[1]), ")");
  }
  std::vector<std::string> parts;
  for (const Expr* arg : args) {
    const bool is_condition = parts.size() % 2 == 0 && parts.size() + 1 < args.size();
    parts.push_back(is_condition ? truth(arg) : value(arg));
  }
  if (args.back()->is_null()) parts.pop_back();
  return choice(parts, expr->type);
}

// DataFusion may take the branch of a condition that is NULL. It also turns a choice among booleans
// into ANDs and ORs, which loses a default of NULL and evaluates every branch.
std::string ExprWriter::choice(std::span<const std::string> parts, DataType type) const {
  const bool counts = dialect_ == DataFusion && type == kBool;
  const auto result = [&](const std::string& text) {
    return counts ? cast_to(text, kInt32) : text;
  };
  const bool takes_shortcut = dialect_ == DataFusion && parts.size() == 2;
  std::string text = "CASE";
  for (; parts.size() >= 2; parts = parts.subspan(2)) {
    absl::StrAppend(
        &text, " WHEN ",
        dialect_ == DataFusion ? absl::StrCat("COALESCE(", parts[0], ", FALSE)") : parts[0],
        " THEN ", result(parts[1]));
  }
  if (!parts.empty()) absl::StrAppend(&text, " ELSE ", result(parts[0]));
  // Its short cut for a lone branch fails on a constant condition.
  text += takes_shortcut ? " WHEN FALSE THEN NULL END" : " END";
  return counts ? cast_to(text, kBool) : text;
}

std::string ExprWriter::list(ExprList exprs) {
  return absl::StrJoin(exprs, ", ",
                       [&](std::string* out, const Expr* expr) { *out += value(expr); });
}

}  // namespace sextant::sql_out
