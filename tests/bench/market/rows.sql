-- An online market, in DuckDB's SQL. A few members, sellers and products have most of the rows, and
-- columns go together: a city has one country, new orders are open, and cheap things sell most.

CREATE MACRO draw(i, salt) AS (hash(i, salt) % 1000003) / 1000003;
CREATE MACRO evenly(i, salt, n) AS (1 + floor(draw(i, salt) * n))::int;
-- Zipf's law: each tenfold of ranks is drawn equally often.
CREATE MACRO zipf(i, salt, n) AS floor(pow(n + 1, draw(i, salt)))::int;
CREATE MACRO ids(n) AS TABLE SELECT range::int AS id FROM range(1, n::int + 1);
CREATE MACRO scaled(n) AS (n * getvariable('scale'))::int;

CREATE TABLE city AS
SELECT id, 'city ' || id AS name, 'country ' || (1 + (id - 1) // 10) AS country FROM ids(400);

CREATE TABLE category AS
SELECT id, 'category ' || id AS name, 'department ' || (1 + id // 12) AS department FROM ids(120);

CREATE TABLE member AS
SELECT id, 'member' || id || '@example.org' AS email, zipf(id, 1, 400) AS city,
       CASE WHEN id <= scaled(300) THEN 'business' WHEN draw(id, 2) < 0.1 THEN 'plus' ELSE 'free' END AS tier,
       DATE '2019-01-01' + (1800 * id // scaled(100000))::int AS joined,
       CASE WHEN draw(id, 3) < 0.3 THEN zipf(id, 4, id) END AS referrer
FROM ids(scaled(100000));

CREATE TABLE seller AS
SELECT id, 'seller ' || id AS name, zipf(id, 5, 400) AS city, id <= scaled(100) AS verified
FROM ids(scaled(2000));

CREATE TABLE product AS
SELECT id, 'product ' || id AS name, seller, 1 + (seller * 7 + zipf(id, 7, 4)) % 120 AS category,
       'brand ' || seller % 500 AS brand, (2 + sqrt(id) * draw(id, 8))::decimal(9, 2) AS price
FROM (SELECT id, zipf(id, 6, scaled(2000)) AS seller FROM ids(scaled(50000)));

CREATE TABLE purchase AS
SELECT id, CASE WHEN draw(id, 9) < 0.4 THEN zipf(id, 10, scaled(100000)) ELSE evenly(id, 10, scaled(100000)) END AS member,
       DATE '2022-01-01' + (1095 * sqrt(id / scaled(500000)))::int AS day,
       CASE WHEN id > scaled(495000) THEN 'open' WHEN draw(id, 11) < 0.02 THEN 'returned' ELSE 'delivered' END AS status,
       CASE WHEN id > scaled(300000) AND draw(id, 12) < 0.7 THEN 'app' ELSE 'web' END AS channel,
       CASE WHEN draw(id, 13) < 0.02 THEN evenly(id, 14, scaled(100000)) END AS recipient
FROM ids(scaled(500000));

CREATE TABLE item AS
SELECT i.id, (1 + (i.id - 1) // 3)::int AS purchase, p.id AS product, zipf(i.id, 16, 9) AS quantity, p.price
FROM ids(scaled(1500000)) i JOIN product p ON p.id = zipf(i.id, 15, scaled(50000)) ORDER BY 1;

CREATE TABLE review AS
SELECT (row_number() OVER (ORDER BY i.id))::int AS id, i.product, p.member, p.day + 7 AS day,
       CASE WHEN p.status = 'returned' THEN 1 ELSE 6 - zipf(i.id, 18, 5) END AS stars
FROM item i JOIN purchase p ON p.id = i.purchase
WHERE draw(i.id, 17) < CASE WHEN p.status = 'returned' THEN 0.6 ELSE 0.1 END ORDER BY 1;

CREATE TABLE ticket AS
SELECT (row_number() OVER (ORDER BY id))::int AS id, member, id AS purchase, day + 3 AS day,
       CASE WHEN status = 'returned' THEN 'refund' ELSE 'question' END AS kind, zipf(id, 20, 200) AS hours
FROM purchase WHERE status = 'returned' OR draw(id, 19) < 0.05 ORDER BY 1;
