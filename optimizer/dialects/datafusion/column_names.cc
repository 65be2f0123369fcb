#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "optimizer/dialects/datafusion/datafusion.h"
#include "optimizer/dialects/expression_names.h"

namespace sextant::datafusion {
namespace {

namespace ast = sql::ast;

class DataFusionNamer final : public ExpressionNamer {
 public:
  explicit DataFusionNamer(ColumnLookup lookup) : lookup_(lookup) {}

 private:
  std::string column(const ast::ColumnRef& column) override {
    const std::optional<ColumnInfo> found = lookup_(column);
    if (!found || found->qualifier.empty()) return unknown();
    return absl::StrCat(found->qualifier, ".", found->name);
  }

  // A double is shown without the zeros at its end.
  std::string number(std::string_view digits) override {
    if (!digits.contains('.')) return absl::StrCat("Int64(", digits, ")");
    digits = digits.substr(0, digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.remove_suffix(1);
    return absl::StrCat("Float64(", digits, ")");
  }

  std::string string(std::string_view text) override {
    return absl::StrCat("Utf8(\"", text, "\")");
  }

  std::string infix(const std::string& left, std::string_view op,
                    const std::string& right) override {
    return absl::StrCat(left, " ", op, " ", right);
  }

  // Only these functions are named, since DataFusion may show an alias under its main name.
  std::string call(const ast::Call& call) override {
    constexpr std::array kAggregates{"avg", "count", "max", "median", "min", "stddev", "sum"};
    constexpr std::array kScalars{"abs",    "coalesce", "concat", "lower",
                                  "nullif", "round",    "substr", "upper"};
    const std::string_view name = call.function.text;
    if (name == "count" && call.star) return "count(*)";
    if (std::ranges::contains(kScalars, name))
      return absl::StrCat(name, "(", listed(call.args, ","), ")");
    if (!std::ranges::contains(kAggregates, name) || call.args.size() != 1) return unknown();
    return absl::StrCat(name, call.distinct ? "(DISTINCT " : "(", text_of(*call.args[0]), ")");
  }

  std::string choice(const ast::Case& node) override {
    std::string text = "CASE";
    for (size_t i = 0; i < node.branches.size(); i += 2) {
      absl::StrAppend(&text, " WHEN ", text_of(*node.branches[i]), " THEN ",
                      text_of(*node.branches[i + 1]));
    }
    if (node.otherwise != nullptr) absl::StrAppend(&text, " ELSE ", text_of(*node.otherwise));
    return text + " END";
  }

  std::string cast(const ast::Cast& node) override { return text_of(*node.arg); }

  ColumnLookup lookup_;
};

}  // namespace

std::optional<std::string> column_name(const ast::Expr& expr, ColumnLookup lookup) {
  const auto* column = expr.as<ast::ColumnRef>();
  if (column == nullptr) return DataFusionNamer(lookup).name_of(expr);
  return lookup(*column).transform([](const ColumnInfo& info) { return std::string(info.name); });
}

}  // namespace sextant::datafusion
