-- The arrows bind loosely on their left, and -> also makes a lambda.
-- SETUP
CREATE TABLE j (id int, doc json, k varchar);
INSERT INTO j VALUES (1, '{"a": {"b": "5"}}', 'a'), (2, '{"a": {"b": "6"}, "c": 1}', 'c');
CREATE MACRO above(n) AS TABLE SELECT id AS found, k FROM j WHERE id > n;
-- QUERY
SELECT j.doc->'a'->>'b' AS x, coalesce(doc->'c'->>'b', 'none') AS y FROM j WHERE doc->'a'->>'b' = '5'
-- QUERY
SELECT a.id FROM j a JOIN j b ON a.id = b.id WHERE (a.doc->>'c') = '1' AND (b.doc->'a'->>'b') > '5'
-- QUERY
SELECT json_type(doc->k) AS x FROM (SELECT '{"a": 1}'::json AS doc, k FROM j)
-- QUERY
SELECT list_transform([doc], d -> (d->>'c')) AS x FROM j
-- QUERY
SELECT j.id, e.key, e.value FROM j, json_each(doc) e
-- QUERY
SELECT * FROM above(1) JOIN j ON found = id
-- QUERY
SELECT * FROM (SELECT 1 AS id, 2 AS id) t(a)
