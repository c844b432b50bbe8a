"""A table as one caller may see it."""

from pathlib import Path

from ..documents import Column, TableShape
from ..records import Cell


class TableView(TableShape):
    """Hidden columns are absent from `columns` and the keys. Foreign keys name other views by their `name`."""

    name: str
    """Usable in SQL without quotes."""
    source: str
    url: str
    file: Path
    description: str = ""
    column_descriptions: tuple[tuple[str, str], ...] = ()
    row_filters: tuple[str, ...] = ()
    """Conditions that the caller's rows meet. With any, `rows` is 0: count through SQL."""
    filter_tables: tuple["TableView", ...] = ()
    """The caller's views of the tables that the filters read, under the names that the filters use."""
    attributes: tuple[tuple[str, Cell], ...] = ()
    """The values of the filters' parameters."""
    parts: tuple[tuple[str, "TableView"], ...] = ()
    """For a union, the views that it joins, each with the label that its first column gives."""

    @property
    def members(self) -> list["TableView"]:
        return [view for _, view in self.parts] or [self]

    @property
    def in_document(self) -> bool:
        """Whether it is a table among prose, rather than a sheet."""
        return not self.sketch and bool(self.caption or self.page)

    @property
    def files(self) -> list[Path]:
        """Its own, and those that its filters read."""
        return [self.file, *(file for table in self.filter_tables for file in table.files)]

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name.casefold() == name.casefold()), None)
