"""Parts of a SELECT. Everything is built from sqlglot's expressions, which do all the quoting."""
