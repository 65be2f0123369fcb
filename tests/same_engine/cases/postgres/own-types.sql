-- Types, operators and set-returning calls that Sextant cannot compute.
-- SETUP
CREATE EXTENSION citext;
CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad');
CREATE TYPE pair AS (a int, b text);
CREATE DOMAIN price AS numeric(8, 2);
CREATE SCHEMA lib;
CREATE FUNCTION lib.twice(n int, extra int DEFAULT 0) RETURNS int IMMUTABLE RETURN 2 * n + extra;
CREATE FUNCTION halves(n int, OUT low int, OUT high int) RETURNS SETOF record LANGUAGE sql AS 'SELECT n / 2, n - n / 2';
CREATE AGGREGATE total(int) (sfunc = int4pl, stype = int, initcond = '0');
CREATE TABLE person (id uuid PRIMARY KEY, n int, mail citext, mood mood, tags text[], info jsonb, p pair, span int4range, at timestamptz);
INSERT INTO person SELECT md5(i::text)::uuid, i, 'Ab' || i % 7, (enum_range(NULL::mood))[1 + i % 3], string_to_array(nullif(repeat('x,', i % 3), '') || i % 5, ','), jsonb_build_object('k', i % 4, 'list', jsonb_build_array(i, 1)), CASE WHEN i % 4 > 0 THEN ROW(nullif(i % 3, 0), 'b')::pair END, int4range(i, i + 5), '2024-03-09 22:00Z'::timestamptz + i * interval '1 hour' FROM generate_series(1, 60) i;
CREATE TABLE buy (id int PRIMARY KEY, person uuid REFERENCES person, cost price, mail citext, small smallint, r real);
INSERT INTO buy SELECT i, md5((1 + i % 50)::text)::uuid, i / 7.0, 'ab' || i % 9, i % 5, i / 8.0 FROM generate_series(1, 3000) i;
-- QUERY
SELECT mood, sum(cost), avg(cost), sum(small), min(b.r), count(*) FROM person p JOIN buy b ON b.person = p.id GROUP BY mood ORDER BY mood
-- QUERY
SELECT count(*) FROM person p JOIN buy b ON b.person = p.id WHERE p.id = 'c4ca4238-a0b9-2382-0dcc-509a6f75849b'
-- QUERY
SELECT count(*) FROM person p JOIN buy b ON b.person = p.id WHERE p.id = 'c4ca4238a0b923820dcc509a6f75849b'::uuid AND mood > 'sad'
-- QUERY
SELECT p.mail, b.mail, b.id FROM person p JOIN buy b ON b.mail = p.mail WHERE p.mail = 'AB1' AND b.id < 30
-- QUERY
SELECT mail, id FROM (SELECT mail FROM person) p JOIN buy USING (mail) WHERE id < 5
-- QUERY
SELECT info ->> 'k', info -> 'list' -> 0, info #>> '{list,1}', tags[1], tags[1:2], (p).a FROM person WHERE info @> '{"k": 1}' AND info ? 'k'
-- QUERY
SELECT n FROM person WHERE 'x' = ANY (tags) AND span && int4range(3, 20) AND n <> ALL (ARRAY[4, 5])
-- QUERY
SELECT n, p IS NULL, p IS NOT NULL, NOT (p IS NULL) FROM person
-- QUERY
SELECT n, t, o FROM person, unnest(tags) WITH ORDINALITY AS u (t, o) WHERE n < 9
-- QUERY
SELECT n, t FROM person LEFT JOIN LATERAL unnest(tags) t ON t <> 'x'
-- QUERY
SELECT e.key, count(*) FROM person JOIN buy ON buy.person = person.id, jsonb_each(info) e GROUP BY 1
-- QUERY
SELECT n, e FROM person CROSS JOIN jsonb_array_elements(info -> 'list') e WHERE n < 4
-- QUERY
SELECT n, unnest(tags), generate_series(1, 2) FROM person WHERE n < 7
-- QUERY
SELECT g, count(b.id) FROM generate_series(0, 6) g LEFT JOIN buy b ON b.small = g GROUP BY g ORDER BY g
-- QUERY
SELECT * FROM halves(7), unnest(ARRAY[1, 2], ARRAY['a']) AS z (x, y)
-- QUERY
SELECT lib.twice(n), lib.twice(extra => 1, n => n) FROM person WHERE n < 4
-- QUERY
SELECT n, (SELECT total(id) FROM buy WHERE buy.person = person.id) FROM person
-- QUERY
SELECT mood, total(n), array_agg(DISTINCT n % 3 ORDER BY n % 3), string_agg(n::text, ',' ORDER BY n DESC) FILTER (WHERE n < 20) FROM person GROUP BY 1
-- QUERY
SELECT mood, percentile_cont(0.5) WITHIN GROUP (ORDER BY n), mode() WITHIN GROUP (ORDER BY n % 4) FROM person GROUP BY 1
-- QUERY
SELECT n, sum(n) OVER (ORDER BY n ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW), ntile(4) OVER w, lag(mood, 2) OVER w, rank() OVER w FROM person WINDOW w AS (ORDER BY n)
-- QUERY
SELECT n, count(*) OVER (ORDER BY at RANGE interval '90 minutes' PRECEDING) FROM person
-- QUERY
SELECT n, ARRAY(SELECT id FROM buy WHERE buy.person = person.id AND id < 99 ORDER BY id) FROM person
-- QUERY
SELECT mail::text COLLATE "C" AS m FROM person WHERE n < 9 UNION ALL SELECT 'aa' ORDER BY 1
-- QUERY
SELECT at::date, date_trunc('day', at), at AT TIME ZONE 'Asia/Tokyo', at::timestamp(0) FROM person WHERE at >= '2024-03-10'
-- QUERY
SELECT mood, n % 2, grouping(mood, n % 2), count(*) FROM person GROUP BY ROLLUP (mood, n % 2)
-- QUERY
SELECT n, NULL AS x, 'a' AS y FROM person WHERE n < 3 UNION ALL SELECT small, cost, mail FROM buy WHERE id < 3
-- QUERY
SELECT n FROM person EXCEPT SELECT cost FROM buy
-- QUERY
SELECT n FROM person WHERE (n, mood) > (55, 'ok') OR (n, 1) IN ((1, 1), (2, 2))
-- QUERY
SELECT n FROM person p WHERE NOT EXISTS (SELECT 1 FROM buy WHERE person = p.id) AND n NOT IN (SELECT small FROM buy)
-- QUERY
SELECT n, CASE WHEN n > 50 THEN (SELECT cost FROM buy WHERE person = p.id) ELSE 0 END FROM person p
-- QUERY
SELECT row_to_json(b) FROM buy b WHERE id = 1
-- QUERY
SELECT id FROM buy WHERE id = 1 FOR UPDATE
-- QUERY
WITH RECURSIVE r (n, path) AS (SELECT 1, ARRAY[1] UNION ALL SELECT n + 1, path || n FROM r WHERE n < 4) SELECT * FROM r
-- QUERY
SELECT DISTINCT ON (mood) mood, n, -n ^ 2, 1 - -n, 2 * (n + 1) - (n - 1), 1.50, 1e3, E'a\tb' FROM person ORDER BY mood, n DESC
-- QUERY
SELECT * FROM (VALUES (1, 'a'), (2.50, NULL)) v WHERE column1 > 0
-- QUERY
SELECT sum(cost) FROM buy WHERE cost > (SELECT avg(cost) FROM buy b WHERE b.person = buy.person)
