"""What is kept on disk, and the only code that uses LanceDB or DuckDB."""
