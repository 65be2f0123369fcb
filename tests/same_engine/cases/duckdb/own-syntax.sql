-- DuckDB's own clauses, nested types, lambdas and macros.
-- SETUP
CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad');
CREATE MACRO twice(x) AS 2 * x;
CREATE MACRO spread(x) AS max(x) - min(x);
CREATE TABLE person AS SELECT i::INTEGER AS Id, md5(i::VARCHAR)::UUID AS u, ['sad', 'ok', 'glad'][1 + i % 3]::mood AS mood, range(i % 4) AS list, {'a': i % 5, 'b': {'c': 'x' || i}} AS s, MAP {'k': i} AS m, 'Name' || i % 7 AS Name FROM range(1, 61) t (i);
CREATE TABLE buy AS SELECT i AS id, (1 + i % 50)::INTEGER AS person, md5((1 + i % 50)::VARCHAR)::UUID AS u, (i / 7)::DECIMAL(8, 2) AS cost, nullif(i % 5, 0)::TINYINT AS small FROM range(1, 3001) t (i);
-- QUERY
SELECT mood, s.a, sum(cost), avg(cost), sum(small), count(*) FROM person p JOIN buy b USING (u) GROUP BY ALL ORDER BY ALL
-- QUERY
FROM person SELECT id, name WHERE id < 4
-- QUERY
FROM buy WHERE id < 4
-- QUERY
SELECT * EXCLUDE (u, m) REPLACE (name.lower() AS name) FROM person WHERE id < 4
-- QUERY
SELECT id + 1 AS Next, next * 2 AS more FROM person WHERE more < 12
-- QUERY
SELECT id, name FROM person WHERE id < 3 UNION ALL BY NAME SELECT cost, id FROM buy WHERE id < 3
-- QUERY
SELECT s.b.c, p.s.a, s['a'], list[1], list[1:2], m['k'], {'x': id}, [id, 2] FROM person p WHERE id < 5
-- QUERY
SELECT list_transform(list, x -> x + id), list_filter(list, lambda x: x > id % 2), [y * 2 FOR y IN list IF y > 0] FROM person
-- QUERY
SELECT mood, twice(spread(id)), arg_max(name, id), list(id ORDER BY id DESC) FROM person GROUP BY 1
-- QUERY
SELECT TRY_CAST(name AS INTEGER), id // 7, id / 7, id ** 2, 1.50, INTERVAL (id) DAY FROM person
-- QUERY
SELECT id, unnest(list) FROM person
-- QUERY
SELECT id, x FROM person, unnest(list) t (x) WHERE x > 0
-- QUERY
SELECT r.range, count(id) FROM range(6) r LEFT JOIN buy ON small = r.range GROUP BY ALL
-- QUERY
SELECT id, last_value(small IGNORE NULLS) OVER (ORDER BY id) FROM buy WHERE id < 20
-- QUERY
SELECT person, id FROM buy QUALIFY row_number() OVER (PARTITION BY person ORDER BY cost DESC) = 1
-- QUERY
SELECT * FROM (SELECT p.id, b.id FROM person p JOIN buy b ON b.person = p.id WHERE b.id < 4)
-- QUERY
SELECT mood, grouping(mood), count(*) FROM person GROUP BY ROLLUP (mood)
-- QUERY
SELECT p.mood, t.n FROM person p JOIN (SELECT u, count(*) AS n FROM buy GROUP BY u) t USING (u)
-- QUERY
SELECT person, sum(cost) AS cost FROM buy GROUP BY person HAVING cost > 12900
-- QUERY
SELECT id FROM person WHERE id NOT IN (SELECT small FROM buy WHERE small > 1) AND mood = 'ok'
