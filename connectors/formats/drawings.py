"""What Word and PowerPoint draw alike: charts, read as tables of their data, and SmartArt, read as a list."""

from collections.abc import Mapping

from ...core.documents import Block, ReadOptions
from ...core.text.normal import one_line
from ..tables.embedded import read_embedded
from ..tables.grid import Sheet
from .number_formats import shown_as
from .office import Element, Link, Package, attribute, whole


def paragraph_text(paragraph: Element) -> str:
    return one_line("".join(part.text or "" if part.tag == "t" else "\n" for part in paragraph.iter("t", "br")))


def read_drawing(
    frame: Element, package: Package, links: Mapping[str, Link], options: ReadOptions, caption: str, page: int | None
) -> Sheet:
    if link := links.get(attribute(frame.find(".//relIds"), "dm")):
        texts = map(paragraph_text, package.xml(link.target).iter("p"))
        return Sheet(blocks=[Block(text, "item", page=page) for text in texts if text])
    if not (link := links.get(attribute(frame.find(".//chart"), "id"))):
        return Sheet()
    chart = package.xml(link.target)
    title = " ".join(map(paragraph_text, chart.iterfind("chart/title//p"))).strip()
    rows = _data(chart)
    sheet = read_embedded(rows, options, title or caption, marked=True, pages=[page] * len(rows) if page else ())
    sheet.blocks[:0] = [Block(title, page=page)] if title else []
    return sheet


def _data(chart: Element) -> list[list[str]]:
    """A row for each category, and a column for each series, from the values that the chart has cached."""
    columns = []
    for series in chart.iter("ser"):
        labels = _points(next(series.iterchildren("cat", "xVal"), None))
        if values := _points(next(series.iterchildren("val", "yVal"), None)):
            cells = {(place, labels.get(place, "")): value for place, value in values.items()}
            columns.append((series.findtext("tx//v") or "Value", cells))
    categories = sorted({category for _, cells in columns for category in cells})
    rows = [[category[1], *(cells.get(category, "") for _, cells in columns)] for category in categories]
    return [["Category", *(name for name, _ in columns)], *rows] if rows else []


def _points(source: Element | None) -> dict[int, str]:
    if source is None:
        return {}
    code, points = source.findtext(".//formatCode"), dict[int, str]()
    for point in source.iter("pt"):
        text, place = point.findtext("v") or "", whole(point.get("idx"), 0)
        # Categories in several levels give the innermost first.
        points[place] = f"{text if code is None else shown_as(text, code)} {points.get(place, '')}".strip()
    return points
