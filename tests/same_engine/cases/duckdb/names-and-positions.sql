-- Forms that depend on what a column is called, or on where it stands.
-- SETUP
CREATE TABLE t AS SELECT i AS k, chr(65 + i::int % 2 * 33) AS s FROM range(4) r(i);
-- QUERY
SELECT struct_pack(k, n) AS v FROM (SELECT k, count(*) AS n FROM t GROUP BY k)
-- QUERY
SELECT struct_pack(key := k, total := n) AS v FROM (SELECT k, count(*) AS n FROM t GROUP BY k)
-- QUERY
SELECT #2 FROM t a JOIN t b USING (k)
-- QUERY
SELECT s FROM t ORDER BY 1 COLLATE NOCASE
-- QUERY
SELECT k AS 'the key' FROM t AS 'the table'
-- QUERY
SELECT finalize(sum(k) EXPORT_STATE) FROM t
-- QUERY
SELECT max(rowid) FROM t
