-- Gives one sextant.v1.EngineCatalog in JSON: PostgreSQL's own functions, those of extensions, and
-- the user's. Objects that initdb made have ids below 16384.
function AS NOT MATERIALIZED (
  SELECT p.*, jsonb_build_object(
           'arguments', pronargs,
           'volatility', CASE provolatile WHEN 'i' THEN 'VOLATILITY_IMMUTABLE' WHEN 's' THEN 'VOLATILITY_STABLE'
                                          ELSE 'VOLATILITY_VOLATILE' END) AS traits,
         concat_ws(' ', oid, prokind, proretset, provolatile, proisstrict, prorettype) AS signature
  FROM pg_proc AS p),

-- A result's type is declared only if its name fully determines it, unlike numeric with its
-- precision. JSON types are opaque but keep their names, since an unnamed opaque type could be a
-- row, which JSON never is.
result_type (type, declaration) AS (
  SELECT type, jsonb_build_object('type', jsonb_build_object('id', id), 'engineType', format_type(type, NULL),
                                  'padded', nullif(type = 'pg_catalog.bpchar'::regtype, false))
  FROM known_type WHERE id <> 'TYPE_ID_DECIMAL'
  UNION ALL
  SELECT ('pg_catalog.' || name)::regtype, jsonb_build_object('opaqueType', name) FROM unnest('{json,jsonb}'::text[]) AS name),
result (function, place, name, type) AS (
  SELECT p.oid, place, name, type
  FROM pg_proc AS p, unnest(proargnames, proallargtypes, proargmodes) WITH ORDINALITY AS o (name, type, mode, place)
  WHERE mode IN ('o', 'b', 't')
  UNION ALL
  SELECT p.oid, attnum, attname, coalesce(atttypid, t.oid)
  FROM pg_proc AS p
  JOIN pg_type AS t ON t.oid = prorettype AND typname <> 'record'
  LEFT JOIN pg_attribute ON attrelid = typrelid AND attnum > 0 AND NOT attisdropped
  WHERE NOT coalesce(proargmodes && '{o,b,t}', false) AND (typtype <> 'c' OR attnum IS NOT NULL)),
results (function, list) AS (
  SELECT function, jsonb_agg(jsonb_build_object('name', name, 'type', '{"id": "TYPE_ID_OPAQUE"}'::jsonb)
                             || coalesce(declaration, '{}') ORDER BY place)
  FROM result LEFT JOIN result_type USING (type) GROUP BY function),

-- A user's aggregate is NULL over no rows if it has no initial value, and no final function or a
-- strict one.
overload (is_operator, oid, declaration) AS (
  SELECT false, p.oid, p.traits || jsonb_build_object(
           'name', p.proname, 'schema', nspname, 'builtIn', p.oid < 16384,
           'kind', CASE WHEN p.proretset THEN 'KIND_SET_RETURNING' WHEN p.prokind = 'a' THEN 'KIND_AGGREGATE'
                        WHEN p.prokind = 'w' THEN 'KIND_WINDOW' ELSE 'KIND_SCALAR' END,
           'strict', p.proisstrict AND p.provariadic = 0,
           'nullOverNoRows', CASE WHEN p.oid < 16384 THEN aggkind <> 'h' AND p.proname !~ 'count$'
                                  ELSE agginitval IS NULL AND (aggfinalfn = 0 OR final.proisstrict) END,
           'results', results.list,
           'signature', CASE WHEN p.oid >= 16384 THEN p.signature END)
  FROM function AS p
  JOIN pg_namespace AS n ON n.oid = p.pronamespace
  JOIN pg_type AS t ON t.oid = p.prorettype
  LEFT JOIN results ON results.function = p.oid
  LEFT JOIN pg_aggregate ON aggfnoid = p.oid
  LEFT JOIN pg_proc AS final ON final.oid = aggfinalfn
  WHERE p.prokind <> 'p' AND typname NOT IN ('internal', 'trigger', 'event_trigger')
    AND 'internal'::regtype <> ALL (p.proargtypes)
  UNION ALL
  -- Sextant knows PostgreSQL's own operators.
  SELECT true, o.oid, traits || jsonb_build_object(
           'name', oprname, 'kind', 'KIND_SCALAR', 'strict', proisstrict, 'signature', signature)
  FROM pg_operator AS o JOIN function AS p ON p.oid = oprcode WHERE o.oid >= 16384)

SELECT json_strip_nulls(json_build_object(
         'dialect', 'postgres', 'overloads', json_agg(declaration ORDER BY is_operator, oid)))::text
FROM overload
