"""Names and texts as SQL. The SQL worker imports it, so it imports nothing."""

FILTERED = "filtered rows"
"""What a row filter calls the table that it filters. No other table can have this name."""


def quoted(name: str) -> str:
    """A table's or column's name, as an identifier."""
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
