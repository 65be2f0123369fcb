-- A subquery tells apart outer values that are equal: 0 and -0, or 1 month and 30 days.
CREATE TABLE loan (id int, rate double precision, term interval);
CREATE TABLE start (day timestamp);
INSERT INTO loan VALUES (1, 0, '1 month'), (2, '-0', '30 days');
INSERT INTO start VALUES ('2024-01-01'), ('2024-02-01');
SELECT id,
       (SELECT max(day + term)::text FROM start),
       (SELECT count(*) FROM start WHERE day + term < timestamp '2024-03-02'),
       (SELECT rate::text FROM start ORDER BY day LIMIT 1)
FROM loan
ORDER BY id;
