-- Names that differ only in case, or that are as long as PostgreSQL allows, stay apart.
CREATE TABLE t (the_name_of_this_column_has_all_the_63_bytes_that_it_may_have_x int, id int);
INSERT INTO t VALUES (1, 1), (2, 1), (3, 2);

SELECT * FROM (SELECT x.the_name_of_this_column_has_all_the_63_bytes_that_it_may_have_x, y.the_name_of_this_column_has_all_the_63_bytes_that_it_may_have_x z FROM t x JOIN t y USING (id) ORDER BY 1, 2 LIMIT 3) w WHERE z > 1
SELECT v, "V" FROM (SELECT id AS "V", id + 10 AS v FROM t ORDER BY 1 LIMIT 2) z WHERE v > 10
SELECT t.id, "T".id FROM t JOIN t "T" ON t.id < "T".id
WITH t AS MATERIALIZED (SELECT id + 1 id FROM t), "T" AS MATERIALIZED (SELECT id * 10 id FROM t) SELECT * FROM t, "T"
WITH "T" AS (SELECT 7 AS id) SELECT t.id, "T".id FROM t, "T"
WITH c AS (SELECT 1 AS n) SELECT * FROM (WITH "C" AS (SELECT 2 AS n) SELECT * FROM c) z
SELECT (SELECT id FROM (SELECT 7 AS "ID") i) FROM t
SELECT (SELECT t.id FROM (SELECT 7 AS id) "T") FROM t
SELECT id, count(*) OVER w, count(*) OVER "W" FROM t WINDOW "W" AS (), w AS (PARTITION BY id)
