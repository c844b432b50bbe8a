"""A `[[sources]]` entry of the settings: a folder, database or site beside the main folder."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from .records import Record


class Origin(Record):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    path: Path | None = None
    database: str | None = None
    url: str | None = None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if sum(place is not None for place in (self.path, self.database, self.url)) != 1:
            raise ValueError("give exactly one of path, database and url")
        return self
