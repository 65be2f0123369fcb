-- Joins that multiply rows, ORs over two tables, and totals in a union.
-- SETUP
CREATE TABLE m AS SELECT i AS id, i % 3 AS tier, i % 20 AS city FROM generate_series(1, 200) t(i);
CREATE TABLE c AS SELECT i AS id, i % 10 AS country FROM generate_series(0, 19) t(i);
CREATE TABLE p AS SELECT i AS id, nullif(i % 150, 7) AS m, nullif(i % 170, 3) AS other, (nullif(i % 11, 0) * 1.25)::numeric(9, 2) AS total, (i % 9)::smallint AS small, i * 1000000000000 AS large FROM generate_series(1, 9000) t(i);
CREATE TABLE k AS SELECT i AS id, nullif(i % 120, 5) AS m, nullif(i % 7, 0)::int AS hours, (i % 13 / 4.0)::numeric(18, 3) AS fee FROM generate_series(1, 6000) t(i);
CREATE TABLE w AS SELECT i AS id, nullif(i % 50, 0) AS v FROM generate_series(1, 60000) t(i);
-- QUERY
SELECT m.tier, count(*) AS n, count(p.total) AS c, sum(p.total) AS a, sum(p.small) AS s, sum(p.large) AS l, sum(k.hours) AS h, sum(k.fee) AS f, sum(m.id) AS i, min(k.fee) AS least FROM m JOIN p ON p.m = m.id JOIN k ON k.m = m.id GROUP BY 1
-- QUERY
SELECT m.id, count(*) AS n, count(k.hours) AS c, sum(p.total) AS a, sum(coalesce(k.hours, 1)) AS h, count(m.city) AS cities FROM m LEFT JOIN p ON p.m = m.id LEFT JOIN k ON k.m = m.id GROUP BY 1
-- QUERY
SELECT m.id, count(DISTINCT p.total) AS a, count(DISTINCT k.id) AS b FROM m LEFT JOIN p ON p.m = m.id LEFT JOIN k ON k.m = m.id GROUP BY 1
-- QUERY
SELECT m.tier, count(DISTINCT p.small) AS a, sum(k.fee) AS b FROM m LEFT JOIN p ON p.m = m.id LEFT JOIN k ON k.m = m.id GROUP BY 1
-- QUERY
SELECT m.id, avg(p.total) AS a, avg(p.small) AS s, avg(p.large) AS l, avg(k.fee) AS f FROM m LEFT JOIN p ON p.m = m.id LEFT JOIN k ON k.m = m.id GROUP BY 1
-- QUERY
SELECT count(*) AS n, sum(p.total) AS a, sum(k.fee) AS f, avg(k.hours) AS h FROM p JOIN k ON k.m = p.m WHERE p.id + 0 < 0
-- QUERY
SELECT m.id, p.id AS p, p.total FROM m JOIN p ON p.m = m.id OR p.other = m.id
-- QUERY
SELECT count(*) AS n FROM m JOIN p ON p.m = m.id OR (p.other = m.id AND p.total > 5) OR p.id = m.id
-- QUERY
SELECT 'a' AS tile, count(*) AS n, sum(w.v) AS s FROM w JOIN w x ON x.id = w.id WHERE w.id > 900 UNION ALL SELECT 'b', count(w.v), max(w.v) FROM w JOIN w x ON x.id = w.id WHERE w.v > 3 UNION ALL SELECT 'c', count(*), sum(w.v) FROM w JOIN w x ON x.id = w.id WHERE w.v <> 7 UNION ALL SELECT 'd', count(*), min(w.v) FROM w JOIN w x ON x.id = w.id WHERE w.v < 48
-- QUERY
SELECT m.id, x.total FROM m JOIN c ON c.id = m.city JOIN (SELECT m, total, row_number() OVER (PARTITION BY m ORDER BY id DESC) AS place FROM p) x ON x.m = m.id AND x.place = 1 WHERE c.country = 3
