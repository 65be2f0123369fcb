-- A shared self-join keeps its repeats when they are counted below a self-join that needs none.
CREATE TABLE t (k int, x int);
INSERT INTO t VALUES (1, 1), (1, 2), (2, 1), (2, 2), (2, 3);
WITH p AS MATERIALIZED (SELECT a.k FROM t a JOIN t b ON a.k = b.k AND a.x <> b.x)
SELECT DISTINCT c.g
FROM (SELECT k / 10 AS g, count(*) AS n FROM p GROUP BY k) c
JOIN (SELECT k / 10 AS g, count(*) AS n FROM p GROUP BY k) d ON c.g = d.g AND c.n <> d.n;
