"""A parser for the statements with which PostgreSQL and DuckDB show their definitions."""
