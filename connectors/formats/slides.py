"""PowerPoint decks. Each slide is a page, under its title, with its speaker's notes."""

from collections.abc import Iterator
from pathlib import Path

from ...core.documents import Block, Document, ReadOptions
from ...core.errors import Unreadable
from ...core.text.normal import one_line, width
from ..tables.embedded import merged_down, numbered, read_embedded
from ..tables.grid import Sheet
from .drawings import paragraph_text, read_drawing
from .layout import MAX_HEADING, MAX_PAGES, compact
from .office import Element, Link, Package, attribute, opened

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def read(path: Path, options: ReadOptions) -> Document:
    with opened(path, "a PowerPoint deck") as package:
        main = package.linked("", "officeDocument")
        deck, links = package.xml(main), package.links(main)
        if deck.tag != "presentation":
            raise Unreadable("It is not a PowerPoint deck. Give it the suffix of its real format.")
        listed = [links.get(attribute(entry, "id")) for entry in deck.iterfind("sldIdLst/sldId")]
        if len(listed) > MAX_PAGES:
            raise Unreadable(f"It has {len(listed):,} slides, and the limit is {MAX_PAGES:,}. Split it.")
        slides = {page: _slide(package, link.target, page, options) for page, link in enumerate(listed, 1) if link}
    blocks = tuple(block for slide in slides.values() for block in slide.blocks)
    title = blocks[0].text if blocks and blocks[0].page == 1 and blocks[0].text != "Slide 1" else ""
    unread = ", ".join(str(page) for page, slide in slides.items() if not slide.blocks)
    notes = (f"Slides with no text (pictures are not read): {unread}.",) if unread else ()
    return Document(title, blocks, numbered([table for s in slides.values() for table in s.tables]), notes=notes)


def _role(shape: Element) -> str | None:
    placeholder = shape.find("nvSpPr/nvPr/ph")
    return None if placeholder is None else placeholder.get("type")


def _slide(package: Package, part: str, page: int, options: ReadOptions) -> Sheet:
    shapes, links = list(package.xml(part).iter("sp", "graphicFrame")), package.links(part)
    head = next((shape for shape in shapes if _role(shape) in _TITLES and width(_text(shape)) <= MAX_HEADING), None)
    title = "" if head is None else _text(head)
    slide = Sheet()
    # The order of the shapes is the one in which a screen reader takes them.
    for shape in shapes:
        if (table := shape.find(".//tbl")) is not None:
            rows = _grid(table)
            found = read_embedded(rows, options, title, pages=[page] * len(rows))
        elif shape.tag == "graphicFrame":
            found = read_drawing(shape, package, links, options, title, page)
        else:
            found = Sheet(blocks=[] if shape is head else list(_lines(shape, page, links)))
        slide.blocks += found.blocks
        slide.tables += found.tables
    for shape in package.xml(package.linked(part, "notesSlide")).iter("sp"):
        if spoken := "\n".join(line.text for line in _lines(shape, page, {})):
            slide.blocks.append(Block(spoken, page=page))
    if title or slide.blocks:
        # Without a heading of its own, a slide would fall under the last one's.
        slide.blocks.insert(0, Block(title or f"Slide {page}", "heading", 1, page))
    return slide


def _text(element: Element) -> str:
    return one_line("\n".join(map(paragraph_text, element.iter("p"))))


def _lines(shape: Element, page: int, links: dict[str, Link]) -> Iterator[Block]:
    for paragraph in shape.iter("p"):
        if _role(shape) not in _FURNITURE and (text := paragraph_text(paragraph)):
            found = (links.get(attribute(click, "id")) for click in paragraph.iter("hlinkClick"))
            targets = dict.fromkeys(link.target for link in found if link and link.kind == "hyperlink")
            yield Block(text, "item", page=page, links=tuple(targets))


def _grid(table: Element) -> list[list[str]]:
    grid: list[list[str]] = []
    for row in table.iter("tr"):
        above = dict(enumerate(grid[-1] if grid else ()))
        grid.append(
            [
                merged_down(above.get(left, "")) if cell.get("vMerge") in ("1", "true") else _text(cell)
                for left, cell in enumerate(row.iter("tc"))
            ]
        )
    return compact(grid)
