-- A function's rows keep their fields, and their order.
-- SETUP
CREATE TYPE pair AS (x int, y int); CREATE DOMAIN checked AS pair;
CREATE FUNCTION made() RETURNS checked LANGUAGE sql RETURN ROW(1, 2)::pair;
CREATE TABLE t AS SELECT i AS k FROM generate_series(1, 5) i;
-- QUERY
SELECT m FROM made() m
-- QUERY
SELECT y FROM json_populate_record(NULL::pair, '{"y": 2}') q
-- QUERY
SELECT k, generate_series(1, 10) FROM t ORDER BY k DESC LIMIT 7
-- QUERY
SELECT DISTINCT ON (k % 2) k % 2, generate_series(1, 3) FROM t
-- QUERY
SELECT first_value(k) OVER () FROM (SELECT k FROM t ORDER BY k DESC) s
