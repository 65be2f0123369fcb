// Spark's expressions in Sextant's terms.

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/dialects/spark/spark.h"
#include "optimizer/types/decimal.h"

namespace sextant::spark {
namespace {

constexpr int kLeastScale = 6;

// Past 38 digits Spark gives up decimal places.
DataType adjusted_decimal(int whole, int scale) {
  if (whole + scale <= kMaxDecimalDigits) return DataType::decimal(whole + scale, scale);
  return DataType::decimal(kMaxDecimalDigits,
                           std::max(kMaxDecimalDigits - whole, std::min(scale, kLeastScale)));
}

class SparkReader final : public Reader {
 public:
  SparkReader()
      : Reader("spark", {.coercion = {.reals = sql::CoercionRules::Reals::Never},
                         .exponent_makes_float = true,
                         .rows_are_values = true,
                         .casts_cut_text = false}) {}

  Meaning meaning_of(std::string_view name) const override {
    static const Vocabulary kWords =
        vocabulary({kBorrowedWords, "% mod like ilike every width_bucket split_part"},
                   "* div - log concat round date_part date_trunc left right btrim ltrim rtrim");
    return look_up(kWords, name);
  }

  const Expr* call(const ExprKit& kit, std::string_view name, ExprVector args) const override {
    if (name != "*" || args.size() != 2) return Reader::call(kit, name, std::move(args));
    const Expr* product = kit.apply("*", {args[0], args[1]});
    const std::optional<DataType> a = own_type(args[0]);
    const std::optional<DataType> b = own_type(args[1]);
    if (product->type.id != TypeId::Decimal || !a || !b) return product;
    return kit.exprs.cast(product, adjusted_decimal(integer_digits(*a) + integer_digits(*b) + 1,
                                                    a->scale + b->scale));
  }

  const Expr* cast(const ExprKit& kit, const Expr* arg, DataType type) const override {
    const bool truncates = type.is_integer() && (arg->type.is_float() || arg->type.scale > 0);
    return Reader::cast(kit, truncates ? kit.apply("trunc", {arg}) : arg, type);
  }

  DataType average_type(DataType /*mean*/, DataType averaged) const override {
    return averaged.is_integer() ? kFloat64 : with_added_places(averaged);
  }

 private:
  // Returns the decimal type that Spark gives the number, if that is known. A computed type of 38
  // digits in Sextant, such as that of a sum, may be narrower in Spark.
  static std::optional<DataType> own_type(const Expr* number) {
    if (!number->type.is_numeric()) return {};
    if (number->type.is_integer() && is_positive_literal(number)) {
      return DataType::decimal(static_cast<int>(number->value->to_string().size()), 0);
    }
    const DataType type = as_decimal(number->type);
    if (type.precision == kMaxDecimalDigits && number->kind != ExprKind::Cast) return {};
    return type;
  }

  // The scale of a quotient of decimals follows from the digits of their types.
  const Expr* divide(const ExprKit& kit, const Expr* dividend, const Expr* divisor) const override {
    if (dividend->type.is_float() || divisor->type.is_float() ||
        (dividend->type.is_integer() && divisor->type.is_integer())) {
      return kit.apply(
          "/", {kit.coercion.cast(dividend, kFloat64), kit.coercion.cast(divisor, kFloat64)});
    }
    const Expr* quotient = kit.apply("/", {dividend, divisor});
    const std::optional<DataType> above = own_type(dividend);
    const std::optional<DataType> below = own_type(divisor);
    if (!above || !below) return quotient;
    const int scale = std::max(kLeastScale, above->scale + below->precision + 1);
    const DataType type = adjusted_decimal(integer_digits(*above) + below->scale, scale);
    return type.scale >= quotient->type.scale ? quotient : kit.exprs.cast(quotient, type);
  }

  // In ANSI mode, which is its default, Spark raises an error on division by zero.
  const Expr* unless_zero(const ExprKit& /*kit*/, const Expr* divisor) const override {
    return divisor;
  }

  // Spark's seconds have a fraction, and it counts the days of the week from 1.
  const Expr* field(const ExprKit& kit, std::string_view name, const Expr* source) const override {
    const std::optional<TimeField> known = find_time_field(name);
    if (known == TimeField::Second) return exact_field(kit, name, source);
    const Expr* value = Reader::field(kit, name, source);
    return known == TimeField::DayOfWeek ? kit.apply("+", {value, kit.integer(1)}) : value;
  }

  // Spark treats a start of 0 as 1.
  ExprVector odd_starts(const ExprKit& kit, const Expr* start, const Expr* from_end,
                        const Expr* past_end) const override {
    ExprVector branches = Reader::odd_starts(kit, start, from_end, past_end);
    branches.push_back(kit.coercion.compare(Comparison::Equal, start, kit.integer(0)));
    branches.push_back(kit.integer(1));
    return branches;
  }
};

}  // namespace

const Reader& reader() {
  static const SparkReader kReader;
  return kReader;
}

}  // namespace sextant::spark
