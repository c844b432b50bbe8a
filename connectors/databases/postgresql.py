"""PostgreSQL."""

from typing import Any

from sqlalchemy.dialects.postgresql import DOMAIN, MONEY

from .dialect import CONNECT_SECONDS, LOCK_SECONDS, Dialect, Family, family_of


def _as_text(column: str, declared: Any) -> tuple[str, Family]:
    while isinstance(declared, DOMAIN):
        declared = declared.data_type
    family = "exact" if isinstance(declared, MONEY) else family_of(declared)
    # Money would carry its sign, and a time its zone.
    through = "::numeric" if isinstance(declared, MONEY) else "::timestamp" if family == "timestamp" else ""
    return f"{column}{through}::text", family


DIALECT = Dialect(
    driver="postgresql+psycopg",
    connect_args={"connect_timeout": CONNECT_SECONDS, "client_encoding": "utf8", "keepalives_idle": 60},
    begin=(
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "SET LOCAL DateStyle = ISO",
        "SET LOCAL extra_float_digits = 3",
        f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'",
    ),
    as_text=_as_text,
    is_denial=lambda error: error.sqlstate == "42501",
    duplicates="SELECT relname FROM pg_class WHERE relispartition AND pg_table_is_visible(oid)",
)
