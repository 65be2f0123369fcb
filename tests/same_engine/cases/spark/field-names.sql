-- A struct takes the names of its fields from its columns.
-- SETUP
CREATE OR REPLACE TEMP VIEW t AS SELECT id % 2 AS k FROM range(4);
-- QUERY
SELECT struct(k, n) AS v FROM (SELECT k, count(*) AS n FROM t GROUP BY k)
-- QUERY
SELECT struct(k AS key, n AS total) AS v FROM (SELECT k, count(*) AS n FROM t GROUP BY k)
