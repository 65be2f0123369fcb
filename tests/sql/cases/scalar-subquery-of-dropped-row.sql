-- A subquery in the select list does not fail for a row that a join has dropped.
CREATE TABLE o (k int);
CREATE TABLE d (k int, y int);
CREATE TABLE m (k int);
INSERT INTO o SELECT generate_series FROM generate_series(1, 10);
INSERT INTO d VALUES (1, 5), (7, 1), (7, 2);
INSERT INTO m SELECT i % 5 FROM generate_series(1, 500) g(i);
SELECT sum((SELECT y FROM d WHERE d.k = o.k)) FROM o JOIN m ON m.k = o.k
WHERE NOT EXISTS (SELECT 1 FROM m z WHERE z.k = o.k + 100);
