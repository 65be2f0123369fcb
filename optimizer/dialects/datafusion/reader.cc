// DataFusion's expressions in Sextant's terms.

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/dialects/datafusion/datafusion.h"
#include "optimizer/types/decimal.h"

namespace sextant::datafusion {
namespace {

class DataFusionReader final : public Reader {
 public:
  DataFusionReader()
      : Reader("datafusion", {.coercion = {.reals = sql::CoercionRules::Reals::Never},
                              .exponent_makes_float = true,
                              .fraction_makes_float = true,
                              .rows_are_values = true,
                              .casts_cut_text = false}) {}

  Meaning meaning_of(std::string_view name) const override {
    static const Vocabulary kWords = vocabulary(
        {"|| & | % like ilike cbrt length translate make_date random bool_and bool_or "
         "stddev covar_pop covar_samp left right btrim ltrim rtrim starts_with ends_with "
         "substr substring string_agg"},
        "- ^ concat round date_part date_trunc");
    return look_up(kWords, name);
  }

  const Expr* call(const ExprKit& kit, std::string_view name, ExprVector args) const override {
    return Reader::call(kit, name == "^" ? "#" : name, std::move(args));
  }

  const Expr* cast(const ExprKit& kit, const Expr* arg, DataType type) const override {
    const bool truncates = type.is_integer() && (arg->type.is_float() || arg->type.scale > 0);
    return Reader::cast(kit, truncates ? kit.apply("trunc", {arg}) : arg, type);
  }

  // An average of decimals has four more places than its argument. DataFusion truncates it there,
  // while Sextant rounds.
  DataType average_type(DataType /*mean*/, DataType averaged) const override {
    return averaged.is_integer() ? kFloat64 : with_added_places(averaged);
  }

 private:
  // A quotient of decimals is cut off after four more places than the dividend has.
  const Expr* divide(const ExprKit& kit, const Expr* dividend, const Expr* divisor) const override {
    const Expr* quotient = kit.apply("/", {dividend, divisor});
    if (quotient->type.id != TypeId::Decimal) return quotient;
    return kit.apply("trunc", {quotient, kit.integer(with_added_places(dividend->type).scale)});
  }

  bool propagates_null() const override { return false; }

  bool prints_alike(DataType type) const override {
    return type != kTimestamp && Reader::prints_alike(type);
  }
};

}  // namespace

const Reader& reader() {
  static const DataFusionReader kReader;
  return kReader;
}

}  // namespace sextant::datafusion
