-- What has been written to the table $1, with its partitions and heirs. There is no row if counters
-- cannot tell, as for a view. A standby counts nothing, so there any replayed change shows.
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
