-- A type's name may have several words, and USING gives its column a type of both sides'.
-- SETUP
CREATE TABLE a (k char(4), n int); CREATE TABLE b (k varchar(6), n numeric);
INSERT INTO a VALUES ('x', 1); INSERT INTO b VALUES ('x', 1.00);
-- QUERY
SELECT '90'::interval minute, CAST('1 day 3:04' AS interval day to hour), '1'::national character
-- QUERY
SELECT k FROM b RIGHT JOIN a USING (k)
-- QUERY
SELECT n FROM a JOIN b USING (n)
-- QUERY
SELECT k FROM a WHERE EXISTS (SELECT FROM b WHERE b.n = a.n)
