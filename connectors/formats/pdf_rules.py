"""Tables drawn with a full set of lines. The parser goes by how text lines up, and misses those with empty cells."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from liteparse.types import AnnotationRect, LayoutBlock, LayoutCell, ParsedPage, WordBox

from ..tables.cells import kind_of

# Points. Lines closer than this are one line, and a filled shape thinner than this is a line.
SNAP = 2.5
# More lines than this make a drawing.
MAX_RULES = 3000


class _Rule(NamedTuple):
    """A level line at height `at`, or an upright one at that distance from the left."""

    at: float
    start: float
    end: float

    def crosses(self, place: float) -> bool:
        return self.start - SNAP <= place <= self.end + SNAP


def with_ruled_tables(page: ParsedPage) -> list[LayoutBlock]:
    """The page's blocks, with each ruled table in place of whatever the parser made of that area."""
    blocks = [block for block in page.blocks or () if block.kind != "rule"]
    for table, area in _tables(page):
        touched = [place for place, block in enumerate(blocks) if block.bbox and _share(block.bbox, area) > 0.1]
        if touched and all(_share(blocks[place].bbox or area, area) > 0.8 for place in touched):
            blocks[touched[0]] = table
            blocks = [block for place, block in enumerate(blocks) if place not in touched[1:]]
    return blocks


def _share(box: AnnotationRect, area: AnnotationRect) -> float:
    across = min(box.x + box.width, area.x + area.width) - max(box.x, area.x)
    down = min(box.y + box.height, area.y + area.height) - max(box.y, area.y)
    return max(0, across) * max(0, down) / max(1, box.width * box.height)


def _rules(page: ParsedPage) -> tuple[list[_Rule], list[_Rule]]:
    if page.vector_graphics is None:
        return [], []
    boxes = [shape.bbox for shape in page.vector_graphics.shapes if shape.fill and not shape.has_curve]
    for line in page.vector_graphics.lines:
        if line.stroke:
            boxes.append((min(line.x1, line.x2), min(line.y1, line.y2), abs(line.x2 - line.x1), abs(line.y2 - line.y1)))
    if len(boxes) > MAX_RULES:
        return [], []
    level = [_Rule(y, x, x + width) for x, y, width, height in boxes if height < SNAP < width]
    upright = [_Rule(x, y, y + height) for x, y, width, height in boxes if width < SNAP < height]
    return level, upright


def _snapped(places: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for place in sorted(places):
        if not kept or place - kept[-1] > SNAP:
            kept.append(place)
    return kept


def _tables(page: ParsedPage) -> Iterator[tuple[LayoutBlock, AnnotationRect]]:
    level, upright = _rules(page)
    bands: list[list[_Rule]] = []
    foot = float("-inf")
    for rule in sorted(upright, key=lambda rule: rule.start):
        if rule.start > foot + SNAP:
            bands.append([])
        bands[-1].append(rule)
        foot = max(foot, rule.end)
    for band in bands:
        top, foot = band[0].start, max(rule.end for rule in band)
        xs = _snapped(rule.at for rule in band)
        ys = _snapped([top, foot, *(rule.at for rule in level if top < rule.at < foot and rule.end > xs[0])])
        if len(xs) > 2 and len(ys) > 2 and (rows := _cells(page, xs, ys, level, band)):
            area = AnnotationRect(xs[0], top, xs[-1] - xs[0], foot - top)
            yield LayoutBlock("table", rows=[[LayoutCell(text) for text in row] for row in rows], bbox=area), area


def _cells(
    page: ParsedPage, xs: list[float], ys: list[float], level: list[_Rule], upright: list[_Rule]
) -> list[list[str]] | None:
    """None unless the lines part every record, and frame text rather than a chart."""
    words = [
        word
        for item in page.text_items
        for word in item.words or [WordBox(item.text, item.x, item.y, item.width, item.height)]
    ]
    owners: dict[tuple[int, int], tuple[int, int]] = {}
    held: dict[tuple[int, int], list[WordBox]] = {}
    for row, (top, foot) in enumerate(pairwise(ys)):
        walls = [rule.at for rule in upright if rule.crosses((top + foot) / 2)]
        roofs = [rule for rule in level if abs(rule.at - top) <= SNAP]
        inside = [word for word in words if top <= word.y + word.height / 2 < foot]
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and all(abs(wall - left) > SNAP for wall in walls):
                owner = owners[row, column - 1]
            elif row and not any(roof.crosses((left + right) / 2) for roof in roofs):
                owner = owners[row - 1, column]
            else:
                owner = row, column
            owners[row, column] = owner
            held.setdefault(owner, []).extend(word for word in inside if left <= word.x + word.width / 2 < right)
    lines = {owner: _lines(found) for owner, found in held.items()}
    if any(sum(kind_of(line) == "number" for line in cell) > 2 for cell in lines.values()):
        return None
    texts = {owner: _joined(cell) for owner, cell in lines.items()}
    rows = [
        [_shown(texts, owners[row, column], (row, column)) for column in range(len(xs) - 1)]
        for row in range(len(ys) - 1)
    ]
    used = [column for column in range(len(xs) - 1) if any(row[column] for row in rows)]
    if len(used) < 2 or 4 * sum(map(any, rows)) < 3 * len(rows):
        return None
    return [[row[column] for column in used] for row in rows]


def _shown(texts: dict[tuple[int, int], str], owner: tuple[int, int], cell: tuple[int, int]) -> str:
    """A label that spans rows is repeated in each, as in a sheet. An amount is given once."""
    repeated = owner[1] == cell[1] and kind_of(texts[owner]) != "number"
    return texts[owner] if owner == cell or repeated else ""


def _lines(words: list[WordBox]) -> list[str]:
    lines: list[list[WordBox]] = []
    for word in sorted(words, key=lambda word: word.y + word.height / 2):
        if not lines or word.y + word.height / 2 > lines[-1][0].y + lines[-1][0].height:
            lines.append([])
        lines[-1].append(word)
    return [" ".join(word.text for word in sorted(line, key=lambda word: word.x)) for line in lines]


def _joined(lines: list[str]) -> str:
    """A narrow cell wraps even a number."""
    wrapped = len(lines) == 2 and "," in lines[0] and kind_of("".join(lines)) == "number"
    return ("" if wrapped else " ").join(lines)
