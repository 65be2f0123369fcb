-- A string or a NULL that leaves a subquery is text from then on.
-- SETUP
CREATE EXTENSION citext;
CREATE TABLE t (v varchar(5), c citext, p char(3)); INSERT INTO t VALUES ('a', 'A', 'a');
-- QUERY
SELECT a.f FROM (SELECT 'test' AS f FROM t) a UNION SELECT v FROM t
-- QUERY
WITH a AS (SELECT NULL AS f) SELECT f FROM a UNION ALL SELECT v FROM t
-- QUERY
SELECT count(*) FROM (SELECT 'a' AS f, c FROM t) a WHERE c = f
-- QUERY
SELECT count(*) FROM (SELECT 'a ' AS f, p FROM t) a WHERE p = f
