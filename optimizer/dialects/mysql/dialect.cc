// MySQL's SQL is read, and never written.

#include "optimizer/dialects/dialect.h"

#include <absl/strings/str_cat.h>

#include <array>

#include "optimizer/dialects/reader.h"
#include "optimizer/types/decimal.h"

namespace sextant::mysql {
namespace {

constexpr auto kOperators = std::to_array<InfixOperator>(
    {{"div", sql::Precedence::Product}, {"mod", sql::Precedence::Product}});
constexpr auto kTypes = std::to_array<TypeWord>({{"decimal", DataType::decimal(10, 0)},
                                                 {"float", kFloat32},
                                                 {"real", kFloat64},
                                                 {"signed", kInt64}});

constexpr Syntax kSyntax{.backslash_escapes = "bnrt0",
                         .has_hash_comments = true,
                         .has_logical_symbols = true,
                         .has_open_operators = false,
                         .operators = kOperators,
                         .folds_names = false,
                         .null_order = NullOrder::Least,
                         .types = kTypes};

class MySqlReader final : public Reader {
 public:
  MySqlReader()
      : Reader("mysql", {.coercion = {.reals = sql::CoercionRules::Reals::Never},
                         .exponent_makes_float = true}) {}

  Meaning meaning_of(std::string_view name) const override {
    static const Vocabulary kWords = vocabulary(
        {"like round"},
        "+ - div % mod log lpad rpad concat length greatest least left right btrim ltrim rtrim");
    return look_up(kWords, name);
  }

  const Expr* call(const ExprKit& kit, std::string_view name, ExprVector args) const override {
    if ((name == "+" || name == "-") && args.size() == 2 &&
        args[0]->type.is_numeric() != args[1]->type.is_numeric() &&
        (args[0]->type.is_point_in_time() || args[1]->type.is_point_in_time())) {
      refuse("arithmetic on a date and a number");
    }
    return Reader::call(kit, name == "length" ? "octet_length" : name, std::move(args));
  }

  DataType average_type(DataType /*mean*/, DataType averaged) const override {
    return with_added_places(averaged);
  }

 private:
  const Expr* divide(const ExprKit& kit, const Expr* dividend, const Expr* divisor) const override {
    if (dividend->type.is_float() || divisor->type.is_float())
      return kit.apply("/", {dividend, unless_zero(kit, divisor)});
    const Expr* quotient = kit.apply(
        "/", {kit.coercion.cast(dividend, as_decimal(dividend->type)), unless_zero(kit, divisor)});
    return kit.exprs.cast(quotient, with_added_places(dividend->type));
  }

  // MySQL's weeks start on Sunday, and its microseconds leave out the seconds.
  const Expr* field(const ExprKit& kit, std::string_view name, const Expr* source) const override {
    const Expr* value = Reader::field(kit, name, source);
    const std::optional<TimeField> known = find_time_field(name);
    if (known == TimeField::Week || known < TimeField::Second)
      refuse(absl::StrCat("the field ", name));
    return value;
  }

  // A start of 0, or one before the beginning of the text, gives an empty string.
  ExprVector odd_starts(const ExprKit& kit, const Expr* start, const Expr* from_end,
                        const Expr* past_end) const override {
    const auto is = [&](const Expr* place, Comparison op, int64_t number) {
      return kit.coercion.compare(op, place, kit.integer(number));
    };
    return {is(from_end, Comparison::Less, 1), past_end, is(start, Comparison::Less, 0), from_end,
            is(start, Comparison::Equal, 0),   past_end};
  }

  bool prints_alike(DataType type) const override {
    return type != kBool && type != kTimestamp && type != kTime && Reader::prints_alike(type);
  }
};

class MySql final : public Dialect {
 public:
  std::string_view name() const override { return "mysql"; }
  const Syntax& syntax() const override { return kSyntax; }
  const Reader& reader() const override { return reader_; }
  const Target* target() const override { return nullptr; }

 private:
  MySqlReader reader_;
};

}  // namespace
}  // namespace sextant::mysql

const sextant::Dialect& sextant::mysql_dialect() {
  static const mysql::MySql kDialect;
  return kDialect;
}
