-- A shared self-join keeps the columns that another self-join reads of it.
CREATE TABLE t (k int, x int);
INSERT INTO t VALUES (1, 1), (1, 2), (2, 1), (2, 2), (2, 3);
WITH p AS MATERIALIZED (SELECT a.k, a.x FROM t a JOIN t b ON a.k = b.k AND a.x <> b.x)
SELECT DISTINCT c.k FROM p c JOIN p d ON c.k = d.k AND c.x <> d.x ORDER BY 1;
