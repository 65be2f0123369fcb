-- Spark has an answer of its own for a correlated EXISTS with a LIMIT.
-- SETUP
CREATE OR REPLACE TEMP VIEW n AS SELECT * FROM VALUES (-1), (2), (3), (4) AS v(a);
-- QUERY
SELECT a FROM n WHERE NOT EXISTS (SELECT DISTINCT v.c % 3 AS c FROM (VALUES (-1), (2), (3)) v(c) WHERE v.c = n.a ORDER BY 1 LIMIT 1)
