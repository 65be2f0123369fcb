#include "clients/proxy/session/glance.h"

#include <gtest/gtest.h>

namespace sextant::proxy {
namespace {

TEST(Glance, OnlyOneQueryOverTablesMayGain) {
  for (const char* sql :
       {"SELECT a FROM t;;", "/* c */ (select a from t)", "WITH x AS (SELECT 1) SELECT * FROM x",
        "INSERT INTO t SELECT * FROM u", "CREATE TEMP TABLE t AS SELECT * FROM u",
        "SELECT ';' FROM t", "EXPLAIN ANALYZE SELECT * FROM t"})
    EXPECT_TRUE(glance_at(sql).may_gain) << sql;
  for (const char* sql :
       {"", "SELECT 1", "SELECT 'from'", "SELECT a FROM t; SELECT 2", "DELETE FROM t",
        "INSERT INTO t VALUES (extract(year FROM now()))", "CREATE VIEW v AS SELECT * FROM t",
        "COPY (SELECT * FROM t) TO STDOUT", "EXPLAIN ("})
    EXPECT_FALSE(glance_at(sql).may_gain) << sql;
}

TEST(Glance, AWriteWithinAQueryIsSeen) {
  EXPECT_TRUE(glance_at("SELECT pg_sleep(9)").only_reads);
  for (const char* sql :
       {"WITH d AS (DELETE FROM t) SELECT 1", "SELECT 1 INTO t", "SELECT 1; COMMIT"})
    EXPECT_FALSE(glance_at(sql).only_reads) << sql;
}

TEST(Glance, ARelativeTimeIsSeenInAnySpelling) {
  for (const std::string literal : {"'now'", "$$ NOW$$", "E'today'", "'[now,)'"})
    EXPECT_TRUE(glance_at("SELECT 1 FROM t WHERE a < " + literal).has_relative_time) << literal;
  EXPECT_FALSE(glance_at("SELECT now() FROM t WHERE a < 'snow'").has_relative_time);
}

TEST(Glance, AShapeHasNoLiterals) {
  const uint64_t shape = glance_at("SELECT a FROM t WHERE b IN (1) AND c = 'x'").shape;
  EXPECT_EQ(glance_at("SELECT a FROM t -- why\nWHERE b IN (7, 8, 9) AND c = $1").shape, shape);
  EXPECT_EQ(glance_at("EXPLAIN (VERBOSE) SELECT a FROM t WHERE b IN (2) AND c = ''").shape, shape);
  EXPECT_NE(glance_at("SELECT a FROM u WHERE b IN (1) AND c = 'x'").shape, shape);
}

}  // namespace
}  // namespace sextant::proxy
