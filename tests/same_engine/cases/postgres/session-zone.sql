-- A date is truncated in the session's time zone.
-- SETUP
CREATE TABLE visit (day date);
INSERT INTO visit VALUES ('2024-01-15'), ('2024-07-15');
-- QUERY
SELECT date_trunc('month', day), extract(epoch FROM date_trunc('month', day)), count(*) FROM visit GROUP BY 1, 2
