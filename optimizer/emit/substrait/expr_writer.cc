#include "optimizer/emit/substrait/expr_writer.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <ranges>

#include "optimizer/ir/engine_conditions.h"
#include "optimizer/substrait/names.h"

namespace sextant::substrait {
namespace {

// Bounds the size of the output, which can grow exponentially: a shared subexpression is written
// out at each use, and some translations repeat an argument.
constexpr size_t kMaxWrittenTerms = 2'000'000;
constexpr size_t kTermBytes = 64;

}  // namespace

bool is_among(std::string_view name, std::string_view names) {
  const auto words = absl::StrSplit(names, ' ');
  return absl::c_linear_search(words, name);
}

void ExprWriter::read_from(ColumnList fields) {
  positions_.clear();
  for (int position = 0; const ColumnId column : fields) positions_.emplace(column, position++);
}

Term ExprWriter::write(const Expr* expr) {
  if (++written_ > kMaxWrittenTerms) refuse("expressions of this size");
  exprs_.charge_mention(kTermBytes);
  switch (expr->kind) {
    case ExprKind::Column: return field_term(positions_.at(expr->column), expr->type);
    case ExprKind::Literal: return literal_term(exprs().mention(expr));
    case ExprKind::Parameter: return parameter(expr);
    case ExprKind::Call: return call(expr);
    case ExprKind::Cast:
      return expr->args[0]->type.id == TypeId::Null ? literal_term(Value::null(expr->type))
                                                    : cast(expr);
    case ExprKind::Compare: return comparison(expr);
    case ExprKind::InList: return in_list_term(write(expr->args));
    case ExprKind::IsNull: return test("is_null:any", write(expr->args));
    case ExprKind::Not:
      if (expr->args[0]->kind == ExprKind::IsNull) {
        return test("is_not_null:any", write(expr->args[0]->args));
      }
      return scalar({"boolean", "not:bool", write(expr->args), kBool});
    case ExprKind::And:
    case ExprKind::Or: return connective(expr);
    case ExprKind::Case: return case_when(expr->args);
    case ExprKind::Coalesce: return coalesce(expr);
  }
  std::unreachable();
}

Terms ExprWriter::write(ExprList exprs) {
  Terms written;
  written.reserve(exprs.size());
  for (const Expr* expr : exprs) written.push_back(write(expr));
  return written;
}

Term ExprWriter::is_true(const Expr* condition) {
  return test("is_true:bool", terms(write(condition)));
}

v1::SortField ExprWriter::sort_field(SortKey key) {
  using Sort = v1::SortField;
  Sort sort;
  *sort.mutable_expr() = write(exprs_.column(key.column)).message;
  if (key.direction == Direction::Descending) {
    sort.set_direction(key.nulls_first ? Sort::SORT_DIRECTION_DESC_NULLS_FIRST
                                       : Sort::SORT_DIRECTION_DESC_NULLS_LAST);
  } else {
    sort.set_direction(key.nulls_first ? Sort::SORT_DIRECTION_ASC_NULLS_FIRST
                                       : Sort::SORT_DIRECTION_ASC_NULLS_LAST);
  }
  return sort;
}

Term ExprWriter::scalar(Invocation call) {
  Term term{.type = call.result};
  write_call(std::move(call), *term.message.mutable_scalar_function());
  return term;
}

Term ExprWriter::test(std::string name, Terms args) {
  return scalar({"comparison", std::move(name), std::move(args), kBool, {}, {}, true});
}

Term ExprWriter::comparison(const Expr* expr) {
  const Comparison op = expr->comparison;
  const Expr* right = expr->args[1];
  if (!is_strict(op) && (right->is_true() || right->is_false()) && has_truth_tests()) {
    return test(absl::StrCat(op == Comparison::Distinct ? "is_not_" : "is_",
                             right->is_true() ? "true:bool" : "false:bool"),
                terms(write(expr->args[0])));
  }
  const auto* spelling = std::ranges::find(kComparisonNames, op, &ComparisonName::op);
  std::string name = absl::StrCat(spelling->name, ":any_any");
  if (!is_strict(op)) return test(std::move(name), write(expr->args));
  return scalar({"comparison", std::move(name), write(expr->args), kBool});
}

Term ExprWriter::connective(const Expr* expr) {
  const ExprVector operands = guarded_operands(exprs_, expr);
  return scalar(
      {"boolean", expr->kind == ExprKind::And ? "and:bool" : "or:bool", write(operands), kBool});
}

// A consumer may evaluate all the arguments of coalesce(), but only the chosen branch of an
// if-then. So a COALESCE whose later arguments can fail, other than by overflow, is written as an
// if-then.
Term ExprWriter::coalesce(const Expr* expr) {
  const ExprList args = expr->args;
  if (args.size() == 1) return write(args[0]);
  if (std::ranges::none_of(args.subspan(1), has_limited_domain) || expr->is_volatile()) {
    return scalar({"comparison", "coalesce:any", write(args), expr->type});
  }
  ExprVector parts;
  for (const Expr* arg : args.first(args.size() - 1)) {
    parts.insert(parts.end(), {exprs_.negation(exprs_.is_null(arg)), arg});
  }
  parts.push_back(args.back());
  return case_when(parts);
}

// Anchors count from 1, since some consumers take 0 for none.
uint32_t ExprWriter::anchor(const Invocation& call) {
  const auto [extension, is_new_extension] =
      extensions_.try_emplace(call.extension, extensions_.size() + 1);
  if (is_new_extension) {
    v1::ExtensionUrn& urn = *plan_.add_extension_urns();
    urn.set_extension_urn_anchor(extension->second);
    urn.set_urn(call.extension.empty()
                    ? std::string(own_extension_)
                    : absl::StrCat(kStandardOwner, "functions_", call.extension));
  }
  const auto [function, is_new] =
      functions_.try_emplace({call.extension, call.name}, functions_.size() + 1);
  if (is_new) {
    v1::Declaration::Function& declared = *plan_.add_extensions()->mutable_extension_function();
    declared.set_extension_urn_reference(extension->second);
    declared.set_function_anchor(function->second);
    declared.set_name(call.name);
  }
  return function->second;
}

void ExprWriter::write_options(std::string_view options,
                               google::protobuf::RepeatedPtrField<v1::FunctionOption>& out) {
  for (const std::string_view option : absl::StrSplit(options, ' ', absl::SkipEmpty())) {
    const std::pair<std::string_view, std::string_view> choice = absl::StrSplit(option, '=');
    v1::FunctionOption& written = *out.Add();
    written.set_name(choice.first);
    written.add_preference(choice.second);
  }
}

}  // namespace sextant::substrait
