-- A correlated subquery draws a volatile call for each outer row, and an uncorrelated one draws once.
-- By chance a query here is wrong less than once in 10^9 runs.
CREATE TABLE pupil (id int PRIMARY KEY, class int);
CREATE TABLE book (class int, title int);
INSERT INTO pupil SELECT i, CASE WHEN i <= 60 THEN 1 END FROM generate_series(1, 64) g(i);
INSERT INTO book SELECT 1, i FROM generate_series(1, 8) g(i);

SELECT count(DISTINCT x) FROM (SELECT (SELECT random() + class) x FROM pupil) z
SELECT count(DISTINCT x) FROM pupil, LATERAL (SELECT random() + class AS x) z
SELECT count(DISTINCT x) FROM (SELECT (SELECT random() WHERE class IS NULL OR class = 1) x FROM pupil) z
SELECT count(DISTINCT x) FROM (SELECT (SELECT random() WHERE id = id) x FROM pupil) z
SELECT count(DISTINCT x) FROM (SELECT (SELECT sum(random()) FROM book b WHERE b.class = p.class) x FROM pupil p) z
SELECT count(DISTINCT x) FROM (SELECT (SELECT count(*) + random() FROM book b WHERE b.class = p.class) x FROM pupil p) z
SELECT count(DISTINCT x) FROM (SELECT (SELECT random() FROM book b WHERE b.class = p.class AND title = 1) x FROM pupil p) z
SELECT count(DISTINCT x), count(*) FROM pupil p LEFT JOIN LATERAL (SELECT random() x FROM book b WHERE b.class = p.class AND title < 3) z ON true
SELECT count(DISTINCT x) FROM pupil p, LATERAL (SELECT random() x UNION ALL SELECT p.class) z
SELECT count(DISTINCT x) FROM pupil p, LATERAL (VALUES (random()), (p.class)) z(x)
SELECT count(DISTINCT x) > 1 FROM (SELECT (SELECT title FROM book b WHERE b.class = p.class ORDER BY random() LIMIT 1) x FROM pupil p) z
SELECT count(DISTINCT title) > 1, count(*) FROM pupil p, LATERAL (SELECT title FROM book b WHERE b.class = p.class ORDER BY random() LIMIT 1) z
SELECT count(DISTINCT x) > 1 FROM (SELECT (SELECT title FROM book WHERE p.id > 0 ORDER BY random() LIMIT 1) x FROM pupil p) z
SELECT count(*) BETWEEN 1 AND 59 FROM pupil p WHERE class IN (SELECT (random() < 0.5)::int * p.class)
SELECT count(*) BETWEEN 1 AND 59 FROM pupil p WHERE EXISTS (SELECT 1 FROM book b WHERE b.class = p.class AND title = 1 AND random() < 0.5)
SELECT count(*) BETWEEN 5 AND 63 FROM pupil p WHERE NOT EXISTS (SELECT 1 FROM book b WHERE b.class = p.class AND title = 1 AND random() < 0.5)
SELECT count(DISTINCT x) FROM (SELECT (SELECT max((SELECT random() + b.title)) FROM book b WHERE b.class = p.class) x FROM pupil p) z
SELECT count(DISTINCT x) FROM (SELECT (SELECT (SELECT random() + p.class) FROM book WHERE title = 1) x FROM pupil p) z
WITH RECURSIVE r(n, c, x) AS (SELECT 0, class, 0::float8 FROM pupil UNION ALL SELECT n + 1, c, (SELECT max(random()) FROM book WHERE class = c) FROM r WHERE n < 2) SELECT count(DISTINCT x), count(*) FROM r
-- These draw once.
SELECT count(DISTINCT x) FROM (SELECT (SELECT random()) x FROM pupil) z
SELECT count(DISTINCT x) FROM (SELECT (SELECT max(title + (SELECT random())) FROM book b WHERE b.class = p.class) x FROM pupil p) z
SELECT count(DISTINCT x) FROM (SELECT CASE WHEN id > 3 THEN (SELECT (random() * 1e9)::int) END x FROM pupil) z
WITH d AS (SELECT random() r) SELECT count(DISTINCT x) FROM (SELECT (SELECT r + class FROM d) x FROM pupil) z
