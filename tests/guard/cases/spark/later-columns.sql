-- A view that is made again with other columns keeps its own answer.
-- SETUP
CREATE OR REPLACE TEMP VIEW pay AS SELECT id, 100 AS gross, 7 AS fee FROM range(3);
CREATE OR REPLACE TEMP VIEW big AS SELECT id AS k FROM range(100);
-- QUERY
SELECT pay.* FROM pay JOIN big ON id = k
-- LATER
CREATE OR REPLACE TEMP VIEW pay AS SELECT id, 7 AS fee, 100 AS gross FROM range(3);
-- QUERY
SELECT pay.* FROM pay JOIN big ON id = k
-- QUERY
SELECT count(*) AS n FROM pay WHERE EXISTS (SELECT 1 FROM big WHERE k = fee)
-- LATER
CREATE OR REPLACE TEMP VIEW big AS SELECT id AS k, -1 AS fee FROM range(100);
-- QUERY
SELECT count(*) AS n FROM pay WHERE EXISTS (SELECT 1 FROM big WHERE k = fee)
