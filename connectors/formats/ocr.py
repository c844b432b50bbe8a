"""Text in pictures, through the `ocr` extra. The engine finds lines; this module puts them in reading order."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from statistics import fmean, median
from typing import Any, NamedTuple

from ...core.documents import ReadTable
from ...core.errors import Unreadable
from ...core.text.normal import one_line, width
from ..tables.grid import described
from .pdf_page import Box, Part, Word

HOW = "To read it, install groundwell again, as groundwell[ocr], and run `groundwell index`."
# At a few seconds each, an hour or two of work.
MAX_SCANNED_PAGES = 2000
# The engine shrinks anything larger to this many pixels a side.
PIXELS = 2000
# Lines of prose are wider than this, and the cells of most tables narrower.
MIN_COLUMN = 22
# The engine's own threshold for a line.
LEGIBLE = 0.5
# Upright print scores over 0.95 on average. A page under this is tried upside down too.
UPRIGHT = 0.9


class Line(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    foot: float


def installed() -> bool:
    return find_spec("rapidocr") is not None


def check_pages(count: int) -> None:
    if count > MAX_SCANNED_PAGES:
        raise Unreadable(f"It has {count:,} scanned pages, and the limit is {MAX_SCANNED_PAGES:,}. Split it.")


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Its guess of which way up each line is loses good lines, so whole pages are turned instead.
    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False, "Global.text_score": 0})


def read_picture(picture: Any) -> list[Part]:
    """Its paragraphs and ruled tables. `picture` is a Pillow image."""
    from .ocr_tables import scanned_tables

    scored = _lines(picture)
    if sum(line.foot - line.top - 1.5 * (line.right - line.left) for line in _legible(scored)) > 0:
        picture = picture.rotate(90, expand=True)
        scored = _lines(picture)
    if _sureness(scored) < UPRIGHT and _sureness(turned := _lines(picture.rotate(180))) > _sureness(scored):
        picture, scored = picture.rotate(180), turned
    lines = _legible(scored)
    words = [(Word(line.text, Box(*line[1:])), score) for line, score in scored]
    tables = scanned_tables(picture, words, _recognise) if lines else ()
    parts: list[Part] = []
    for table, area in sorted(tables, key=lambda found: found[1].top):
        lines = [line for line in lines if not area.holds(*Box(*line[1:]).middle)]
        parts += [Part("paragraph", text) for text in paragraphs([line for line in lines if line.top < area.top])]
        parts.append(table)
        lines = [line for line in lines if line.top >= area.top]
    return parts + [Part("paragraph", text) for text in paragraphs(lines)]


def with_ocr_note(tables: list[ReadTable]) -> list[ReadTable]:
    note = "Its cells were read by OCR, which can mistake a character."
    return [described(table, notes=(*table.shape.notes, note)) for table in tables]


def _lines(picture: Any) -> list[tuple[Line, float]]:
    """Each with how sure the engine is of it, from 0 to 1."""
    found = _engine()(picture, use_det=True)
    read = zip(found.txts, found.boxes, found.scores, strict=True) if found.txts else ()
    return [(Line(text, *box.min(axis=0).tolist(), *box.max(axis=0).tolist()), score) for text, box, score in read]


def _recognise(line: Any) -> tuple[str, float]:
    found = _engine()(line, use_det=False)
    return (found.txts[0], found.scores[0]) if found.txts else ("", 0)


def _legible(scored: list[tuple[Line, float]]) -> list[Line]:
    return [line for line, score in scored if line.text.strip() and score > LEGIBLE]


def _sureness(scored: list[tuple[Line, float]]) -> float:
    return fmean([score for _, score in scored] or [1])


def paragraphs(lines: list[Line]) -> Iterator[str]:
    marks = _marginal(lines)
    rows = list(_rows([line for line in lines if line not in marks]))
    page, text = " ".join(row.text for row in rows).lower(), ""
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        if following and _runs_on(row, following):
            text += wrapped(row.text, following.text, page)
        else:
            yield one_line(text + row.text)
            text = ""
    if marks:
        yield " ".join(mark.text for mark in marks)


def _marginal(lines: list[Line]) -> list[Line]:
    """A few stamps or marks beside prose, which would break its sentences. Many are a column of a table."""
    prose = [line for line in lines if width(line.text) >= MIN_COLUMN and line.right - line.left > line.foot - line.top]
    left, right = min((line.left for line in prose), default=0), max((line.right for line in prose), default=0)
    marks = [line for line in lines if not left - (line.foot - line.top) < (line.left + line.right) / 2 < right]
    return marks if 6 * len(marks) < len(prose) else []


def wrapped(text: str, following: str, page: str) -> str:
    """A line, ready for the next. A hyphen at its end goes, unless the page has the word with one elsewhere."""
    broken, rest = re.search(r"[A-Za-z]+-$", text), re.match("[a-z]+", following)
    if broken and rest and (broken[0] + rest[0]).lower() not in page:
        return text[:-1]
    return text if broken else f"{text}\n"


def _runs_on(row: Line, following: Line) -> bool:
    """A wrapped line is about as long as the next, which lies just under it or at the top of the next column."""
    height = min(row.foot - row.top, following.foot - following.top)
    if width(row.text) < MIN_COLUMN or " | " in row.text + following.text:
        return False
    if following.left > row.right:
        return not row.text.endswith(tuple(".!?:。！？："))
    ended = row.text.endswith(tuple(".!?:。！？：")) and following.left > row.left + height
    return not ended and following.top - row.foot < 1.2 * height and row.right > following.right - 4 * height


def _rows(lines: list[Line]) -> Iterator[Line]:
    """Cuts at a gutter between columns of prose, or else at the widest gap across, until single rows are left."""
    if not lines:
        return
    if halves := _columns(lines) or _bands(lines):
        for half in halves:
            yield from _rows(half)
        return
    lines = sorted(lines, key=lambda line: line.left)
    cells = len(lines) > 2 or all(width(line.text) < 2 * MIN_COLUMN for line in lines)
    text = lines[0].text
    for last, line in pairwise(lines):
        text += (" | " if cells and line.left - last.right > line.foot - line.top else " ") + line.text
    yield Line(text, lines[0].left, min(line.top for line in lines), lines[-1].right, max(line.foot for line in lines))


def _columns(lines: list[Line]) -> tuple[list[Line], list[Line]] | None:
    lines, edge = sorted(lines, key=lambda line: line.left), float("-inf")
    for place, line in enumerate(lines):
        halves = lines[:place], lines[place:]
        if line.left > edge and all(len(h) > 1 and median(width(x.text) for x in h) >= MIN_COLUMN for h in halves):
            return halves
        edge = max(edge, line.right)
    return None


def _bands(lines: list[Line]) -> tuple[list[Line], list[Line]] | None:
    """By the middles of the lines, since their boxes overlap on a page that is a little askew."""
    lines = sorted(lines, key=lambda line: line.top + line.foot)
    gaps = [(b.top + b.foot - a.top - a.foot) / 2 for a, b in pairwise(lines)]
    if not gaps or max(gaps) < median(line.foot - line.top for line in lines) / 2:
        return None
    cut = gaps.index(max(gaps)) + 1
    return lines[:cut], lines[cut:]
