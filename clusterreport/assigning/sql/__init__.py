"""A portable rule as one SELECT. Everything is built from sqlglot's expressions, which do all the quoting."""
