"""Reads a column of written numbers or times by their few forms, so that Python never sees most of its cells."""

import re
from collections.abc import Callable
from decimal import Decimal, getcontext
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from . import words
from .numbers import read_number
from .rows import is_ascii

_ZERO, _ONE = b"01"


def _bytes(cells: Any) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each cell starts, and a copy of their text."""
    _, starts, text = cells.buffers()
    offsets = np.frombuffer(starts, np.int32, len(cells) + 1, 4 * cells.offset)
    return offsets - offsets[0], np.frombuffer(text, np.uint8)[offsets[0] : offsets[-1]].copy()


def _cells(offsets: NDArray[np.int32], text: NDArray[np.uint8]) -> Any:
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text))


def _forms(cells: Any) -> Any:
    """Each cell with 1 for every digit but a leading zero, dictionary encoded: $2,050.75 is $1,111.11."""
    offsets, text = _bytes(cells)
    digit = text - _ZERO < 10
    inner = np.roll(digit, 1)
    inner[offsets[:-1]] = False
    np.putmask(text, digit & (inner | (text != _ZERO)), _ONE)
    return _cells(offsets, text).dictionary_encode()


@lru_cache(maxsize=4096)
def _is_regular(form: str) -> bool:
    """Whether all cells of this form are numbers, with one unit and their decimal mark in one place."""
    if len(form) > getcontext().prec or any(word in form.lower() for word in words.MAGNITUDES):
        return False
    return bool(re.fullmatch(r"\D*[01][01.,' \xa0\u202f]*\D*", form)) and read_number(form) is not None


def _hours(cells: Any) -> tuple[Any, NDArray[np.int64]]:
    """Each cell with its clock turned back to the full hour, and the microseconds that were taken off."""
    offsets, text = _bytes(cells)
    colons = pc.find_substring(cells, ":").to_numpy()
    # After a full-width colon, the first plain one is not the hour's.
    rows = np.flatnonzero((colons >= 0) & (is_ascii(cells) or pc.find_substring(cells, "：").to_numpy() < 0))
    places, past = offsets[rows] + colons[rows], np.zeros(len(cells), np.int64)
    # What may follow the hour: a mark, or the greatest digit and what it is worth.
    clock = (":", (5, 6 * 10**8), (9, 6 * 10**7), ":", (5, 10**7), (9, 10**6), ".")
    for step in (*clock, *((9, 10**power) for power in range(5, -1, -1))):
        found = text.take(places, mode="clip")
        fits = (places < offsets[rows + 1]) & (
            found == ord(step) if isinstance(step, str) else found - _ZERO <= step[0]
        )
        if not fits.all():
            rows, places, found = rows[fits], places[fits], found[fits]
        if not isinstance(step, str):
            past[rows] += (found - _ZERO).astype(np.int64) * step[1]
            text[places] = _ZERO
        places += 1
    return _cells(offsets, text), past


def _firsts(coded: Any) -> NDArray[np.intp]:
    """Where each entry of a dictionary is first used. Arrow numbers them in that order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(coded.indices.to_numpy()), prepend=-1))


def number_samples(cells: Any) -> tuple[list[str], Any]:
    """The first cell of each regular form of number, and the cells that have none of them. Takes no nulls."""
    forms = _forms(cells)
    regular = np.array([_is_regular(form) for form in forms.dictionary.to_pylist()])
    return cells.take(_firsts(forms)[regular]).to_pylist(), cells.filter(~regular[forms.indices.to_numpy()])


def hours_of(cells: Any) -> tuple[Any, Any, bool]:
    """Each cell cut to its hour, encoded; the first cell of each hour; and whether any lost by the cut."""
    hours, past = _hours(cells)
    coded = hours.dictionary_encode()
    return coded, cells.take(_firsts(coded)), bool(past.any())


def each(cells: Any, read: Callable[[str], object], kind: Any) -> Any:
    coded = cells.dictionary_encode()
    return pa.array([read(cell) for cell in coded.dictionary.to_pylist()], kind).take(coded.indices)


def numbers(cells: Any, read: Callable[[str], Decimal | None], kind: Any) -> Any:
    """What `read` gives for each cell. A regular form's value is its digits, with the form's sign and exponent."""
    forms = _forms(cells)
    spelt = forms.dictionary.to_pylist()
    models = [(read(form) if _is_regular(form) else None) for form in spelt]
    regular = np.array([model is not None for model in models])[forms.indices.to_numpy()]
    signs = pa.array(["-0" if model is not None and model.is_signed() else "0" for model in models])
    powers = pa.array([f"e{0 if model is None else model.as_tuple().exponent}" for model in models])
    offsets, text = _bytes(cells)
    digit = text - _ZERO < 10
    digits = _cells(np.concatenate([[0], digit.cumsum(dtype=np.int32)], dtype=np.int32)[offsets], text[digit])
    values = pc.binary_join_element_wise(signs.take(forms.indices), digits, powers.take(forms.indices), "")
    # Adding zero turns -0 into 0.
    values = pc.add(pc.if_else(regular, values, None).cast(pa.float64()), 0.0).cast(kind)
    exact = float if pa.types.is_floating(kind) else int
    others = each(cells.filter(~regular), lambda cell: None if (value := read(cell)) is None else exact(value), kind)
    return pc.replace_with_mask(values, pa.array(~regular), others)


def moments(cells: Any, read: Callable[[str], object], kind: Any) -> Any:
    """What `read` gives for each cell, asked once for each hour."""
    hours, past = _hours(cells)
    return pc.add(each(hours, read, pa.timestamp("us")), pa.array(past, pa.duration("us"))).cast(kind)
