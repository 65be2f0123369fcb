-- What tells this database from others, and the schemas in which the session looks names up.
SELECT current_database()::text, system_identifier::text, current_schemas(false)::text[]
FROM pg_control_system()
