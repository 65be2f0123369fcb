-- An aggregate belongs to the innermost query whose columns it reads, also through a subquery.
CREATE TABLE shop (id int, town int);
CREATE TABLE sale (shop int, amount int);
INSERT INTO shop VALUES (1, 1), (2, 1), (3, 2);
INSERT INTO sale VALUES (1, 10), (2, 30), (3, 20);

SELECT (SELECT max(s.id)) FROM shop s
SELECT (SELECT count(*) FILTER (WHERE s.id > 1)) FROM shop s
SELECT (SELECT max((SELECT amount FROM sale WHERE shop = s.id))) FROM shop s
SELECT (SELECT sum(s.id) FILTER (WHERE EXISTS (SELECT 1 FROM sale WHERE shop = s.id AND amount > 10))) FROM shop s
SELECT town, (SELECT count(*) FROM sale WHERE amount < max((SELECT amount FROM sale WHERE shop = s.id))) FROM shop s GROUP BY town
SELECT town FROM shop s GROUP BY town HAVING EXISTS (SELECT 1 WHERE bool_or(s.id IN (SELECT shop FROM sale WHERE amount = 30)))
SELECT (SELECT (SELECT sum(s.id + (SELECT min(amount) FROM sale)))) FROM shop s
SELECT (SELECT max((SELECT s.id + x.amount)) FROM sale x) FROM shop s
SELECT (SELECT sum((SELECT min(amount) FROM sale)) FROM sale) FROM shop s
fails SELECT id FROM shop s WHERE 1 = (SELECT max((SELECT s.id)))
fails SELECT id, (SELECT max((SELECT s.id))) FROM shop s
-- Equal items of a select list are different keys.
SELECT id AS p, id AS q FROM shop GROUP BY p, ROLLUP (q)
SELECT id AS p, id AS q FROM shop GROUP BY ROLLUP (q)
SELECT id AS p, id AS q FROM shop GROUP BY id, ROLLUP (p)
SELECT id AS p, id AS q, grouping(id) FROM shop GROUP BY ROLLUP (q), id
SELECT town + 1, town + 1, count(*) FROM shop GROUP BY CUBE (1, 2)
