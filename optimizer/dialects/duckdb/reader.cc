// DuckDB's expressions in Sextant's terms.

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <limits>

#include "optimizer/dialects/duckdb/duckdb.h"
#include "optimizer/types/decimal.h"

namespace sextant::duckdb {
namespace {

class DuckDbReader final : public Reader {
 public:
  DuckDbReader()
      : Reader("duckdb", {.coercion = {.reals = sql::CoercionRules::Reals::Always,
                                       .text_keeps_its_digits = false},
                          .exponent_makes_float = true,
                          .length_makes_float = true,
                          .rows_are_values = true,
                          .casts_cut_text = false}) {}

  Meaning meaning_of(std::string_view name) const override {
    static const Vocabulary kWords = vocabulary(
        {kBorrowedWords,
         "- ^ | >> trunc log gcd lcm left right btrim ltrim rtrim starts_with ends_with ascii "
         "chr make_time make_timestamp string_agg quantile_cont"},
        "concat // % mod ** like ilike round date_part date_trunc");
    return look_up(kWords, name);
  }

  const Expr* call(const ExprKit& kit, std::string_view name, ExprVector args) const override {
    // DuckDB's LIKE has no escape character unless the query names one.
    if (name.ends_with("like") && args.size() == 2 &&
        (!args[1]->is_literal() || args[1]->value->to_string().contains('\\'))) {
      args.push_back(kit.exprs.literal(Value::string("")));
    }
    return Reader::call(kit, name == "**" ? "power" : name, std::move(args));
  }

  DataType average_type(DataType /*mean*/, DataType /*averaged*/) const override {
    return kFloat64;
  }

  void check_aggregate(std::string_view name, DataType argument) const override {
    if ((name == "median" || name == "quantile_cont") && argument.scale > 0)
      refuse("a quantile of decimals");
  }

 private:
  // DuckDB follows IEEE 754: x / 0 is an infinity of the dividend's sign, and 0 / 0 is NaN.
  const Expr* divide(const ExprKit& kit, const Expr* dividend, const Expr* divisor) const override {
    const bool is_safe = is_positive_literal(divisor);
    dividend = kit.coercion.cast(dividend, kFloat64);
    divisor = kit.coercion.cast(divisor, kFloat64);
    if (is_safe) return kit.apply("/", {dividend, divisor});
    dividend = kit.draft.once(dividend);
    divisor = kit.draft.once(divisor);
    const Expr* infinity =
        kit.exprs.literal(Value::floating(kFloat64, std::numeric_limits<double>::infinity()));
    return kit.coercion.case_when({kit.coercion.compare(Comparison::Equal, divisor, kit.integer(0)),
                                   kit.apply("*", {dividend, infinity}),
                                   kit.apply("/", {dividend, divisor})});
  }

  const Expr* divide_wholly(const ExprKit& kit, const Expr* dividend,
                            const Expr* divisor) const override {
    // A value that is an integer in DuckDB, such as a sum, may be a decimal or a double in Sextant.
    const auto may_be_integer = [](const Expr* operand) {
      return operand->type.is_float() ? operand->kind == ExprKind::Call : operand->type.scale == 0;
    };
    if (!dividend->type.is_integer() || !divisor->type.is_integer()) {
      if (may_be_integer(dividend) && may_be_integer(divisor))
        refuse("// on a value that may or may not be an integer");
      dividend = kit.coercion.cast(dividend, kFloat64);
    }
    return kit.apply("/", {dividend, unless_zero(kit, divisor)});
  }

  bool propagates_null() const override { return false; }
};

}  // namespace

const Reader& reader() {
  static const DuckDbReader kReader;
  return kReader;
}

}  // namespace sextant::duckdb
