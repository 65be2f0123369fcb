-- A part of a query that is never reached still has its say in the types, and raises no error.
-- SETUP
CREATE TABLE narrow (k tinyint); INSERT INTO narrow VALUES (1), (2);
CREATE TABLE wide (k int); INSERT INTO wide VALUES (1), (3);
-- QUERY
WITH w AS (SELECT k, count(*) AS n, 'narrow' AS label FROM narrow GROUP BY 1
           UNION ALL SELECT k, count(*), 'wide' FROM wide GROUP BY 1)
SELECT * FROM w p JOIN w q ON p.k = q.k AND q.label = 'wide' WHERE p.label = 'narrow'
-- QUERY
SELECT CASE WHEN k > 1 THEN (SELECT max(g) FROM generate_series(0, 4) AS s (g)) ELSE 0 END AS v FROM wide
