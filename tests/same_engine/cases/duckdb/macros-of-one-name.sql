-- Two schemas have a macro of one name, and only the one that is not on the path is an aggregate.
-- SETUP
CREATE TABLE t AS SELECT range AS i FROM range(6);
CREATE SCHEMA other;
CREATE MACRO f(x) AS x;
CREATE MACRO other.f(x) AS max(x);
CREATE MACRO g(x) AS f(x) + 1;
-- QUERY
SELECT count(*) AS n FROM (SELECT f(i) AS v FROM t) q
-- QUERY
SELECT count(*) AS n FROM (SELECT g(i) AS v FROM t) q
