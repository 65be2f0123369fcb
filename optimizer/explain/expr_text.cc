#include "optimizer/explain/expr_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "optimizer/types/printable.h"
#include "optimizer/types/work_meter.h"

namespace sextant {
namespace {

// A longer list is cut short.
constexpr size_t kMaxShownTerms = 12;

std::string literal_text(const Value& value) {
  const DataType type = value.type();
  if (value.is_null() || type.is_numeric() || type == kBool) return value.to_string();
  return absl::StrCat("'", absl::Utf8SafeCEscape(value.to_string()), "'");
}

bool needs_parentheses(const Expr* expr) {
  expr = without_conversion(expr);
  if (expr->native() != nullptr) return expr->native()->cohesion < Cohesion::Atom;
  switch (expr->kind) {
    case ExprKind::Call: return !expr->function->infix.empty() && expr->args.size() == 2;
    case ExprKind::Compare:
    case ExprKind::InList:
    case ExprKind::IsNull:
    case ExprKind::Not:
    case ExprKind::And:
    case ExprKind::Or: return true;
    default: return false;
  }
}

}  // namespace

std::string display_name(std::string_view name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (std::ranges::all_of(name, is_plain)) return std::string(name);
  return absl::StrCat("\"", absl::Utf8SafeCEscape(name), "\"");
}

ExprText::ExprText(const ExprFactory& exprs, const ColumnSet& shown) : exprs_(&exprs) {
  absl::flat_hash_map<std::string_view, std::string_view> sole_qualifier;
  absl::flat_hash_set<std::string_view> shared_names;
  for (const ColumnId column : shown) {
    const ColumnInfo& info = exprs.info(column);
    if (sole_qualifier.try_emplace(info.name, info.qualifier).first->second != info.qualifier) {
      shared_names.insert(info.name);
    }
  }
  absl::flat_hash_map<std::string, int> uses;
  for (const ColumnId column : shown) {
    const ColumnInfo& info = exprs.info(column);
    std::string name =
        info.name.empty() || info.name == "?column?" ? "expr" : display_name(info.name);
    if (shared_names.contains(info.name) && !info.qualifier.empty()) {
      name = absl::StrCat(display_name(info.qualifier), ".", name);
    }
    exprs.charge_mention(name.size());
    const int use = ++uses[name];
    names_[column] = use == 1 ? name : absl::StrCat(name, "#", use);
  }
}

std::string ExprText::operator()(ColumnId column) const {
  const std::string& name = names_.at(column);
  exprs_->charge_mention(name.size());
  return name;
}

std::string ExprText::operator()(const Expr* expr) const {
  // The output is charged to the planning limits, since a shared subexpression is written at each
  // use and copied into every expression around it.
  constexpr size_t kTypicalTermBytes = 8;
  exprs_->charge_mention(kTypicalTermBytes);
  count_work(expr->size);
  const ExprList args = expr->args;
  switch (expr->kind) {
    case ExprKind::Column: return (*this)(expr->column);
    case ExprKind::Literal: return literal_text(exprs_->mention(expr));
    case ExprKind::Parameter: return absl::StrCat("$", expr->parameter);
    case ExprKind::Cast: return absl::StrCat(operand(args[0]), "::", expr->type.name());
    case ExprKind::IsNull: return operand(args[0]) + " IS NULL";
    case ExprKind::And: return conjunction(args);
    case ExprKind::Or: return joined(args, " OR ");
    case ExprKind::Case: return case_text(expr);
    case ExprKind::Coalesce: return absl::StrCat("coalesce(", list(args), ")");
    case ExprKind::Compare:
      return absl::StrCat(operand(args[0]), " ", spelling(expr->comparison), " ", operand(args[1]));
    case ExprKind::InList:
      return absl::StrCat(operand(args[0]), " IN (", joined(args.subspan(1), ", "), ")");
    case ExprKind::Not:
      if (args[0]->kind == ExprKind::IsNull) return operand(args[0]->args[0]) + " IS NOT NULL";
      return "NOT " + operand(args[0]);
    case ExprKind::Call: break;
  }
  if (expr->native() != nullptr) return native_text(*expr->native(), args);
  if (!needs_parentheses(expr)) return absl::StrCat(expr->function->name, "(", list(args), ")");
  return absl::StrCat(operand(args[0]), " ", expr->function->infix, " ", operand(args[1]));
}

std::string ExprText::operator()(const SortKey& key) const {
  std::string text = (*this)(key.column);
  if (key.direction == Direction::Clustered) return text + " CLUSTERED";
  const bool descending = key.direction == Direction::Descending;
  if (descending) text += " DESC";
  if (key.nulls_first != descending) text += key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  return text;
}

std::string ExprText::operator()(const Assignment& assignment) const {
  return absl::StrCat((*this)(assignment.column), " := ", (*this)(assignment.expr));
}

std::string ExprText::operator()(const AggregateCall& call) const {
  std::string text =
      absl::StrCat((*this)(call.column), " := ", call.function->name, "(",
                   call.distinct ? "DISTINCT " : "", call.args.empty() ? "*" : list(call.args));
  if (!call.order.empty()) absl::StrAppend(&text, " ORDER BY ", list(call.order));
  text += ")";
  if (call.function->native != nullptr && call.function->trait == AggregateTrait::None)
    text =
        absl::StrCat((*this)(call.column), " := ", native_text(*call.function->native, call.args));
  if (call.filter != nullptr) absl::StrAppend(&text, " FILTER (", (*this)(call.filter), ")");
  return text;
}

std::string ExprText::operator()(const WindowCall& call) const {
  const std::string_view name =
      call.function != nullptr ? call.function->name : call.aggregate->name;
  const NativeCall* native =
      call.function != nullptr ? call.function->native : call.aggregate->native;
  std::string text =
      absl::StrCat((*this)(call.column), " := ",
                   native != nullptr ? native_text(*native, call.args)
                                     : absl::StrCat(name, "(", list(call.args), ")"));
  if (call.filter != nullptr) absl::StrAppend(&text, " FILTER (", (*this)(call.filter), ")");
  const auto& [unit, start, end, written, excludes] = call.frame;
  if (!written.empty()) return absl::StrCat(text, " ", native_text({.tail = written}, {}));
  if (unit == FrameUnit::Range && start.edge == FrameEdge::UnboundedPreceding &&
      end.edge == FrameEdge::CurrentRow) {
    return text;
  }
  constexpr std::array kUnits{"ROWS", "RANGE", "GROUPS"};
  return absl::StrCat(text, " ", kUnits.at(std::to_underlying(unit)), " BETWEEN ",
                      frame_bound(start), " AND ", frame_bound(end));
}

std::string ExprText::conjunction(ExprList conditions) const {
  return conditions.size() == 1 ? (*this)(conditions[0]) : joined(conditions, " AND ");
}

std::string ExprText::operand(const Expr* expr) const {
  return needs_parentheses(expr) ? absl::StrCat("(", (*this)(expr), ")") : (*this)(expr);
}

std::string ExprText::joined(ExprList exprs, std::string_view separator) const {
  std::string text;
  for (const Expr* expr : exprs.first(std::min(exprs.size(), kMaxShownTerms))) {
    const bool is_connective = expr->kind == ExprKind::And || expr->kind == ExprKind::Or;
    absl::StrAppend(&text, text.empty() ? "" : separator,
                    is_connective ? operand(expr) : (*this)(expr));
  }
  if (exprs.size() > kMaxShownTerms) {
    absl::StrAppend(&text, separator, "... ", exprs.size() - kMaxShownTerms, " more");
  }
  return text;
}

std::string ExprText::native_text(const NativeCall& call, ExprList args) const {
  std::string text;
  const auto add = [&](std::string_view piece) {
    exprs_->charge_mention(piece.size());
    text += printable(absl::StrReplaceAll(piece, {{"\n", "\\n"}, {"\t", "\\t"}}));
  };
  for (size_t i = 0; i < args.size(); ++i) {
    add(call.holes[i].before);
    text += call.holes[i].least == Cohesion::Loose ? (*this)(args[i]) : operand(args[i]);
  }
  add(call.tail);
  return text;
}

std::string ExprText::case_text(const Expr* expr) const {
  std::string text = "CASE";
  for (size_t i = 0; i + 1 < expr->args.size(); i += 2) {
    absl::StrAppend(&text, " WHEN ", (*this)(expr->args[i]), " THEN ", (*this)(expr->args[i + 1]));
  }
  if (!expr->args.back()->is_null()) absl::StrAppend(&text, " ELSE ", (*this)(expr->args.back()));
  return text + " END";
}

std::string ExprText::frame_bound(const FrameBound& bound) const {
  switch (bound.edge) {
    case FrameEdge::UnboundedPreceding: return "UNBOUNDED PRECEDING";
    case FrameEdge::Preceding: return operand(bound.offset) + " PRECEDING";
    case FrameEdge::CurrentRow: return "CURRENT ROW";
    case FrameEdge::Following: return operand(bound.offset) + " FOLLOWING";
    case FrameEdge::UnboundedFollowing: break;
  }
  return "UNBOUNDED FOLLOWING";
}

}  // namespace sextant
