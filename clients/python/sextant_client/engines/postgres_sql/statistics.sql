-- Gives what ANALYZE has gathered as a sextant.v1.TableStatistics in JSON, or no row if it never
-- has. $1 is the sextant.v1.Table in JSON. Values are shown by the session's settings.
--
-- Autovacuum never analyzes a partitioned table, so the statistics of its partitions may have to be
-- merged. A *part* is one table's statistics of one column.
WITH RECURSIVE root (nspname, relname) AS (
  SELECT ($1::jsonb #>> '{name,schema}')::name, ($1 #>> '{name,name}')::name),
-- The values of a uuid, an enum or the like are listed as text.
wanted (attname, is_number, is_listed) AS (
  SELECT (c ->> 'name')::name, c #>> '{type,id}' ~ 'INT\d|FLOAT|DECIMAL',
         c #>> '{type,id}' NOT IN ('TYPE_ID_OPAQUE', 'TYPE_ID_BINARY', 'TYPE_ID_INTERVAL')
           OR c @> '{"equality": "EQUALITY_IDENTICAL"}' OR c @> '{"opaqueType": "citext"}'
  FROM jsonb_array_elements($1 -> 'columns') AS c
  WHERE coalesce($1 #> '{statisticsPolicy,columns}' ? (c ->> 'name'),
                 NOT $1 @> '{"statisticsPolicy": {"noColumns": true}}')),

family (oid) AS (
  SELECT format('%I.%I', nspname, relname)::regclass::oid FROM root
  UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = oid),
member AS (
  SELECT nspname, relname, reltuples::float8 AS rows
  FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace
  WHERE c.oid = ANY (ARRAY(SELECT oid FROM family)) AND relkind <> 'p' AND reltuples >= 0),
whole AS (
  SELECT nspname, relname, rows, has_heirs, EXISTS (
           SELECT FROM pg_stats WHERE schemaname = nspname AND tablename = relname AND inherited = has_heirs) AS is_analyzed
  FROM root, (SELECT sum(rows) AS rows FROM member) AS counted, (SELECT count(*) > 1 AS has_heirs FROM family) AS sized),
-- The tables whose statistics are read: the root if it is analyzed, or else its members. If there
-- are many members, an even spread of at most 200 stands for them all.
source AS (
  SELECT nspname, relname, has_heirs, rows FROM whole WHERE is_analyzed
  UNION ALL
  SELECT m.nspname, m.relname, false, m.rows * whole.rows / sum(m.rows) OVER ()
  FROM whole, (SELECT *, row_number() OVER (ORDER BY nspname, relname) - 1 AS place, count(*) OVER () / 200 + 1 AS step
               FROM member WHERE rows > 0) AS m
  WHERE NOT is_analyzed AND place % step = 0),
part AS MATERIALIZED (
  SELECT row_number() OVER () AS id, attname, is_number, rows, null_frac * rows AS nulls, avg_width,
         CASE WHEN n_distinct >= 0 THEN n_distinct ELSE -n_distinct * rows END AS distincts,
         CASE WHEN is_listed THEN most_common_vals::text::text[] END AS common, most_common_freqs AS shares,
         array_remove(array_remove(array_remove(array_remove(array_remove(
           CASE WHEN is_listed THEN histogram_bounds::text::text[] END,
           'NaN'), 'infinity'), '-infinity'), 'Infinity'), '-Infinity') AS bounds
  FROM source
  CROSS JOIN LATERAL (SELECT * FROM pg_stats
                      WHERE schemaname = nspname AND tablename = relname AND inherited = has_heirs OFFSET 0) AS s
  JOIN wanted USING (attname)),

-- Text is ranked by its bytes, whatever its collation. So are dates, as ISO writes them. A part's
-- first bound, with no rows up to it, marks where its first bucket begins.
listed AS (
  SELECT *, dense_rank() OVER (
           PARTITION BY attname ORDER BY CASE WHEN is_number THEN value::numeric END, value COLLATE "C") AS rank
  FROM (SELECT id, attname, is_number, value, share * rows AS rows, true AS is_frequent
        FROM part, unnest(common, shares) AS f (value, share)
        WHERE value NOT IN ('NaN', 'infinity', '-infinity', 'Infinity', '-Infinity')
        UNION ALL
        SELECT id, attname, is_number, value, rest / greatest(cardinality(bounds) - 1, 1), false
        FROM part,
             LATERAL (SELECT greatest(0, rows - nulls - rows * coalesce(sum(share), 0)) AS rest FROM unnest(shares) AS share) AS r,
             unnest(bounds) AS value) AS t),
weighed AS (
  SELECT attname, value, rank, is_frequent,
         sum(CASE WHEN is_frequent OR place > 1 THEN rows ELSE 0 END) AS rows
  FROM (SELECT *, row_number() OVER (PARTITION BY id, is_frequent ORDER BY rank) AS place FROM listed) AS t
  GROUP BY attname, value, rank, is_frequent),
-- The parts' distinct counts add up if their ranges do not overlap, as in the partitioning column.
apart AS (
  SELECT attname, coalesce(bool_and(before < least), true) AS lie_apart
  FROM (SELECT attname, min(rank) AS least, lag(max(rank)) OVER (PARTITION BY attname ORDER BY min(rank)) AS before
        FROM listed GROUP BY attname, id) AS t
  GROUP BY attname),
merged AS (
  SELECT attname, sum(nulls) AS nulls, max(avg_width) AS width,
         CASE WHEN bool_and(distincts > (rows - nulls) / 2) OR bool_and(lie_apart) THEN sum(distincts)
              ELSE max(distincts) END AS distincts,
         greatest(100, max(cardinality(common))) AS most_values, greatest(102, max(cardinality(bounds)) + 1) AS most_bounds
  FROM part LEFT JOIN apart USING (attname) GROUP BY attname),
kept AS (
  SELECT attname, value, rank, rows, most_bounds, is_frequent AND row_number() OVER (
           PARTITION BY attname, is_frequent ORDER BY rows DESC, rank) <= most_values AS is_frequent
  FROM weighed JOIN merged USING (attname)),
frequent AS (
  SELECT attname, json_agg(json_build_object('value', json_build_object('text', value), 'rows', rows)
                           ORDER BY rows DESC, rank) AS list
  FROM kept WHERE is_frequent GROUP BY attname),
bound AS (
  SELECT attname, value, rank, sum(rows) AS rows, row_number() OVER (PARTITION BY attname ORDER BY rank) - 1 AS place,
         count(*) OVER (PARTITION BY attname) / most_bounds + 1 AS step
  FROM kept WHERE NOT is_frequent GROUP BY attname, value, rank, most_bounds),
histogram AS (
  SELECT attname, json_agg(json_build_object('upper', json_build_object('text', upper), 'rows', rows) ORDER BY rank) AS list
  FROM (SELECT attname, (array_agg(value ORDER BY rank DESC))[1] AS upper, max(rank) AS rank, sum(rows) AS rows
        FROM bound GROUP BY attname, (place + step - 1) / step) AS bucket
  GROUP BY attname)

SELECT json_strip_nulls(json_build_object('rows', rows, 'source', 'postgres', 'columns', (
         SELECT json_object_agg(attname, json_build_object(
                  'nulls', nulls, 'width', width, 'distinct', nullif(distincts, 0),
                  'frequentValues', frequent.list, 'histogram', histogram.list))
         FROM merged LEFT JOIN frequent USING (attname) LEFT JOIN histogram USING (attname))))::text
FROM whole WHERE rows IS NOT NULL
