-- For the transaction in which the others run. It shows values as an import reads them, and keeps
-- PostgreSQL from compiling queries that read a few rows.
SELECT set_config(name, value, true)
FROM (VALUES ('DateStyle', 'ISO'), ('IntervalStyle', 'postgres'), ('TimeZone', 'UTC'), ('extra_float_digits', '3'),
             ('bytea_output', 'hex'), ('jit', 'off')) AS t (name, value)
