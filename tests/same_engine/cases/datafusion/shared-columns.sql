-- Each engine has its own place for a column that USING shares.
-- SETUP
CREATE TABLE z AS SELECT 1 AS a, 2 AS b, 3 AS c;
CREATE TABLE y AS SELECT 4 AS d, 3 AS c, 2 AS b UNION ALL SELECT 5, 6, 7;
-- QUERY
SELECT * FROM z JOIN y USING (c, b)
-- QUERY
SELECT * FROM z FULL JOIN y USING (c)
-- QUERY
SELECT c, d FROM y LEFT JOIN z USING (c)
