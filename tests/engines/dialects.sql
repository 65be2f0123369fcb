-- Each query, and each expression over `sample`, runs on DuckDB, Spark and MySQL, and on Sextant in
-- that engine's dialect. Where both take it, they must agree. A leading list such as "spark mysql:"
-- names the dialects in which both must take it.
CREATE TABLE sample (id int, h smallint, i int, l bigint, n decimal(12,3), w decimal(30,4), x double, s varchar(99), p varchar(99), d date, t datetime(6));
INSERT INTO sample VALUES
  (1, 3, 7, 5000000000, 2.5, 123456789012.2345, 2.5, 'Hello, wörld', '%w_rld', '2024-02-29', '2021-01-03 14:05:09.25'),
  (2, -2, -7, -3, -1.235, -0.0005, -3.5, '  a%b_c  ', '__a%', '1969-12-31', '1969-12-31 23:59:59'),
  (3, 1, 2, 1, 1000, 3, 0.001, '', '', '2000-01-31', '2000-12-31 00:00:00'),
  (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

duckdb spark mysql: i / h, 7 / 2, n / 3, n / 0.7, x / h, i % h, -i, 1e2 / 3, i <= 2
duckdb mysql: i / (h - 1), i % (h - 1), x / (h - 1), 0 / (h - 1)
duckdb: i // h, i // (h - 1), x // 2, h ** 2, h ^ 2, "I", 'a\b', s LIKE '%\%%', d - DATE '2000-01-01'
spark mysql: i DIV h, n DIV 0.3, `I`, "a text", 'it\'s', 'it''s', 'a\tb\\c\qd', s LIKE '%\%%', i <=> NULL
mysql: i MOD h, 5--3, i > 0 || h > 2, i > 0 && h > 2, CAST(n AS SIGNED), CAST(s AS CHAR), CAST(s AS CHAR(3)), length(s)
duckdb spark: CAST(n AS int), CAST(x AS int), CAST(s AS varchar(3)), CAST(x AS float), s || p, length(s)
duckdb spark mysql: CAST(n AS decimal), round(x), round(n), round(n, 1), log(abs(x)), log(2, abs(x))
duckdb spark mysql: concat(s, NULL), concat(s, i), greatest(i, NULL), least(i, h), left(s, h), right(s, h), trim(s)
duckdb spark mysql: substring(s, h), substring(s, h, 2), substring(s, 0, 3), substring(s, -20, 15), substr(s, 2, 3)
duckdb spark mysql: year(d), month(d), day(t), extract(year FROM d) / 7, extract(second FROM t), extract(minute FROM t)
duckdb spark: extract(dow FROM d), extract(week FROM d), extract(doy FROM d), date_part('year', d) / 7
duckdb spark mysql: avg(i), avg(n), avg(x), sum(i) / count(i), sum(l), stddev_samp(i)
stddev(i), variance(i), trim('H', s), ltrim(s, 'H'), trim(BOTH 'eH' FROM s), i & h, i | h & 1, i ^ h, s ~ 'w.r'
extract(week FROM d), extract(dow FROM d), d - d, t - t, d + 1, d - 1, CAST(x AS char(30)), concat(x, ''), concat(t, ''), concat(i > 0, '')
date_trunc('month', d), regexp_replace(s, 'l', '-'), substring(s, 2, -1), lpad(s, 3, ''), lpad(s, -1, 'x'), ascii(s), split_part(s, '', 1)
duckdb spark mysql: SELECT id FROM sample ORDER BY i
duckdb spark mysql: SELECT id FROM sample ORDER BY i DESC
duckdb spark mysql: SELECT id, rank() OVER (ORDER BY n), rank() OVER (ORDER BY n DESC) FROM sample ORDER BY id
duckdb spark mysql: SELECT id, avg(i) OVER (ORDER BY id) FROM sample ORDER BY id
duckdb: SELECT "ID" FROM "SAMPLE" AS "Q" WHERE q.i > 0 ORDER BY 1
spark: SELECT `ID` FROM `SAMPLE` AS `Q` WHERE q.i > 0 ORDER BY 1
mysql: SELECT id /* a /* b */ FROM sample ORDER BY 1 # ; the end
duckdb: coalesce(CAST(n / 25 AS real), 0.1) = 0.1, CAST(n / 25 AS real) <= 0.1, CAST(x AS real) * 3, n = '1.2351'
SELECT sum(l) // 7, sum(i) // 2 FROM sample
SELECT round(i) // 2, sign(i) // 2 FROM sample
SELECT median(n) FROM sample
SELECT (i, h) <> (2, 2) FROM sample
SELECT INTERVAL '1.5' DAY
