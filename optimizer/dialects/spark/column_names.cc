#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "optimizer/dialects/expression_names.h"
#include "optimizer/dialects/spark/spark.h"

namespace sextant::spark {
namespace {

namespace ast = sql::ast;

// Whether Spark names a column after this call as it is written. It may show any other call under
// another name, or with its default arguments filled in.
bool is_shown_as_written(std::string_view function, size_t arguments) {
  constexpr std::array kOfOne{"abs",   "avg",    "count", "day",        "length", "lower",
                              "max",   "mean",   "min",   "month",      "sqrt",   "sum",
                              "upper", "stddev", "year",  "stddev_samp"};
  if (function == "coalesce" || function == "concat") return true;
  if (arguments == 2) return function == "round" || function == "nullif";
  if (arguments == 3) return function == "substr" || function == "substring";
  return arguments == 1 && std::ranges::contains(kOfOne, function);
}

class SparkNamer final : public ExpressionNamer {
 public:
  explicit SparkNamer(ColumnLookup lookup) : lookup_(lookup) {}

 private:
  std::string column(const ast::ColumnRef& column) override {
    return lookup_(column) ? std::string(column.path.back().written) : unknown();
  }

  std::string string(std::string_view text) override { return std::string(text); }

  std::string call(const ast::Call& call) override {
    const std::string_view name = call.function.text;
    if (name == "count" && call.star) return "count(1)";
    if (!is_shown_as_written(name, call.args.size())) return unknown();
    return absl::StrCat(name, call.distinct ? "(DISTINCT " : "(", listed(call.args, ", "), ")");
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

  std::string cast(const ast::Cast& /*node*/) override { return unknown(); }

  ColumnLookup lookup_;
};

}  // namespace

// A cast of a column keeps the column's name.
std::optional<std::string> column_name(const ast::Expr& expr, ColumnLookup lookup) {
  const auto* cast = expr.as<ast::Cast>();
  const auto* column = (cast != nullptr ? *cast->arg : expr).as<ast::ColumnRef>();
  if (column != nullptr) return std::string(column->path.back().written);
  return SparkNamer(lookup).name_of(expr);
}

}  // namespace sextant::spark
