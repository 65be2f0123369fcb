-- Each query runs on Sextant and on PostgreSQL. One that PostgreSQL spells differently is followed
-- by " <=> " and that spelling. Rows are compared in order after a final "-- ordered".
CREATE TABLE a (id int PRIMARY KEY, g int, v numeric(6,2), s text, d date);
CREATE TABLE b (id bigint, g int, w int);
INSERT INTO a VALUES (1, 1, 1.50, 'x', '2024-01-01'), (2, 1, 2.25, 'y', '2024-01-03'), (3, 2, NULL, 'x', '2024-01-04'),
  (4, NULL, 7, NULL, NULL), (5, 2, 1.50, 'z', '2024-02-01'), (6, NULL, -3, 'y', '2024-01-03');
INSERT INTO b VALUES (1, 1, 10), (1, 1, 10), (2, NULL, 20), (7, 2, NULL), (NULL, 3, 2), (5, 2, 1);
CREATE VIEW by_day (n, day) AS SELECT id, d FROM a ORDER BY d DESC, id;

SELECT 1 + 2 * 3, -2 ^ 2, 2 - 3 - 4, NOT 1 = 2, 1 = 1 IS TRUE, 'a' || 1 + 2, 3 BETWEEN 1 AND 5 AND false, - -1
SELECT E'a\tb\'c\u00e9', 'it''s', $q$a'b$q$, 1e2, .5, 2., CAST('abcdef' AS varchar(3)), '12'::int + 1
SELECT (interval '90' day)::text, (interval '1-6' year to month)::text, (interval '2' hour)::text, date '2024-01-31' + interval '1' month
SELECT substring(s || 'abc' FROM 2 FOR 2), substring('abc' FOR 2), position('y' IN s), trim(LEADING 'x' FROM s), extract(day FROM d) FROM a
SELECT id, s NOT LIKE 'x%', s ILIKE 'X', s SIMILAR TO '(x|y)', s !~ 'x', s ISNULL FROM a
SELECT id, v = 1.5, v < 1.505, v = '1.501', id < 2.5, id = 2.0, id IN (1, 2.5, NULL), d < timestamp '2024-01-03 01:00', id < 5000000000 FROM a
SELECT id, g = 1 IS NOT TRUE, g = 1 IS FALSE, g = 1 IS UNKNOWN, g IS DISTINCT FROM 1, id BETWEEN SYMMETRIC 4 AND g FROM a
SELECT id, CASE g WHEN 1 THEN v WHEN 2 THEN 0 END, nullif(g, 1), nullif(id, 2.5) / 2, coalesce(v, id), round(v, 1)::text FROM a
SELECT id, (g, id) < (2, 4), (g, id) >= (1, 2), (g, s) = (1, 'x'), (g, s) <> (1, 'x'), (g, s) IS NULL, (g, s) IS NOT NULL, (g, s) IN ((1, 'y'), (2, NULL)) FROM a
SELECT id, id = ANY (ARRAY[1, NULL]), id > ALL (ARRAY[1, 3]), id <> ALL (ARRAY[2, 4]) FROM a
SELECT id, id > ALL (SELECT id FROM b WHERE b.g = a.g), id <= ANY (SELECT w FROM b), (id, g) NOT IN (SELECT id, g FROM b) FROM a
SELECT id FROM a WHERE (id, g) = (SELECT id, g FROM b WHERE w = 1)
SELECT id, (SELECT a.g WHERE a.id > 2), (SELECT max(w) FROM b) IN (SELECT w + a.id - 1 FROM b) FROM a
SELECT * FROM a FULL JOIN b USING (id, g)
SELECT *, a.id, b.id FROM a NATURAL RIGHT JOIN b
SELECT * FROM a LEFT JOIN b USING (id) JOIN b c USING (id)
SELECT j.x, j.w FROM (a JOIN b USING (id, g)) j (x)
SELECT a.id, w FROM a LEFT JOIN b ON a.g = b.g AND b.w IN (SELECT id FROM a) AND a.id > (SELECT min(id) FROM a x WHERE x.g = a.g)
SELECT a.id, w FROM a RIGHT JOIN b ON EXISTS (SELECT 1 FROM a x WHERE x.id = b.id AND x.g = a.g)
SELECT a.id, w FROM a FULL JOIN b ON a.id = b.id + (SELECT count(*) FROM b x WHERE x.w = b.w)
SELECT id FROM a SEMI JOIN b ON a.id = b.id <=> SELECT id FROM a WHERE id IN (SELECT id FROM b)
SELECT w FROM a RIGHT ANTI JOIN b USING (id) <=> SELECT w FROM b WHERE NOT EXISTS (SELECT 1 FROM a WHERE a.id = b.id)
SELECT id, w FROM a LEFT JOIN LATERAL (SELECT w FROM b WHERE b.g = a.g ORDER BY w LIMIT 1) x ON true
SELECT id, n FROM a, generate_series(g, id, 2) n
SELECT * FROM generate_series(1, (SELECT max(g) FROM b))
SELECT * FROM generate_series(timestamp '2024-01-01', '2024-01-03', '1 day')
VALUES (1, 'a'), ((SELECT max(id) FROM b), NULL), (2.5, 'c')
SELECT g, s, grouping(g, s), count(*), sum(g) FROM a GROUP BY CUBE (g, s)
SELECT g + 1, s, id, count(*) FROM a GROUP BY GROUPING SETS ((g + 1, s), (), ROLLUP (id, (s, g + 1)), ())
SELECT g, s, count(*) FROM a GROUP BY DISTINCT ROLLUP (g, s), ROLLUP (g)
SELECT 1 k, count(*) FROM a GROUP BY ROLLUP (1)
SELECT g, (SELECT count(*) FROM b WHERE b.g = a.g), rank() OVER (ORDER BY grouping(g), g) FROM a GROUP BY ROLLUP (g)
SELECT a.id, s, g, count(w) FROM a LEFT JOIN b USING (g) GROUP BY a.id, ROLLUP (g)
SELECT (SELECT max(w) FROM b WHERE b.g = a.g), count(*) FROM a GROUP BY 1
SELECT g, (SELECT max(a.id) + count(*) FROM b), sum((SELECT count(*) FROM b WHERE b.id = a.id)) FROM a GROUP BY g
SELECT 1 FROM a HAVING true
SELECT g, sum(id) t FROM a GROUP BY g HAVING t > 5 <=> SELECT g, sum(id) FROM a GROUP BY g HAVING sum(id) > 5
SELECT count(DISTINCT g) FILTER (WHERE id > 1), string_agg(s, ',' ORDER BY -id), percentile_cont(0.25) WITHIN GROUP (ORDER BY id DESC) FROM a
SELECT id, sum(id) OVER (w ROWS 1 PRECEDING), rank() OVER w, count(*) FILTER (WHERE v > 0) OVER p FROM a WINDOW p AS (PARTITION BY g), w AS (p ORDER BY id)
SELECT id, count(*) OVER (ORDER BY d DESC RANGE BETWEEN '1 day' PRECEDING AND '2 days' FOLLOWING), sum(id) OVER (ORDER BY v RANGE 0.75 PRECEDING) FROM a
SELECT id, sum(id) OVER (ORDER BY g GROUPS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), count(*) OVER (ORDER BY id RANGE BETWEEN CURRENT ROW AND 2147483647 FOLLOWING) FROM a
SELECT id, rank() OVER (ORDER BY g) IN (SELECT id FROM b), max((SELECT count(*) FROM b WHERE b.g = a.g)) OVER (PARTITION BY s) FROM a
SELECT id FROM a QUALIFY rank() OVER (ORDER BY v) = 2 <=> SELECT id FROM (SELECT id, rank() OVER (ORDER BY v) r FROM a) t WHERE r = 2
SELECT DISTINCT ON (g) g, id FROM a ORDER BY g, v DESC NULLS LAST -- ordered
SELECT DISTINCT g % 2 FROM a ORDER BY g % 2 DESC -- ordered
SELECT -id AS id FROM a ORDER BY id LIMIT 3 OFFSET 1 -- ordered
SELECT TOP 2 id FROM a ORDER BY v, id <=> SELECT id FROM a ORDER BY v, id LIMIT 2 -- ordered
SELECT g FROM a ORDER BY g OFFSET 1 FETCH FIRST 2 ROWS WITH TIES -- ordered
SELECT id FROM a ORDER BY id DESC LIMIT (SELECT max(g) FROM b) OFFSET (SELECT min(g) FROM b) -- ordered
SELECT id FROM a ORDER BY id LIMIT (SELECT max(w) FROM b WHERE false) -- ordered
SELECT id, (SELECT count(*) FROM (SELECT 1 FROM b LIMIT a.id - 1) t) FROM a
SELECT n FROM by_day WHERE n > 1 LIMIT 3 -- ordered
SELECT row_number() OVER (), n FROM by_day
SELECT string_agg(DISTINCT s || '!', ','), string_agg(DISTINCT s, ',' ORDER BY s DESC) FILTER (WHERE id < 5) FROM a
SELECT string_agg(n::text, ',') FROM by_day
SELECT g FROM a INTERSECT ALL SELECT g FROM b
SELECT g FROM a EXCEPT ALL SELECT g FROM b EXCEPT ALL SELECT 5
SELECT g FROM a UNION SELECT id FROM b INTERSECT SELECT 7 UNION ALL SELECT 1 EXCEPT ALL SELECT NULL
(SELECT id FROM a ORDER BY id LIMIT 2) UNION ALL (SELECT w FROM b ORDER BY w LIMIT 1) ORDER BY 1 DESC -- ordered
WITH c (k) AS (SELECT g FROM a), e AS (SELECT k + 1 k FROM c) SELECT * FROM c JOIN e USING (k)
SELECT id, (WITH c AS (SELECT w FROM b WHERE b.g = a.g) SELECT count(*) FROM c x, c y WHERE x.w <= y.w) FROM a
SELECT count(*) FROM (SELECT random() r FROM a ORDER BY r) t WHERE r <> r
SELECT count(*) FROM generate_series(1, 200) WHERE CASE floor(random() * 2) WHEN 0 THEN 0 WHEN 1 THEN 1 END IS NULL
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 50) SELECT count(*), sum(n) FROM r
WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT (n + 3) % 7 FROM r) SELECT * FROM r WHERE n > 2
WITH RECURSIVE r(n) AS (SELECT g FROM b UNION SELECT b.g FROM r JOIN b ON b.id = r.n) SELECT * FROM r
WITH RECURSIVE up(id, path, depth) AS (SELECT id, s, 0 FROM a UNION ALL SELECT a.id, path || '/' || a.s, depth + 1 FROM up JOIN a ON a.g = up.id AND a.id > up.id) SELECT * FROM up
WITH RECURSIVE r(x) AS (SELECT 1.5 UNION ALL SELECT x * 1.5 FROM r WHERE x < 100) SELECT * FROM r
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT n + 2 FROM r WHERE n < 6) SELECT * FROM r x JOIN r y USING (n)
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT 2), q AS (SELECT 7 AS x UNION SELECT n FROM r) SELECT * FROM q
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE EXISTS (SELECT id FROM a WHERE id > n ORDER BY id LIMIT 1)) SELECT * FROM r
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r, (SELECT id FROM a ORDER BY id LIMIT 2) t WHERE n < 4) SELECT * FROM r
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL (WITH RECURSIVE q(m) AS (SELECT 1 UNION ALL SELECT m + 1 FROM q WHERE m < 2) SELECT n + m FROM r, q WHERE n < 5)) SELECT * FROM r
WITH RECURSIVE r(n) AS (SELECT 1 UNION (WITH w AS (SELECT * FROM r) SELECT n + 1 FROM w WHERE n < 4 UNION ALL SELECT x.n + y.n FROM w x, w y WHERE x.n < 9)) SELECT * FROM r
SELECT id, n FROM a LEFT JOIN generate_series(id, g + 1) n ON true
SELECT id, t FROM a, generate_series(d, d + 70, interval '1' month) t WHERE id > 1
SELECT id, (SELECT sum(n) FROM generate_series(1, id) n) FROM a
SELECT id, t.* FROM a, LATERAL (SELECT w, count(*), sum(1), grouping(w) FROM b WHERE b.g = a.g GROUP BY ROLLUP (w)) t
SELECT a.id, b.id FROM a FULL JOIN b ON a.g = b.g AND EXISTS (SELECT 1 FROM b c WHERE c.id = a.id AND c.w = b.w)
SELECT count(DISTINCT g), count(DISTINCT s) FILTER (WHERE id > 1), sum(DISTINCT v), count(*), max(d) FROM a
SELECT g, count(DISTINCT g), count(DISTINCT s), sum(id) FROM a GROUP BY ROLLUP (g)
SELECT count(DISTINCT g), count(DISTINCT s), count(*) FROM a WHERE id < 0
SELECT id, sum(v) OVER (), avg(id) OVER (), count(*) FILTER (WHERE g = 1) OVER () FROM a
SELECT a.id, b.w, c.s FROM a LEFT JOIN (b LEFT JOIN a c ON c.id = b.id) ON a.g = b.g
SELECT a.id, b.w, c.s FROM a LEFT JOIN (b LEFT JOIN a c ON c.id = coalesce(b.id, 1)) ON a.g = b.g
SELECT g, count(DISTINCT s), count(*) FROM a GROUP BY ROLLUP (g)
SELECT g, s, count(DISTINCT d), sum(DISTINCT g), grouping(g, s) FROM a GROUP BY GROUPING SETS ((g), (g), (s), ())
SELECT g, count(DISTINCT s) FROM a WHERE id < 0 GROUP BY CUBE (g)
SELECT p, q, grouping(p, q) FROM (SELECT g AS p, g AS q FROM a) twice GROUP BY ROLLUP (p, q)
WITH twice AS (SELECT 1 AS p, 1 AS q FROM a) SELECT p, q, count(*) FROM twice GROUP BY CUBE (p, q)
SELECT EXISTS (SELECT 1 FROM a, b WHERE a.id < b.id), NOT EXISTS (SELECT g FROM a WHERE id < 0 UNION ALL SELECT g FROM b)
SELECT bool_and((s >= 'y') IS TRUE), bool_or((g = 1) IS NOT FALSE) FROM a
WITH RECURSIVE r AS (SELECT 0 AS n UNION ALL SELECT n + 1 FROM r, a WHERE n < 2 AND a.id NOT IN (SELECT g FROM b WHERE w >= a.id + n)) SELECT n FROM r
SELECT a.id, c.id FROM a JOIN b c ON 10 = (SELECT w FROM b WHERE a.v < 2 AND CAST(b.g AS text) < a.s ORDER BY 1 DESC NULLS LAST LIMIT 1)
SELECT g, s, count(*), 1 FROM a GROUP BY ALL ORDER BY ALL <=> SELECT g, s, count(*), 1 FROM a GROUP BY 1, 2 ORDER BY 1, 2 -- ordered
SELECT * EXCLUDE (s, d) REPLACE (g + 1 AS g) FROM a <=> SELECT id, g + 1, v FROM a
SELECT g, w FROM b UNION ALL BY NAME SELECT s, g FROM a <=> SELECT g, w, NULL FROM b UNION ALL SELECT g, NULL, s FROM a
SELECT x.id, c.id FROM a x ASOF LEFT JOIN a c ON x.g = c.g AND x.d > c.d <=> SELECT id, (SELECT id FROM a c WHERE a.g = c.g AND a.d > c.d ORDER BY d DESC LIMIT 1) FROM a
SELECT t::timestamp(0), t::timestamp(2) FROM (VALUES (TIMESTAMP '2024-01-01 00:00:00.5'), ('1999-01-01 00:00:00.5'), ('2024-12-31 23:59:59.996'), ('1960-01-01 00:00:00.125')) v (t)
SELECT upper('ǆ ա ḁ ß'), lower('Ა Ⱥ Ḁ') <=> SELECT 'Ǆ Ա Ḁ ß', 'ა ⱥ ḁ'
