#include "optimizer/types/value.h"

#include <gtest/gtest.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <random>

#include "optimizer/types/calendar.h"
#include "optimizer/types/decimal.h"
#include "optimizer/types/error.h"
#include "optimizer/types/number_text.h"

namespace sextant {
namespace {

constexpr DataType kMoney = DataType::decimal(5, 2);
constexpr DataType kHuge = DataType::decimal(38, 0);

struct Spelling {
  DataType type;
  std::string_view text;
  std::string_view canonical;
};

TEST(Value, ReadsAndWritesAsPostgresDoes) {
  for (const auto& [type, text, canonical] : std::initializer_list<Spelling>{
           {kBool, " YES ", "true"},
           {kBool, "f", "false"},
           {kInt16, "-32768", "-32768"},
           {kInt64, " +7 ", "7"},
           {kMoney, "1.005", "1.01"},
           {kMoney, "-.005", "-0.01"},
           {kMoney, "1.5e2", "150.00"},
           {kMoney, "4e-3", "0.00"},
           {kMoney, "0e2000000000", "0.00"},
           {kHuge, "99999999999999999999999999999999999999",
            "99999999999999999999999999999999999999"},
           {kFloat64, "1e15", "1e+15"},
           {kFloat64, "0.00001", "1e-05"},
           {kFloat64, "123456.75", "123456.75"},
           {kFloat64, "-inf", "-Infinity"},
           {kFloat32, "0.1", "0.1"},
           {kBinary, "\\xDEad", "\\xdead"},
           {kDate, "2024-2-29", "2024-02-29"},
           {kDate, "20240229", "2024-02-29"},
           {kDate, "February 29, 2024", "2024-02-29"},
           {kDate, "29-feb-2024", "2024-02-29"},
           {kDate, "0044-03-15 BC", "0044-03-15 BC"},
           {kTime, "12:05 am", "00:05:00"},
           {kTimestamp, "1969-12-31T23:59:59.25+02", "1969-12-31 23:59:59.25"},
           {kTimestampTz, "2020-01-01 00:00:00+05:30", "2019-12-31 18:30:00+00"},
           {kInterval, "1.5 years 2 days 3:04", "1 year 6 mons 2 days 03:04:00"},
           {kInterval, "1.5 months", "1 mon 15 days"},
           {kInterval, "-1 day +2 hours", "-1 days +02:00:00"},
           {kInterval, "90 minutes ago", "-01:30:00"},
           {kInterval, "1-2", "1 year 2 mons"},
           {kInterval, "P1M2DT3M", "1 mon 2 days 00:03:00"},
       }) {
    EXPECT_EQ(Value::parse(type, text).to_string(), canonical) << text;
    EXPECT_EQ(Value::parse(type, canonical), Value::parse(type, text)) << text;
  }
}

TEST(Value, RefusesWhatIsMalformedAmbiguousOrTooLarge) {
  for (const auto& [type, text] : std::initializer_list<std::pair<DataType, std::string_view>>{
           {kBool, ""},
           {kInt16, "32768"},
           {kInt32, "1.0"},
           {kInt32, "+-1"},
           {kMoney, "999.995"},
           {kMoney, "1.2.3"},
           {kMoney, "."},
           {kHuge, "1e38"},
           {kFloat32, "1e39"},
           {kDate, "2023-02-29"},
           {kDate, "01/02/2020"},
           {kDate, "999999999999-01-01"},
           {kTime, "25:00"},
           {kInterval, ""},
           {kInterval, "1 fortnight"},
           {kInterval, "999999999999 years"}}) {
    EXPECT_THROW(Value::parse(type, text), Error) << text;
  }
}

TEST(Value, IdentityIsStricterThanEquality) {
  const Value month = Value::interval({.months = 1});
  const Value thirty_days = Value::interval({.days = 30});
  EXPECT_TRUE(compare(month, thirty_days) == 0);
  EXPECT_NE(month, thirty_days);
  EXPECT_NE(Value::floating(kFloat64, 0.0), Value::floating(kFloat64, -0.0));
  EXPECT_TRUE(compare(Value::floating(kFloat64, NAN), Value::floating(kFloat64, INFINITY)) > 0);
}

TEST(DataType, CommonTypesHoldBothSides) {
  EXPECT_EQ(common_type(kInt32, kMoney), DataType::decimal(12, 2));
  EXPECT_EQ(common_type(kDate, kTimestamp), kTimestamp);
  EXPECT_EQ(common_type(kString, kInt32), std::nullopt);
  EXPECT_TRUE(is_lossless_cast(kInt32, kFloat64));
  EXPECT_FALSE(is_lossless_cast(kInt64, kFloat64));
  EXPECT_FALSE(is_lossless_cast(DataType::decimal(10, 0), kInt32));
  EXPECT_FALSE(is_lossless_cast(kTimestamp, kDate));
}

TEST(Calendar, AgreesWithTheStandardLibrary) {
  for (int64_t days = kMinDate; days < 3'000'000; days += days > 0 && days < 1500 ? 1 : 367) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(days))};
    const CivilDate date = to_civil(days);
    ASSERT_EQ(date.year, static_cast<int>(expected.year()));
    ASSERT_EQ(date.month, static_cast<unsigned>(expected.month()));
    ASSERT_EQ(date.day, static_cast<unsigned>(expected.day()));
    ASSERT_EQ(to_days(date), days);
  }
}

TEST(Decimal, DividesProductsWiderThan128Bits) {
  const Int128 largest = kPowersOfTen[38] - 1;
  EXPECT_TRUE(multiply_divide(largest, -largest, largest) == -largest);
  EXPECT_TRUE(multiply_divide(largest, largest, largest - 1) == std::nullopt);
  // Two thirds is 0.66...67.
  EXPECT_TRUE(divide_shifted(2 * kPowersOfTen[30], 38, 3 * kPowersOfTen[30]) ==
              (largest / 3 * 2) + 1);
}

TEST(Decimal, BecomesTheDoubleThatItsDigitsDo) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 20'000; ++round) {
    const int scale = round % 24;
    const Int128 digits = ((Int128{random()} << 62) ^ random()) >> (random() % 120);
    // An odd number of 54 bits lies halfway between two doubles.
    const Int128 half =
        Int128{(random() >> 10) | (uint64_t{1} << 53) | 1} * kPowersOfTen[scale % 21];
    for (const Int128 unscaled : {digits, -digits, half - 1, half, half + 1}) {
      const std::string text = format_decimal(unscaled, scale);
      ASSERT_EQ(decimal_to_double(unscaled, scale), std::strtod(text.c_str(), nullptr)) << text;
    }
  }
}

}  // namespace
}  // namespace sextant
