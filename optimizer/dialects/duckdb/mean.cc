// Computes DuckDB's avg from a sum and a count, exactly to the last digit.
//
// DuckDB divides the sum of exact numbers, without its decimal point, by the count times a power of
// ten. It does so in the 64 bits of an x86 long double, and rounds that again to a double's 53. A
// division of doubles rounds once, so about one large group in 2,000 would differ. The SQL below
// takes the same two steps, the first in integers.

#include <absl/strings/str_cat.h>

#include "optimizer/dialects/duckdb/duckdb.h"

namespace sextant::duckdb {
namespace {

// Returns the SQL that computes the quotient. It follows the start of a list of one struct, which
// has the sum as text in `s` and the count in `n`. Values beyond 63 bits use a plain division,
// since the shift would overflow.
std::string quotient_of_list(bool rounds_twice) {
  constexpr std::string_view kShift = "(63 - floor(log2(abs(p.u) / p.d)))::INTEGER";
  const std::string twice = absl::StrCat(
      "CASE WHEN p.u = 0 OR abs(p.u) >= 9e18 OR p.d >= 2e18 THEN p.u / p.d ELSE sign(p.u) * "
      "(((abs(p.u) << (",
      kShift, " + 1)) + p.d) // (2 * p.d))::DOUBLE / pow(2, ", kShift, ") END");
  return absl::StrCat(
      "))], lambda t: struct_pack(u := replace(t.s, '.', '')::HUGEINT, "
      "d := t.n * pow(10, length(split_part(t.s, '.', 2)))::HUGEINT)), lambda p: ",
      rounds_twice ? twice : "p.u / p.d", ")[1]");
}

}  // namespace

std::optional<BinaryText> mean_from_parts(DataType averaged, Certainty certainty) {
  // DuckDB averages values that it stores in two bytes by a plain division of doubles.
  constexpr int kDigitsInTwoBytes = 4;
  constexpr int kSurelyWider = 9;
  constexpr int kLargestScale = 18;
  static const std::string kRoundedOnce = quotient_of_list(false);
  static const std::string kRoundedTwice = quotient_of_list(true);

  if (certainty == Certainty::Guess || !averaged.is_numeric()) return {};
  if (averaged.is_float() || averaged == kInt16) return BinaryText{"((", ") / (", "))"};
  const bool is_decimal = averaged.id == TypeId::Decimal;
  if (is_decimal && (averaged.scale > kLargestScale ||
                     (certainty != Certainty::Exact && averaged.precision <= kSurelyWider))) {
    return {};
  }
  return BinaryText{
      "list_transform(list_transform([struct_pack(s := (", ")::VARCHAR, n := (",
      is_decimal && averaged.precision <= kDigitsInTwoBytes ? kRoundedOnce : kRoundedTwice};
}

}  // namespace sextant::duckdb
