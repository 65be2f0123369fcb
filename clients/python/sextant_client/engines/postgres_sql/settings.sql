-- The settings for the transaction in which the other catalog queries run. They print values in the
-- formats that an import reads, and turn off JIT compilation, since those queries read few rows.
SELECT set_config(name, value, true)
FROM (VALUES ('DateStyle', 'ISO'), ('IntervalStyle', 'postgres'), ('TimeZone', 'UTC'), ('extra_float_digits', '3'),
             ('bytea_output', 'hex'), ('jit', 'off')) AS t (name, value)
