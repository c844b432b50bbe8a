"""A `[[sources]]` entry of the settings: a folder, database or site beside the main folder."""

import hashlib
import os
from pathlib import Path
from typing import Literal, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import Field, field_validator, model_validator

from .records import Record

Kind = Literal["path", "database", "url"]
# The keys that each kind of origin takes, besides its name and its place.
_KEYS: dict[Kind, set[str]] = {
    "path": set(),
    "database": {"password_env", "tables", "text_columns", "refresh_minutes"},
    "url": {"within", "max_pages", "refresh_minutes"},
}


class Origin(Record):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    path: Path | None = None
    database: str | None = None
    url: str | None = None
    refresh_minutes: float = Field(60, ge=0, le=1e8)
    password_env: str | None = None
    """The environment variable that holds the database's password."""
    tables: tuple[str, ...] | None = None
    text_columns: tuple[str, ...] = ()
    """Each is TABLE.COLUMN."""
    within: str = Field("/", pattern="^/")
    """Only pages whose path starts with this."""
    max_pages: int = Field(500, ge=1)

    @property
    def kind(self) -> Kind:
        return next(kind for kind in _KEYS if getattr(self, kind) is not None)

    @property
    def identity(self) -> str:
        """Of what it points at. Data read under another identity is never shown for it, even while it is down."""
        pointed = (self.name, getattr(self, self.kind), self.tables, self.within)
        return hashlib.sha256(ascii(pointed).encode()).hexdigest()[:8]

    @field_validator("path")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        # MCP clients start servers in any working directory.
        if not (path := Path(os.path.expanduser(path))).is_absolute():
            raise ValueError("give the folder's whole path, or one that starts with ~")
        return path

    @field_validator("database", "url")
    @classmethod
    def _without_password(cls, address: str) -> str:
        try:
            parts = urlsplit(address)
            sound = bool(parts.scheme) and "://" in address and parts.port != 0
        except ValueError:
            # The parser's own message could quote a password.
            sound = False
        if not sound:
            raise ValueError("give a URL, with no password in it")
        if ":" in address.partition("://")[2].rpartition("@")[0] or any("passw" in k for k in parse_qs(parts.query)):
            raise ValueError(
                "take the password out of the URL. A database's goes in the variable named by password_env"
            )
        return address

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in _KEYS) != 1:
            raise ValueError("give exactly one of path, database and url")
        if foreign := sorted(self.model_fields_set - {"name", self.kind} - _KEYS[self.kind]):
            raise ValueError(f"{foreign[0]} does not apply to a {self.kind}")
        if self.url is not None:
            parts = urlsplit(self.url)
            if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
                raise ValueError("url must be http://HOST/… or https://HOST/…, with no user name")
        if any("." not in column for column in self.text_columns):
            raise ValueError("write each of text_columns as TABLE.COLUMN")
        return self
