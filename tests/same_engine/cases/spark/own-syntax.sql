-- Spark's own clauses, nested types and conversions.
-- SETUP
CREATE TABLE person USING parquet AS SELECT CAST(id AS int) AS id, sequence(0, CAST(id % 3 AS int)) AS list, named_struct('a', id % 5) AS s, map('k', id) AS m, concat('2024-01-', lpad(CAST(1 + id % 28 AS string), 2, '0')) AS Day FROM range(1, 41);
CREATE TABLE buy USING parquet AS SELECT id, CAST(1 + id % 30 AS int) AS person, CAST(id / 7 AS decimal(8, 2)) AS cost FROM range(1, 2001);
-- QUERY
SELECT s.a, sum(cost), avg(cost), count(*) FROM person p JOIN buy b ON b.person = p.id GROUP BY ALL
-- QUERY
SELECT id, x, k, v FROM person LATERAL VIEW explode(list) l AS x LATERAL VIEW OUTER explode(m) e AS k, v WHERE x > 0
-- QUERY
SELECT id, explode(list) AS x FROM person
-- QUERY
SELECT id % 2, grouping(id % 2) AS g, count(*) FROM person GROUP BY id % 2 WITH ROLLUP
-- QUERY
SELECT * EXCEPT (m, s) FROM person WHERE day RLIKE '0[1-3]$' AND id <=> id AND day < DATE '2024-01-03'
-- QUERY
SELECT list[0] AS a, m['k'] AS b, transform(list, x -> x + id) AS c, 1L AS d, 2.5D AS e, CAST(day AS date) + 1 AS f FROM person
-- QUERY
SELECT /*+ REPARTITION(2) */ id FROM person
