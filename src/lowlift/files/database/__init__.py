"""Tables in SQLite, DuckDB and PostgreSQL. They are only read; changes go out as a script."""
