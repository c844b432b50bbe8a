"""Text columns as prose: each row is a section, headed by its table and its key."""

from collections.abc import Iterator, Sequence
from itertools import islice

import pyarrow.parquet as pq

from ...core.documents import Block, ReadTable

MAX_ROWS = 200_000


def row_text(tables: Sequence[ReadTable], wanted: Sequence[str]) -> tuple[list[Block], list[str]]:
    """The blocks, and notes on what is missing from them. `wanted` holds TABLE.COLUMN names."""
    blocks: list[Block] = []
    notes: list[str] = []
    missing = {name.casefold(): name for name in wanted}
    for table in tables:
        shape = table.shape
        if columns := [c.name for c in shape.columns if missing.pop(f"{shape.part}.{c.name}".casefold(), None)]:
            blocks += _sections(table, columns)
            if shape.rows > MAX_ROWS:
                notes.append(f'Only the first {MAX_ROWS:,} rows of "{shape.part}" are searchable as text.')
    return blocks, notes + [
        f'text_columns names "{name}", which is not among its columns.' for name in missing.values()
    ]


def _sections(table: ReadTable, columns: list[str]) -> Iterator[Block]:
    key = table.shape.primary_key
    with pq.ParquetFile(table.file) as file:
        batches = file.iter_batches(1_000, columns=list(dict.fromkeys([*key, *columns])))
        for row in islice((row for batch in batches for row in batch.to_pylist()), MAX_ROWS):
            if texts := [str(row[column]).strip() for column in columns if str(row[column] or "").strip()]:
                named = ", ".join(f"{column} {row[column]}" for column in key)
                yield Block(f"{table.shape.part}: {named}" if key else str(table.shape.part), "heading", 1)
                yield Block("\n".join(texts))
