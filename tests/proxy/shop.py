"""The database that these tests share."""

SCRIPT = """
CREATE TABLE customer (id int PRIMARY KEY, name text NOT NULL, region int NOT NULL);
CREATE TABLE orders (id int PRIMARY KEY, customer int NOT NULL, total numeric(9, 2), day date);
CREATE TABLE log (n int);
INSERT INTO customer SELECT i, 'name ' || i, i % 10 FROM generate_series(1, 100) i;
INSERT INTO orders SELECT i, i % 100 + 1, i / 4.0, date '2024-01-01' + i % 365
  FROM generate_series(1, 20000) i;
ANALYZE"""

JOIN = """SELECT c.name, count(*) AS n FROM orders o JOIN customer c ON c.id = o.customer
          WHERE c.region = 3 GROUP BY c.name ORDER BY c.name"""
ANSWER = sorted((f"name {i}", 200) for i in range(3, 100, 10))
# As written, it scans the orders once for each of them.
HOPELESS = """SELECT count(*) FROM orders o
              WHERE total > (SELECT avg(total) FROM orders i WHERE i.customer = o.customer)"""
ENDLESS = "SELECT count(*) FROM orders a, orders b, orders c WHERE a.id + b.id + c.id > 0"
