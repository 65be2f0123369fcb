-- DataFusion has no FILTER, and takes one name twice only from two tables.
-- SETUP
CREATE TABLE t (k int, v int);
INSERT INTO t VALUES (1, 10), (2, NULL), (2, 30);
-- QUERY
SELECT * FROM (SELECT min(v) AS a FROM t WHERE k = 1) x, (SELECT avg(v) AS b, count(*) AS c FROM t WHERE k = 2) y
-- QUERY
SELECT a.k, b.k FROM t a JOIN t b ON a.v = b.v
-- QUERY
WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT n FROM r
-- QUERY
SELECT count(*) FROM t WHERE v NOT IN (SELECT k FROM t)
-- QUERY
SELECT (SELECT coalesce(max(b.v), 0) FROM t b WHERE b.k = a.v) AS m FROM t a
-- QUERY
SELECT * FROM (SELECT max(k) AS a FROM t WHERE k <> CAST(NULL AS int)) x, (SELECT count(*) AS c FROM t WHERE k = 2) y
-- QUERY
SELECT k FROM t EXCEPT ALL SELECT k FROM t WHERE v = 30
-- QUERY
SELECT * FROM (SELECT count(DISTINCT 4) AS a, sum(1.5) AS b FROM t WHERE 1 > 7) s
-- QUERY
SELECT k FROM t a WHERE EXISTS (SELECT count(*) FROM t b WHERE b.v = a.v)
-- QUERY
SELECT max(1) OVER (PARTITION BY k ORDER BY k DESC) AS m, lag(k) OVER (ORDER BY k) AS l FROM (SELECT k FROM t ORDER BY 1 DESC NULLS LAST LIMIT 1) s
