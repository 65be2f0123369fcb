-- Gives the change counters of the table $1, including its partitions and the tables that inherit
-- from it. There is no row if counters cannot show changes, as for a view. A standby keeps no
-- counters, so there any replayed change to the cluster counts as a change.
WITH RECURSIVE family (oid) AS (
  SELECT $1::text::regclass::oid
  UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid
)
SELECT concat(string_agg(concat_ws(' ', relfilenode, pg_stat_get_analyze_count(oid)), ',' ORDER BY oid),
              pg_stat_get_db_stat_reset_time((SELECT oid FROM pg_database WHERE datname = current_database())),
              CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() END),
       sum(pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid) + pg_stat_get_tuples_deleted(oid))::bigint,
       sum(pg_stat_get_tuples_inserted(oid) - pg_stat_get_tuples_deleted(oid))::bigint
FROM family JOIN pg_class USING (oid)
HAVING bool_and(relkind IN ('r', 'p', 'm')) AND current_setting('track_counts')::boolean
