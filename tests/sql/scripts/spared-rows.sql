-- A subquery raises no error from an inner row, an outer row or a branch that nothing asks for.
-- Everything about bill 2 is poison: a zero, a text that is no number, a huge number, two lines.
CREATE TABLE bill (id int PRIMARY KEY, void boolean, fee int);
CREATE TABLE item (bill int, amount int, qty int, code text);
CREATE TABLE payment (bill int PRIMARY KEY, amount int, parts int);
CREATE TABLE sent (bill int);
INSERT INTO bill VALUES (1, false, NULL), (2, true, 9), (3, false, NULL), (4, false, 0);
INSERT INTO item VALUES (1, 12, 2, '7'), (2, 2147483647, 0, 'none'), (2, 10, 0, '?'), (3, 8, 4, '1'), (9, 1, 0, 'x'), (9, 1, 0, 'x');
INSERT INTO payment VALUES (1, 6, 3), (2, 5, 0), (9, 1, 0);
INSERT INTO sent VALUES (1), (1), (3), (4);

-- Inner rows.
SELECT id, (SELECT sum(amount / qty) FROM item WHERE bill = id) FROM bill WHERE NOT void
SELECT id, (SELECT sum(amount * 2) FROM item WHERE bill = id) FROM bill WHERE NOT void
SELECT id, (SELECT amount / qty FROM item WHERE bill = id) FROM bill WHERE NOT void
SELECT id, (SELECT coalesce(amount / qty, 0) FROM item WHERE bill = id) FROM bill WHERE NOT void
SELECT id, (SELECT count(*) FROM item WHERE amount / qty > 2 AND bill = id) FROM bill WHERE NOT void
SELECT id, (SELECT count(*) FILTER (WHERE code::int > 2) FROM item WHERE bill = id) FROM bill WHERE NOT void
SELECT id FROM bill WHERE NOT void AND (SELECT max(code::int) FROM item WHERE bill = id) > 3
SELECT id FROM bill WHERE (SELECT max(code::int) FROM item WHERE bill = id) > 3 AND NOT void
SELECT id FROM bill WHERE NOT void AND (SELECT sum(amount) / sum(qty) FROM item WHERE bill = id) > 3
SELECT id FROM bill WHERE NOT void AND id + 5 = (SELECT sum(amount) / sum(qty) FROM item WHERE bill = id)
SELECT id, (SELECT 1 FROM item WHERE bill = id GROUP BY bill HAVING sum(amount) / sum(qty) > 3) FROM bill WHERE NOT void
SELECT id, (SELECT count(*) FROM item WHERE bill = id GROUP BY qty HAVING 8 / qty > 3) FROM bill WHERE NOT void
SELECT id, EXISTS (SELECT 1 FROM item WHERE bill = id AND amount / qty > 2 LIMIT 1 OFFSET 0) FROM bill WHERE NOT void
SELECT id FROM bill WHERE NOT void AND 6 IN (SELECT amount / qty FROM item WHERE bill = id)
SELECT id FROM bill WHERE NOT void AND 6 NOT IN (SELECT amount / qty FROM item WHERE bill = id)
SELECT id, u FROM bill, LATERAL (SELECT amount / qty AS u FROM item WHERE bill = id ORDER BY 1 LIMIT 1) z WHERE NOT void
SELECT id, u FROM bill LEFT JOIN LATERAL (SELECT amount / qty AS u FROM item WHERE bill = id) z ON true WHERE NOT void
SELECT id, u FROM bill, LATERAL (SELECT sum(amount / qty) OVER () AS u FROM item WHERE bill = id) z WHERE NOT void
SELECT id, (SELECT sum(u) FROM (SELECT bill, amount / qty AS u FROM item) z WHERE bill = id) FROM bill WHERE NOT void
SELECT id, (SELECT u FROM (SELECT bill, sum(amount / qty) AS u FROM item GROUP BY bill) z WHERE bill = id) FROM bill WHERE NOT void
SELECT id, (SELECT sum(i.amount / p.parts) FROM item i JOIN payment p USING (bill) WHERE bill = id) FROM bill WHERE NOT void
SELECT id, (SELECT max((SELECT amount FROM item i WHERE i.bill = p.bill)) FROM payment p WHERE p.bill = id) FROM bill WHERE NOT void
SELECT id, (SELECT count(*) FROM payment p WHERE p.bill = id AND (SELECT qty FROM item i WHERE i.bill = p.bill AND amount / qty > 1) = 2) FROM bill WHERE NOT void
-- Outer rows.
SELECT id, (SELECT amount FROM payment WHERE bill = id AND amount / parts > 1) FROM bill JOIN sent ON sent.bill = id
SELECT * FROM (SELECT id, void, (SELECT code FROM item WHERE bill = id) FROM bill) z WHERE NOT void
SELECT * FROM (SELECT id, (SELECT sum(amount / qty) FROM item WHERE bill = id) FROM bill) z JOIN sent ON bill = id
SELECT id, (SELECT code FROM item WHERE bill = id) FROM bill ORDER BY id DESC LIMIT 2
-- Branches.
SELECT coalesce(fee, (SELECT amount FROM item WHERE bill = id)) FROM bill
SELECT coalesce(fee, (SELECT sum(amount / qty) FROM item WHERE bill = id)) FROM bill
SELECT CASE WHEN void THEN 0 WHEN id < 4 THEN (SELECT amount / qty FROM item WHERE bill = id) END FROM bill
SELECT CASE WHEN NOT void THEN (SELECT sum(amount) / sum(qty) FROM item WHERE bill = id) END FROM bill
SELECT CASE WHEN fee <> 0 THEN (SELECT 18 / fee) END FROM bill
SELECT CASE WHEN fee <> 0 THEN 9 / fee IN (SELECT bill FROM sent) END FROM bill
SELECT CASE WHEN id > 9 THEN (SELECT amount FROM item) ELSE 0 END FROM bill
SELECT CASE WHEN id > 9 THEN (SELECT sum(amount / qty) FROM item) ELSE 0 END FROM bill
SELECT CASE WHEN id > 3 THEN (SELECT sum(amount / 2 * 1) FROM item WHERE bill = 1) ELSE 0 END FROM bill
SELECT CASE WHEN (SELECT min(qty) FROM item WHERE bill = id) > 0 THEN (SELECT sum(amount / qty) FROM item WHERE bill = id) END FROM bill
SELECT id FROM bill WHERE void OR (SELECT amount FROM item WHERE bill = id) = 8
SELECT id FROM bill WHERE void OR EXISTS (SELECT 1 FROM item WHERE bill = id AND amount / qty > 2 OFFSET 0)
SELECT id FROM bill WHERE fee IS NULL AND (SELECT amount FROM item WHERE bill = id) = 8
SELECT sum((SELECT amount FROM item WHERE bill = id)) FILTER (WHERE NOT void) FROM bill
SELECT id, CASE WHEN count(fee) = 0 THEN (SELECT amount FROM item WHERE bill = id) END FROM bill GROUP BY id
SELECT b.id, s.bill FROM bill b LEFT JOIN sent s ON s.bill = CASE WHEN NOT void THEN (SELECT qty - 1 FROM item WHERE bill = id) END
-- Branches inside an operand that is repeated.
SELECT id, nullif(CASE WHEN fee > 0 THEN (SELECT max(amount / fee) FROM payment) END, 1) FROM bill
SELECT id, CASE WHEN fee > 0 THEN (SELECT max(amount / fee) FROM payment) END BETWEEN 0 AND 5 FROM bill
SELECT id FROM bill WHERE CASE WHEN fee > 0 THEN (SELECT max(amount / fee) FROM payment) END BETWEEN SYMMETRIC 5 AND 0
SELECT id, CASE CASE WHEN NOT void THEN (SELECT amount FROM item WHERE bill = id) END WHEN 8 THEN 'a' WHEN 12 THEN 'b' END FROM bill
SELECT id, nullif(CASE WHEN 2 / id = 2 THEN (SELECT amount FROM item WHERE bill = id) END, 1) FROM bill
SELECT id, nullif(nullif(coalesce(fee, (SELECT amount FROM item WHERE bill = id)), 8), 9) FROM bill
SELECT id, nullif(CASE WHEN id = 1 THEN u WHEN id = 3 THEN -u END, 1) FROM (SELECT id, (SELECT amount FROM item WHERE bill = id) AS u FROM bill) z
-- A nested subquery that reads only the outermost row.
SELECT id, (SELECT (SELECT max(amount / fee) FROM payment) FROM sent WHERE bill > 9) FROM bill
SELECT id, (SELECT (SELECT max(amount / fee) FROM item) FROM payment p WHERE p.bill = id) FROM bill
SELECT id, (SELECT count(*) FROM payment p WHERE p.bill = id AND p.parts IN (SELECT qty / fee FROM item)) FROM bill
SELECT id, (SELECT max((SELECT amount FROM item WHERE bill = id) + s.bill) FROM sent s WHERE s.bill = id) FROM bill
SELECT id FROM bill WHERE EXISTS (SELECT 1 FROM sent s WHERE s.bill = id AND s.bill < (SELECT sum(amount / qty) FROM item WHERE bill = id))
-- A series whose step is zero.
SELECT id, CASE WHEN fee > 0 THEN (SELECT count(*) FROM generate_series(1, 30, fee)) END FROM bill
SELECT id, CASE WHEN id > 9 THEN (SELECT count(*) FROM generate_series(1, 3, 0)) END FROM bill
SELECT id FROM bill WHERE fee = 0 OR EXISTS (SELECT 1 FROM generate_series(1, 30, fee) g WHERE g = 10)
SELECT id, (SELECT count(*) FROM item, generate_series(1, 9, qty) WHERE bill = id) FROM bill WHERE NOT void
SELECT id, CASE WHEN NOT void THEN (SELECT count(*) FROM item, generate_series(1, 9, qty) WHERE bill = id) END FROM bill
SELECT id, g FROM bill, generate_series(1, 30, fee) g WHERE fee > 0
-- Subqueries that nothing reads.
SELECT id FROM (SELECT id, (SELECT code FROM item WHERE bill = id) FROM bill) z
SELECT count(*) FROM (SELECT id, (SELECT code FROM item) FROM bill) z
SELECT id FROM (SELECT id, 1 + (SELECT sum(amount / qty) FROM item WHERE bill = id) FROM bill) z
SELECT id FROM bill WHERE EXISTS (SELECT (SELECT code FROM item) FROM sent WHERE bill = id)
-- What is asked for still fails.
fails SELECT (SELECT code FROM item WHERE bill = id) FROM bill
fails SELECT (SELECT sum(amount / qty) FROM item WHERE bill = id) FROM bill
fails SELECT (SELECT sum(amount) / sum(qty) FROM item WHERE bill = id) FROM bill
fails SELECT CASE WHEN void THEN (SELECT code FROM item WHERE bill = id) END FROM bill
fails SELECT CASE WHEN void THEN (SELECT sum(amount / qty) FROM item) END FROM bill
fails SELECT id FROM bill WHERE EXISTS (SELECT 1 FROM item WHERE bill = id AND amount / qty > 2)
fails SELECT nullif(CASE WHEN fee >= 0 THEN (SELECT max(amount / fee) FROM payment) END, 1) FROM bill
fails SELECT (SELECT (SELECT max(amount / fee) FROM item) FROM sent WHERE bill = id AND bill > 1) FROM bill
fails SELECT CASE WHEN fee >= 0 THEN (SELECT count(*) FROM generate_series(1, 30, fee)) END FROM bill
