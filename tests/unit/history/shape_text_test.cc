#include <gtest/gtest.h>

#include "optimizer/sql/parse/shape.h"

namespace sextant {
namespace {

std::string shape(std::string_view sql) { return sql::shape_text(sql, kDefaultDialect); }

TEST(ShapeText, HasNoValues) {
  EXPECT_EQ(
      shape("SELECT \"A\".b, E'x', $$y$$, 1e5 /* 7 */ FROM T WHERE d > DATE '2024-01-01'; -- 8"),
      "select \"A\".b, ?, ?, ? from t where d > date ?");
  EXPECT_EQ(shape("select a order by 2 * b, 31415, c limit 5"),
            "select a order by ? * b, ?, c limit ?");
}

TEST(ShapeText, IsTheSameForOtherValues) {
  EXPECT_EQ(shape("select 1 where a in (7, -8, 9) and b = -1"),
            shape("select 2 WHERE a IN ($1) and b=$2"));
  EXPECT_EQ(shape("select array[1, 2]"), shape("select array[3]"));
}

TEST(ShapeText, KeepsWhatDecidesThePlan) {
  EXPECT_EQ(shape("select a, b group by 1, 2 order by 2 desc, 1"),
            "select a, b group by 1, 2 order by 2 desc, 1");
  EXPECT_NE(shape("select a - 1"), shape("select a, 1"));
  EXPECT_NE(shape("select f(1)"), shape("select f(1, 2)"));
}

}  // namespace
}  // namespace sextant
