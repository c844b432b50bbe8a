"""CSV and its kin, read as a stream."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ...core.documents import Document, ReadOptions
from ...core.errors import Unreadable
from ..tables.grid import HEAD_ROWS, named, read_grid
from ..tables.numbers import read_number
from .decoding import encoding_of, undecodable

# In order of preference: a comma inside values is far more common than a tab or a semicolon.
SEPARATORS = "\t;|,，"
# A longer cell comes of a quote that was never closed.
MAX_CELL = 1 << 24


def read(path: Path, options: ReadOptions) -> Document:
    csv.field_size_limit(MAX_CELL)
    try:
        with path.open(encoding=encoding_of(path), newline="") as file:
            head = [file.readline().removeprefix("\ufeff"), *islice(file, HEAD_ROWS)]
            if stated := re.fullmatch(r'"?sep=(.)"?\s*', head[0], re.IGNORECASE):
                head[0] = "\n"
            separator = stated[1] if stated else _separator(head)
            # Semicolons are what spreadsheets write where the comma is the decimal mark.
            sheet = read_grid(_rows(chain(head, file), separator), options, None if separator == ";" else ".")
    except UnicodeError as error:
        raise undecodable(error) from error
    except csv.Error as error:
        raise Unreadable(f"It is not valid CSV ({error}). Look for a quote that is never closed.") from error
    return Document(blocks=tuple(sheet.blocks), tables=tuple(named(sheet.tables, None)))


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    # A quote that is left open swallows every later line, this one too, and so gives itself away.
    end = "\ufffe"
    for row in csv.reader(chain(lines, [end]), delimiter=separator, skipinitialspace=True):
        if not row or not row[-1].endswith(end):
            yield row
        elif row != [end]:
            raise Unreadable(f'A quote is never closed, at "{row[-1][:30].strip()}". Close it or remove it.')


def _separator(lines: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells."""
    filled = [line.strip() for line in lines if line.strip()]
    if filled and "," not in filled[0] and all("," not in line or read_number(line) for line in filled):
        candidates = SEPARATORS.replace(",", "")  # one column of numbers, such as 1,5
    else:
        candidates = SEPARATORS

    def regularity(separator: str) -> tuple[int, bool]:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        sizes = Counter(len(row) for row in rows if len(row) > 1)
        size, count = max(sizes.items(), key=lambda item: item[1], default=(0, 0))
        if separator in ";|，" and 3 * count < len(filled):
            return 0, False  # punctuation in a single column of text
        return count + sizes[size - 1] // 2, size > 2 or separator != "，"

    best = max(candidates, key=regularity)
    return best if regularity(best)[0] else "\t"
