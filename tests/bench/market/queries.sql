-- What the market's pages and reports ask. {table.column} is that column's value in a row drawn at
-- random, so values are asked for as often as they occur. Columns of one table come from one row.

-- A member's latest purchases.
SELECT p.id, p.day, sum(i.quantity * i.price) AS total
FROM purchase p JOIN item i ON i.purchase = p.id
WHERE p.member = {purchase.member} GROUP BY p.id, p.day ORDER BY p.id DESC LIMIT 20;

-- A page of members, each with two counts.
SELECT m.id, (SELECT count(*) FROM purchase p WHERE p.member = m.id) AS purchases,
       (SELECT max(r.day) FROM review r WHERE r.member = m.id) AS last_review
FROM member m WHERE m.city = {member.city} ORDER BY m.id DESC LIMIT 25;

-- A brand's sales by country.
SELECT c.country, sum(i.quantity * i.price) AS revenue
FROM item i JOIN product d ON d.id = i.product JOIN purchase p ON p.id = i.purchase
JOIN member m ON m.id = p.member JOIN city c ON c.id = m.city
WHERE d.brand = {product.brand} GROUP BY 1 ORDER BY 1;

-- What one city buys, under filters that go together.
SELECT g.department, count(*) AS items
FROM city c JOIN member m ON m.city = c.id JOIN purchase p ON p.member = m.id
JOIN item i ON i.purchase = p.id JOIN product d ON d.id = i.product JOIN category g ON g.id = d.category
WHERE c.name = {city.name} AND c.country = {city.country} GROUP BY 1 ORDER BY 1;

-- Open purchases of business members, by seller.
SELECT s.name, count(*) AS items
FROM purchase p JOIN member m ON m.id = p.member JOIN item i ON i.purchase = p.id
JOIN product d ON d.id = i.product JOIN seller s ON s.id = d.seller
WHERE p.status = 'open' AND p.day > DATE '2024-12-20' AND p.channel = {purchase.channel} AND m.tier = 'business'
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

-- Bought together.
SELECT b.product, count(*) AS times
FROM item a JOIN item b ON b.purchase = a.purchase AND b.product <> a.product
WHERE a.product = {review.product} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

-- A category's products with their sales and their reviews, as an ORM joins them.
SELECT d.id, count(DISTINCT i.purchase) AS purchases, count(DISTINCT r.member) AS reviewers
FROM product d LEFT JOIN item i ON i.product = d.id LEFT JOIN review r ON r.product = d.id
WHERE d.category = {category.id} AND d.id > 200 GROUP BY d.id ORDER BY 2 DESC, 1 LIMIT 20;

-- Each member's last purchase, in one country.
SELECT m.tier, x.status, count(*) AS members
FROM member m JOIN city c ON c.id = m.city
JOIN (SELECT member, status, row_number() OVER (PARTITION BY member ORDER BY id DESC) AS place FROM purchase) x
  ON x.member = m.id AND x.place = 1
WHERE c.country = {city.country} GROUP BY 1, 2 ORDER BY 1, 2;

-- Each product's last review, for one seller.
SELECT d.id, r.stars FROM product d
LEFT JOIN LATERAL (SELECT stars FROM review r WHERE r.product = d.id ORDER BY r.id DESC LIMIT 1) r ON true
WHERE d.seller = {seller.id} ORDER BY 1;

-- Purchases that a member made or received.
SELECT p.id, p.status FROM purchase p JOIN member a ON a.id = p.member LEFT JOIN member b ON b.id = p.recipient
WHERE a.email = {member.email} OR b.email = {member.email} ORDER BY 1;

-- A city's members, with all that they made or received.
SELECT m.tier, count(*) AS purchases FROM member m JOIN purchase p ON p.member = m.id OR p.recipient = m.id
WHERE m.city = {city.id} GROUP BY 1 ORDER BY 1;

-- Members who have stopped buying.
SELECT m.tier, count(*) AS members FROM member m
WHERE EXISTS (SELECT 1 FROM purchase p WHERE p.member = m.id AND p.day < {purchase.day})
  AND NOT EXISTS (SELECT 1 FROM purchase p WHERE p.member = m.id AND p.day >= {purchase.day})
GROUP BY 1 ORDER BY 1;

-- Products that cost far more than their category's usual price.
SELECT d.id, d.price FROM product d
WHERE d.brand = {product.brand} AND d.price > 2 * (SELECT avg(e.price) FROM product e WHERE e.category = d.category)
ORDER BY 2 DESC, 1 LIMIT 20;

-- Refunds that came with a bad review.
SELECT g.name, count(*) AS refunds
FROM ticket t JOIN purchase p ON p.id = t.purchase JOIN item i ON i.purchase = p.id
JOIN review r ON r.product = i.product AND r.member = p.member
JOIN product d ON d.id = i.product JOIN category g ON g.id = d.category
WHERE t.kind = 'refund' AND p.status = 'returned' AND r.stars = 1 AND t.day >= {ticket.day}
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

-- Revenue by department, for a month.
SELECT g.department, sum(i.quantity * i.price) AS revenue
FROM purchase p JOIN item i ON i.purchase = p.id JOIN product d ON d.id = i.product JOIN category g ON g.id = d.category
WHERE p.day BETWEEN {purchase.day} AND {purchase.day} + 30 GROUP BY 1 ORDER BY 1;

-- The best sellers of all time.
SELECT s.name, c.country, sum(i.quantity) AS sold
FROM item i JOIN product d ON d.id = i.product JOIN seller s ON s.id = d.seller JOIN city c ON c.id = s.city
WHERE d.category <> {category.id} GROUP BY 1, 2 ORDER BY 3 DESC, 1 LIMIT 10;

-- A dashboard's tiles.
SELECT 'open' AS tile, count(*) AS n FROM purchase p JOIN member m ON m.id = p.member WHERE m.tier = {member.tier} AND p.status = 'open'
UNION ALL SELECT 'returned', count(*) FROM purchase p JOIN member m ON m.id = p.member WHERE m.tier = {member.tier} AND p.status = 'returned'
UNION ALL SELECT 'app', count(*) FROM purchase p JOIN member m ON m.id = p.member WHERE m.tier = {member.tier} AND p.channel = 'app'
UNION ALL SELECT 'web', count(*) FROM purchase p JOIN member m ON m.id = p.member WHERE m.tier = {member.tier} AND p.channel = 'web'
ORDER BY 1;

-- A seller's products, through views of totals.
WITH sold AS (SELECT product, sum(quantity) AS quantity FROM item GROUP BY 1),
     rated AS (SELECT product, min(stars) AS worst, count(*) AS reviews FROM review GROUP BY 1)
SELECT d.id, sold.quantity, rated.worst, rated.reviews
FROM product d LEFT JOIN sold ON sold.product = d.id LEFT JOIN rated ON rated.product = d.id
WHERE d.seller = {product.seller} ORDER BY 1 LIMIT 50;

-- Local trade.
SELECT a.name, count(*) AS items
FROM item i JOIN purchase p ON p.id = i.purchase JOIN member m ON m.id = p.member JOIN city a ON a.id = m.city
JOIN product d ON d.id = i.product JOIN seller s ON s.id = d.seller JOIN city b ON b.id = s.city
WHERE a.country = {city.country} AND b.country = {city.country} GROUP BY 1 ORDER BY 1;

-- What the members whom one has brought in have spent.
SELECT count(DISTINCT m.id) AS members, sum(i.quantity * i.price) AS revenue
FROM member r JOIN member m ON m.referrer = r.id JOIN purchase p ON p.member = m.id JOIN item i ON i.purchase = p.id
WHERE r.id = {purchase.member};

-- Slow tickets of members who never review.
SELECT t.kind, count(*) AS tickets FROM ticket t
WHERE t.hours > {ticket.hours} AND t.member NOT IN (SELECT member FROM review) GROUP BY 1 ORDER BY 1;

-- Purchases and tickets by tier, joined before they are counted.
SELECT m.tier, count(p.id) AS purchases, sum(t.hours) AS hours
FROM member m JOIN purchase p ON p.member = m.id JOIN ticket t ON t.member = m.id
WHERE m.id > 20 AND m.joined < {member.joined} GROUP BY 1 ORDER BY 1;

-- The first members who bought from a category and also wrote a ticket.
SELECT m.id, m.email FROM member m
WHERE m.id IN (SELECT p.member FROM purchase p JOIN item i ON i.purchase = p.id JOIN product d ON d.id = i.product
               WHERE d.category = {product.category})
  AND EXISTS (SELECT 1 FROM ticket t WHERE t.member = m.id)
ORDER BY 1 LIMIT 10;

-- One purchase, with all that belongs to it.
SELECT i.id, d.name, s.name AS seller, m.email, c.name AS city
FROM purchase p JOIN member m ON m.id = p.member JOIN city c ON c.id = m.city JOIN item i ON i.purchase = p.id
JOIN product d ON d.id = i.product JOIN seller s ON s.id = d.seller
WHERE p.id = {purchase.id} ORDER BY 1;
