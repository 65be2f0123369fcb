-- This is prepended to tables.sql and functions.sql. It maps PostgreSQL's types to Sextant's.
WITH RECURSIVE known_type (type, id) AS (
  SELECT ('pg_catalog.' || name)::regtype::oid, 'TYPE_ID_' || id
  FROM (VALUES ('bool', 'BOOL'), ('int2', 'INT16'), ('int4', 'INT32'), ('int8', 'INT64'),
               ('numeric', 'DECIMAL'), ('float4', 'FLOAT32'), ('float8', 'FLOAT64'),
               ('text', 'STRING'), ('varchar', 'STRING'), ('bpchar', 'STRING'), ('bytea', 'BINARY'),
               ('date', 'DATE'), ('time', 'TIME'), ('timestamp', 'TIMESTAMP'),
               ('timestamptz', 'TIMESTAMP_TZ'), ('interval', 'INTERVAL')) AS t (name, id)),
