"""PDF: liteparse lays each page out as blocks, and this module mends them into prose and tables."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from liteparse import LiteParse
from liteparse.types import LayoutBlock, ParsedPage, ParseError, ParseResult

from ...core.documents import Block, Document, ReadOptions, ReadTable
from ...core.errors import Unreadable
from ...core.text.normal import has_chinese, one_line, width
from ..tables.cells import filled, kind_of
from ..tables.embedded import caption_from, numbered, read_embedded
from .layout import MAX_HEADING, MAX_PAGES
from .pdf_rules import with_ruled_tables
from .pdf_scans import read_scans

# The share of a page's height, at its top and foot, in which running heads and page numbers are printed.
MARGIN = 0.09
# Wrapped lines nearly fill their column, so a narrower block ended on purpose.
MIN_WRAPPED = 35

_SENTENCE_END = tuple(".!?:;。！？：；")


@dataclass
class _Grid:
    """A table, which may go on over several pages."""

    rows: list[list[str]] = field(default_factory=list)
    pages: list[int] = field(default_factory=list)


def read(path: Path, options: ReadOptions) -> Document:
    if (count := _parse(path, 1).total_pages) > MAX_PAGES:
        raise Unreadable(f"It has {count:,} pages, and the limit is {MAX_PAGES:,}. Split it.")
    result = _parse(path, MAX_PAGES)
    scanned, notes = read_scans(path, result.pages)
    notes += [f"Page {error.page_num} cannot be read ({error.message})." for error in result.page_errors]
    pages = [page for page in result.pages if page.page_num not in scanned]
    blocks: list[Block] = []
    tables: list[ReadTable] = []
    for part, following in itertools.pairwise([*_parts(pages), Block("")]):
        if isinstance(part, _Grid):
            caption = caption_from(blocks, following.text if isinstance(following, Block) else "")
            found = read_embedded(part.rows, options, caption, pages=part.pages)
            blocks += found.blocks
            tables += found.tables
        else:
            _append(blocks, part)
    blocks = sorted([*blocks, *itertools.chain(*scanned.values())], key=lambda block: block.page or 0)
    title = next((block.text for block in blocks[:5] if block.level == 1 and block.page == 1), "")
    return Document(title, tuple(blocks), numbered(tables), notes=tuple(notes))


def _parse(path: Path, pages: int) -> ParseResult:
    parser = LiteParse(
        ocr_enabled=False,
        output_format="markdown",
        extract_blocks=True,
        extract_vector_graphics=True,
        emit_word_boxes=True,
        extract_links=False,
        image_mode="off",
        # Its own way of dropping them takes body lines too.
        keep_headers_footers=True,
        continue_on_page_error=True,
        include_complexity=True,
        max_pages=pages,
        quiet=True,
    )
    data = path.read_bytes()
    # Given another format, the parser would look for an office suite to convert it.
    start = data.find(b"%PDF-", 0, 1024)
    if start < 0:
        raise Unreadable("It is not a PDF. Give it the suffix of its real format, or fetch it again.")
    try:
        result: ParseResult = parser.parse(data[start:])
    except ParseError as error:
        if "password" in str(error).lower():
            raise Unreadable("It is encrypted. Save a copy without the password.") from error
        raise Unreadable(f"It is damaged ({error}). Export or fetch it again.") from error
    return result


def _parts(pages: list[ParsedPage]) -> list[Block | _Grid]:
    parts: list[Block | _Grid] = []
    for page, block in _content(pages):
        if block.kind != "table":
            parts += _prose(block, page)
            continue
        rows = [[one_line(cell.text) for cell in row] for row in (block.header or [], *(block.rows or []))]
        rows = [row for row in rows if any(row)]
        if _is_prose(rows):
            parts += _unframed(rows, page.page_num)
            continue
        grid = parts[-1] if parts else None
        if not (isinstance(grid, _Grid) and _continues(grid, rows, page.page_num)):
            parts.append(grid := _Grid())
        grid.rows += rows
        grid.pages += [page.page_num] * len(rows)
    return parts


def _content(pages: list[ParsedPage]) -> Iterator[tuple[ParsedPage, LayoutBlock]]:
    """Blocks in reading order, without page numbers, and with a running head only the first time."""
    placed = [(page, block) for page in pages for block in with_ruled_tables(page)]
    repeats = Counter(block.text for page, block in placed if _in_margin(page, block))
    seen: set[str | None] = set()
    for page, block in placed:
        if _in_margin(page, block):
            running = block.text in seen and 2 * repeats[block.text] > len(pages)
            if running or re.fullmatch(r"[-–— ]*\d{1,3}( ?/ ?\d+)?[-–— ]*", block.text or ""):
                continue
            seen.add(block.text)
        yield page, block


def _in_margin(page: ParsedPage, block: LayoutBlock) -> bool:
    box = block.bbox
    return bool(box and block.text and not MARGIN * page.height < box.y + box.height / 2 < (1 - MARGIN) * page.height)


def _prose(block: LayoutBlock, page: ParsedPage) -> Iterator[Block]:
    number = page.page_num
    if block.lines:
        text = "\n".join(block.lines).strip("\n").rstrip()
        if text:
            yield Block(text, "code" if block.kind == "code" else "paragraph", page=number)
    elif text := one_line(_without_markup(block.text or "")):
        if block.kind == "heading" and width(text) <= MAX_HEADING and not text.endswith(("。", "，", ",")):
            yield Block(text, "heading", block.level or 1, number)
        elif block.kind == "list_item":
            yield Block(f"{block.marker or ''} {text}".strip(), "item", page=number)
        else:
            yield Block(text, page=number)


def _without_markup(text: str) -> str:
    """The parser marks emphasis with stars, and escapes the stars that the page itself has."""
    text = re.sub(r"(?<!\\)`([^`]*)`", lambda code: re.sub(r"([*\\])", r"\\\1", code[1]), text)
    return re.sub(r"\\([*_\\`\[\]#|<>~])|\*+|~~", lambda match: match[1] or "", text)


def _append(blocks: list[Block], block: Block) -> None:
    """Rejoins a paragraph that was cut in the middle of a sentence, at a line or a column."""
    last = blocks[-1] if blocks else None
    same_flow = last and last.page == block.page and last.kind in ("paragraph", "item") and block.kind == "paragraph"
    if last and same_flow and _runs_on(last.text, block.text):
        hyphenated = re.search(r"[a-z]-$", last.text)
        blocks[-1] = replace(last, text=last.text + block.text if hyphenated else one_line(f"{last.text} {block.text}"))
    else:
        blocks.append(block)


def _runs_on(text: str, following: str) -> bool:
    if not text or not following or width(text) < MIN_WRAPPED or text.endswith(_SENTENCE_END):
        return False
    if has_chinese(following[0]):
        # Chinese has no letter case to show a sentence going on, but a title or a label has no comma.
        return "，" in text and (has_chinese(text[-1]) or text[-1] in "，、")
    return following[0].islower()


def _is_prose(rows: list[list[str]]) -> bool:
    """The parser also takes numbered lines, and paragraphs whose first words line up, for tables."""
    if len(rows) < 2:
        return not any(kind_of(cell) == "number" for row in rows for cell in row)
    firsts = [row[0] for row in rows]
    if all(map(str.isdecimal, firsts)) and all(int(b) - int(a) == 1 for a, b in itertools.pairwise(firsts)):
        return all(kind_of(cell) != "number" for row in rows for cell in row[1:])
    lines = [" ".join(filter(None, row)) for row in rows]
    wordy = all(kind_of(cell) in ("text", "empty") for row in rows[1:] for cell in row[1:])
    return wordy and 3 * sum(map(_runs_on, lines, lines[1:])) > len(lines)


def _unframed(rows: list[list[str]], page: int) -> Iterator[Block]:
    return (Block(" ".join(filter(None, row)), page=page) for row in rows)


def _continues(grid: _Grid, rows: list[list[str]], page: int) -> bool:
    """At the top of the next page, with the same columns, and the same header or none."""
    if grid.pages[-1] != page - 1 or len(grid.rows[-1]) != len(rows[0]):
        return False
    return rows[0] == grid.rows[0] or len(filled(rows[0])) == 1 or "number" in map(kind_of, rows[0])
