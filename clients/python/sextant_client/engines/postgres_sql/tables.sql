-- Gives each table as a sextant.v1.Table in JSON. $1 is NULL or the names that are wanted, in lower
-- case; $2 is NULL or their ids. A view counts as a table, so that its owner's rights and its
-- barriers still apply.

-- Constraints cover a scan's rows only if PostgreSQL stores them all, and the table has no heirs.
chosen AS MATERIALIZED (
  SELECT c.oid, nspname, relname, relkind, NOT EXISTS (
           SELECT FROM pg_class
           WHERE oid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid)
                                  WHERE c.relkind = 'p') || c.oid)
             AND (relkind NOT IN ('r', 'm', 'p')
                  OR relkind = 'r' AND oid IN (SELECT inhparent FROM pg_inherits))) AS is_covered
  FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'f', 'm', 'v') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
    AND ($1::text[] IS NULL OR lower(relname COLLATE "default") = ANY ($1))
    AND ($2::oid[] IS NULL OR c.oid = ANY ($2))),

-- Reading a view, or a table with row security, has side effects if it can call a volatile
-- function. The volatile functions that are named below have no side effects.
rule AS NOT MATERIALIZED (
  SELECT 'pg_rewrite'::regclass AS class, r.oid, ev_class AS relation, ev_action AS tree
  FROM pg_rewrite AS r JOIN pg_class AS c ON c.oid = ev_class WHERE relkind = 'v' AND ev_type = '1'
  UNION ALL
  SELECT 'pg_policy'::regclass, p.oid, polrelid, polqual
  FROM pg_policy AS p JOIN pg_class AS c ON c.oid = polrelid WHERE relrowsecurity AND polcmd IN ('r', '*')),
reached (reader, oid) AS (
  SELECT oid, oid FROM chosen
  UNION
  SELECT reader, refobjid
  FROM reached JOIN rule ON relation = reached.oid
  JOIN pg_depend ON classid = class AND objid = rule.oid AND refclassid = 'pg_class'::regclass),
volatile_view AS (
  SELECT reader FROM reached WHERE oid IN (
    SELECT relation
    FROM (SELECT relation, tree::text FROM rule WHERE relation IN (SELECT oid FROM reached) OFFSET 0) AS r,
         regexp_matches(tree, 'funcid (\d+)', 'g') AS found
    WHERE EXISTS (
      SELECT FROM pg_proc WHERE oid = found[1]::oid AND provolatile = 'v'
        AND proname NOT IN ('clock_timestamp', 'gen_random_uuid', 'random', 'uuidv4', 'uuidv7')))),

domain (type, base, modifier) AS (
  SELECT oid, typbasetype, typtypmod FROM pg_type WHERE typtype = 'd'
  UNION ALL
  SELECT d.type, t.typbasetype, t.typtypmod
  FROM domain AS d JOIN pg_type AS t ON t.oid = d.base AND t.typtype = 'd'),
-- A type is grouped and sorted by its default B-tree operator class. If the class has support
-- function 4 (equalimage), equal values have the same bytes.
sorted (type, is_identical) AS (
  SELECT opcintype, EXISTS (
    SELECT FROM pg_amproc WHERE amprocfamily = opcfamily AND amproclefttype = opcintype AND amprocnum = 4)
  FROM pg_opclass JOIN pg_am AS m ON m.oid = opcmethod WHERE amname = 'btree' AND opcdefault),
attribute AS (
  SELECT attrelid, attnum, attname, concat_ws(' ', attnum, atttypid, atttypmod, attcollation) AS signature,
         spelling || CASE WHEN NOT collisdeterministic THEN ' with a nondeterministic collation'
                          ELSE '' END AS spelling,
         nullif(collname, 'default') AS collation_name,
         CASE WHEN NOT collisdeterministic OR spelling ~ '^interval ' THEN NULL
              WHEN known.id <> 'TYPE_ID_DECIMAL' THEN jsonb_build_object('id', known.id)
              WHEN spelling = 'numeric' THEN jsonb_build_object('id', known.id, 'precision', 38, 'scale', 10)
              WHEN digits[2] <= digits[1] AND digits[1] <= 38
                THEN jsonb_build_object('id', known.id, 'precision', digits[1], 'scale', digits[2]) END AS known,
         t.oid = 'pg_catalog.bpchar'::regtype AND collisdeterministic AS is_padded,
         CASE WHEN NOT collisdeterministic THEN 'EQUALITY_EQUIVALENT'
              WHEN t.typtype = 'e' OR t.oid IN (SELECT type FROM sorted WHERE is_identical)
                THEN 'EQUALITY_IDENTICAL'
              WHEN t.typtype IN ('r', 'm') OR t.oid IN (SELECT type FROM sorted)
                OR (t.typlen = -1 AND t.typelem IN (SELECT type FROM sorted))
                THEN 'EQUALITY_EQUIVALENT' END AS equality,
         attnotnull AND is_covered AND NOT EXISTS (
           SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'n' AND NOT convalidated) AS not_null
  FROM chosen
  JOIN pg_attribute ON attrelid = chosen.oid AND attnum > 0 AND NOT attisdropped
  LEFT JOIN pg_collation AS l ON l.oid = attcollation
  LEFT JOIN domain AS d ON d.type = atttypid AND d.base NOT IN (SELECT type FROM domain)
  JOIN pg_type AS t ON t.oid = coalesce(d.base, atttypid)
  LEFT JOIN known_type AS known ON known.type = t.oid,
  format_type(t.oid, coalesce(d.modifier, atttypmod)) AS spelling,
  CAST(regexp_match(spelling, '^numeric\((\d+),(\d+)\)$') AS int[]) AS digits),
columns (oid, list) AS (
  SELECT attrelid, jsonb_agg(
           jsonb_build_object('name', attname, 'notNull', not_null, 'collation', collation_name, 'signature', signature)
           || CASE WHEN known IS NULL
                THEN jsonb_build_object('type', '{"id": "TYPE_ID_OPAQUE"}'::jsonb, 'opaqueType', spelling, 'equality', equality)
                ELSE jsonb_build_object('type', known, 'engineType', spelling, 'padded', is_padded) END
           ORDER BY attnum)
  FROM attribute GROUP BY attrelid),

-- PostgreSQL shows 'a' as 'a'::text. The cast is removed, so that expressions match those in
-- queries.
index AS (
  SELECT indrelid, indexrelid, i.relname, indisunique, indisprimary, indimmediate AND is_covered AS is_proven,
         names, CASE WHEN cardinality(names) < indnkeyatts THEN ARRAY(
           SELECT regexp_replace(regexp_replace(pg_get_indexdef(indexrelid, place, false), '^\((.*)\)$', '\1'),
                                 '''::text(?![\w[])', '''', 'g')
           FROM generate_series(1, indnkeyatts) AS place) END AS expressions,
         regexp_replace(pg_get_expr(indpred, indrelid), '''::text(?![\w[])', '''', 'g') AS predicate
  FROM chosen
  JOIN pg_index ON indrelid = chosen.oid AND indisvalid
  JOIN pg_class AS i ON i.oid = indexrelid
  JOIN pg_am AS m ON m.oid = i.relam AND amname = 'btree',
  LATERAL (SELECT ARRAY(
    SELECT attname::text FROM unnest(indkey) WITH ORDINALITY AS k (number, place)
    JOIN pg_attribute ON attrelid = indrelid AND attnum = number
    WHERE place <= indnkeyatts ORDER BY place) AS names OFFSET 0) AS named
  WHERE cardinality(names) = (SELECT count(DISTINCT name) FROM unnest(names) AS name)),
-- Values that another collation tells apart may be equal under the column's own. So a key is proven
-- only by an index whose definition has nothing but names.
indexes (oid, list, keys) AS (
  SELECT indrelid,
         jsonb_agg(jsonb_build_object(
           'name', relname, 'predicate', predicate, 'expressions', expressions,
           'columns', CASE WHEN expressions IS NULL THEN names END) ORDER BY relname),
         jsonb_agg(jsonb_build_object(
           'columns', names, 'primary', indisprimary, 'notEnforced', NOT is_proven OR
             translate(replace(split_part(split_part(pg_get_indexdef(indexrelid), ' USING btree (', 2), ')', 1), ' DESC', ''), '"', '')
             IS DISTINCT FROM translate(array_to_string(names, ', '), '"', '')) ORDER BY relname)
           FILTER (WHERE indisunique AND predicate IS NULL AND expressions IS NULL)
  -- An expression is NULL if its index has just been dropped.
  FROM index WHERE array_position(expressions, NULL) IS NULL GROUP BY indrelid),

-- Row security may hide the row that a key refers to. A key to a partitioned table has a constraint
-- for each partition as well, which holds for only some of the rows.
foreign_keys (oid, list) AS (
  SELECT k.conrelid, jsonb_agg(jsonb_build_object(
           'columns', ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = k.conrelid
                            AND attnum = ANY (k.conkey) ORDER BY array_position(k.conkey, attnum)),
           'referencedTable', jsonb_build_object('schema', n.nspname, 'name', target.relname),
           'referencedColumns', ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = k.confrelid
                                      AND attnum = ANY (k.confkey) ORDER BY array_position(k.confkey, attnum)),
           'notEnforced', NOT (is_covered AND k.convalidated AND NOT k.condeferrable AND NOT target.relrowsecurity))
           ORDER BY k.conname)
  FROM chosen
  JOIN pg_constraint AS k ON k.conrelid = chosen.oid AND k.contype = 'f'
  JOIN pg_class AS target ON target.oid = k.confrelid
  JOIN pg_namespace AS n ON n.oid = target.relnamespace
  LEFT JOIN pg_constraint AS parent ON parent.oid = k.conparentid
  WHERE parent.conrelid IS DISTINCT FROM k.conrelid GROUP BY k.conrelid)

SELECT jsonb_strip_nulls(jsonb_build_object(
         'name', jsonb_build_object('schema', nspname, 'name', relname),
         'signature', CASE WHEN oid IN (SELECT reader FROM volatile_view) THEN 'volatile view' ELSE relkind::text END,
         'columns', columns.list, 'indexes', indexes.list, 'keys', indexes.keys,
         'foreignKeys', foreign_keys.list))::text
FROM chosen LEFT JOIN columns USING (oid) LEFT JOIN indexes USING (oid) LEFT JOIN foreign_keys USING (oid)
ORDER BY nspname, relname
