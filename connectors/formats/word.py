"""Word documents, as they read with tracked changes accepted."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from ...core.documents import Block, Document, ReadOptions, ReadTable
from ...core.errors import Unreadable
from ...core.text.normal import one_line, width
from ..tables.embedded import caption_from, merged_down, numbered, read_embedded
from ..tables.grid import Sheet
from .drawings import read_drawing
from .layout import MAX_HEADING, MAX_SPAN, compact, raised
from .office import Element, Package, attribute, opened, whole
from .word_styles import Styles

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# The parts of an equation that mean something by where they stand.
_EQUATION = {"num": "{}/", "den": "{}", "sup": "^{}", "sub": "_{}", "rad": "√{}", "d": "{}"}
# Settings, pronunciation guides, and drawings, whose text is read after their paragraph.
_APART = {"pPr", "rPr", "rt", "drawing", "pict", "object"}


def read(path: Path, options: ReadOptions) -> Document:
    with opened(path, "a Word document") as package:
        main = package.linked("", "officeDocument")
        body = _accepted(package.xml(main)).find("body")
        if body is None:
            raise Unreadable("It is not a Word document. Give it the suffix of its real format.")
        text = _Text(package, main, options)
        text.read_margins()
        text.walk(body)
        notes = ("It holds a document of another format, which is not read. Save it again in Word.",)
        return Document(
            text.title or next((block.text for block in text.blocks[:5] if block.level == 1), ""),
            tuple(text.blocks),
            numbered(text.tables),
            notes=notes if body.find(".//altChunk") is not None else (),
        )


def _accepted(root: Element) -> Element:
    for row in root.findall(".//tr/trPr/del/../.."):
        row.tag = "del"
    etree.strip_elements(root, "del", "moveFrom", "pPrChange", "rPrChange")
    return root


def _is_on(setting: Element | None) -> bool:
    return setting is not None and attribute(setting) not in ("0", "false", "off")


def _characters(element: Element) -> str:
    if element.tag in _APART or (element.tag == "r" and _is_on(element.find("rPr/vanish"))):
        return ""
    if element.tag == "t":
        return element.text or ""
    text = _CHARACTERS.get(element.tag) or "".join(map(_characters, element))
    if text and element.tag in _EQUATION:
        return _EQUATION[element.tag].format(text if text.isalnum() and element.tag != "d" else f"({text})")
    return raised(text) if element.tag == "r" and attribute(element.find("rPr/vertAlign")) == "superscript" else text


def _outermost(element: Element, *tags: str) -> Iterator[Element]:
    """Looks through whatever wraps them, such as content controls."""
    for child in element:
        if child.tag in tags:
            yield child
        else:
            yield from _outermost(child, *tags)


class _Text:
    def __init__(self, package: Package, main: str, options: ReadOptions) -> None:
        self.title = ""
        self.blocks: list[Block] = []
        self.tables: list[ReadTable] = []
        self._package, self._options, self._links = package, options, package.links(main)
        self._styles = Styles(*(package.xml(package.linked(main, kind)) for kind in ("styles", "numbering")))
        self._notes = {
            (f"{kind}Reference", attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for note in _accepted(package.xml(package.linked(main, f"{kind}s")))
        }

    def read_margins(self) -> None:
        """Each line of the headers and footers once, but for page numbers."""
        margins = (link.target for link in self._links.values() if link.kind in ("header", "footer"))
        lines = []
        for paragraph in (found for part in margins for found in _accepted(self._package.xml(part)).iter("p")):
            text = one_line(_characters(paragraph))
            if re.search(r"[^\W\d]{2}", re.sub(r"(?i)\b(page|of)\b|[第共页頁]", "", text)):
                lines.append(text)
        self.blocks += map(Block, dict.fromkeys(lines))

    def walk(self, container: Element) -> None:
        parts = list(_outermost(container, "p", "tbl"))
        for part, following in zip(parts, [*parts[1:], None], strict=False):
            if part.tag == "p":
                self._paragraph(part)
            elif part.find(".//tbl") is not None or all(len(row.findall(".//tc")) < 2 for row in part.iter("tr")):
                self.walk(part)  # a frame around other content
                continue
            else:
                self._table(part, "" if following is None or following.tag != "p" else _characters(following))
            self._attached(part)

    def _paragraph(self, paragraph: Element) -> None:
        label, style = self._styles.label(paragraph), self._styles.name(paragraph)
        text = "\n".join(filter(None, map(one_line, _characters(paragraph).split("\n"))))
        if not text or re.fullmatch(r"toc ?\d", style):
            return
        text, links = f"{label or ''} {text}".strip(), self._targets(paragraph)
        if style == "title":
            self.title = self.title or one_line(text)
        level = 1 if style == "title" else self._styles.heading_level(paragraph)
        if level and width(text) <= MAX_HEADING:
            self.blocks.append(Block(one_line(text), "heading", level, links=links))
        else:
            self.blocks.append(Block(text, "paragraph" if label is None else "item", links=links))

    def _targets(self, element: Element) -> tuple[str, ...]:
        links = (self._links.get(attribute(link, "id")) for link in element.iter("hyperlink"))
        fields = "".join(field.text or attribute(field, "instr") for field in element.iter("instrText", "fldSimple"))
        targets = [link.target for link in links if link] + re.findall(r'HYPERLINK +"([^"]+)"', fields)
        return tuple(dict.fromkeys(targets))

    def _attached(self, part: Element) -> None:
        """The text boxes, charts and notes that are anchored in it."""
        for found in _outermost(part, "txbxContent", "chart", "relIds", "footnoteReference", "endnoteReference"):
            if found.tag == "txbxContent":
                self.walk(found)
            elif found.tag in ("chart", "relIds") and (frame := found.getparent()) is not None:
                caption = caption_from(self.blocks)
                self._add(read_drawing(frame, self._package, self._links, self._options, caption, None))
            elif (note := self._notes.pop((found.tag, attribute(found, "id")), None)) is not None:
                self.walk(note)

    def _table(self, table: Element, following: str) -> None:
        rows, grid = list(_outermost(table, "tr")), list[list[str]]()
        for row in rows:
            cells = [""] * min(whole(attribute(row.find("trPr/gridBefore")), 0), MAX_SPAN)
            for cell in _outermost(row, "tc"):
                merge = cell.find("tcPr/vMerge")
                if merge is not None and attribute(merge) != "restart" and grid and len(cells) < len(grid[-1]):
                    cells.append(merged_down(grid[-1][len(cells)]))
                else:
                    lines = (f"{self._styles.label(line) or ''} {_characters(line)}" for line in _outermost(cell, "p"))
                    cells.append(one_line("\n".join(lines)))
                cells += [""] * (min(whole(attribute(cell.find("tcPr/gridSpan")), 1), MAX_SPAN) - 1)
            grid.append(cells)
        marked = _is_on(rows[0].find("trPr/tblHeader")) and sum(map(bool, grid[0])) > 1
        caption, links = caption_from(self.blocks, following), [self._targets(row) for row in rows]
        self._add(read_embedded(compact(grid), self._options, caption, marked=marked, links=links))

    def _add(self, found: Sheet) -> None:
        self.blocks += found.blocks
        self.tables += found.tables
