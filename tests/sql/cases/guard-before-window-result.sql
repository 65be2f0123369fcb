-- A guard on the rows runs before a condition on the aggregate, when a grouping becomes a window.
CREATE TABLE w (k int, x int, y int);
INSERT INTO w VALUES (1, 0, 5), (1, 2, 7), (2, 9, 1);
SELECT w.y FROM w, (SELECT k, sum(y) AS t FROM w GROUP BY k) g
WHERE w.k = g.k AND x <> 0 AND t / x > 3;
