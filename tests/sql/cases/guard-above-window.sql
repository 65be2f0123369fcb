-- A condition that can fail stays behind its guard when a grouping becomes a window.
CREATE TABLE w (k int, ok int, v int);
INSERT INTO w VALUES (0, 0, 5), (2, 1, 7);
SELECT w.v FROM w JOIN (SELECT k, max(v) AS m FROM w GROUP BY k) g ON g.k = w.k
WHERE w.ok = 1 AND 10 / w.k > 1 AND w.v = g.m;
