"""Bearer tokens. Only their hashes are kept; they are random enough to need no salt."""

import hashlib
import secrets
from datetime import UTC, datetime
from pathlib import Path

from ..access import Access
from ..errors import UsageError
from ..records import Record
from ..settings import Settings
from .database import opened

_SCHEMA = "CREATE TABLE IF NOT EXISTS tokens (hash TEXT PRIMARY KEY, id TEXT, name TEXT, owner INTEGER, made TEXT)"
ID_LENGTH = 11


class Token(Record):
    id: str
    """Its first characters."""
    name: str
    owner: bool
    """It was made while no users were defined, sees everything, and is void whenever some are."""
    made: str

    def holds(self, settings: Settings) -> bool:
        return not settings.users if self.owner else self.name in settings.users


class TokenList(Record):
    tokens: list[Token]


class Tokens:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "tokens.sqlite"

    def make(self, name: str, settings: Settings) -> str:
        if settings.users:
            Access(settings, name)
        secret = f"gw_{secrets.token_hex(24)}"
        made = datetime.now(UTC).isoformat(timespec="seconds")
        with opened(self._path, _SCHEMA) as database:
            row = (_hash(secret), secret[:ID_LENGTH], name, not settings.users, made)
            database.execute("INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", row)
        return secret

    def find(self, secret: str) -> Token | None:
        return next(iter(self._where("hash = ?", _hash(secret))), None)

    def listed(self) -> TokenList:
        return TokenList(tokens=self._where("1"))

    def revoke(self, which: str) -> int:
        """By a token, its id, or its user's name. Gives how many there were."""
        with opened(self._path, _SCHEMA) as database:
            gone = database.execute(
                "DELETE FROM tokens WHERE ? IN (id, name) OR hash = ?", (which, _hash(which))
            ).rowcount
        if not gone:
            raise UsageError("No token has that id or user. `groundwell token --list` shows them.")
        return gone

    def _where(self, condition: str, *values: str) -> list[Token]:
        if not self._path.exists():
            return []
        with opened(self._path, _SCHEMA) as database:
            rows = database.execute(
                f"SELECT id, name, owner, made FROM tokens WHERE {condition} ORDER BY rowid", values
            )
            return [Token(**row) for row in rows]


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
