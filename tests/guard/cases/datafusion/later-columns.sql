-- A table that is made again with other columns keeps its own answer.
-- SETUP
CREATE TABLE pay AS VALUES (1, 100, 7), (2, 100, 7);
CREATE TABLE big AS SELECT column1 AS id FROM (VALUES (1), (2), (3));
-- QUERY
SELECT pay.* FROM pay JOIN big ON id = column1
-- LATER
CREATE OR REPLACE TABLE pay AS SELECT column1, column3, column2, 'x' AS coupon FROM pay;
-- QUERY
SELECT pay.* FROM pay JOIN big ON id = column1
-- QUERY
SELECT pay.* FROM pay JOIN big ON id = column1
-- LATER
SET datafusion.sql_parser.parse_float_as_decimal = true;
-- QUERY
SELECT sum(column2 * 1.5) AS total FROM pay JOIN big ON id = column1
