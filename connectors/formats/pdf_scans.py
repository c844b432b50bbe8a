"""The pages of a PDF whose text is in a picture."""

from pathlib import Path

from liteparse.types import ParsedPage

from ...core.documents import Block
from ...core.errors import Unreadable
from . import ocr

# A scanner's stamp or a page number, laid over the picture, has fewer characters than this.
MAX_STAMP = 200
# The share of a page that the pictures of a scan cover.
COVERED = 0.8


def read_scans(path: Path, pages: list[ParsedPage]) -> tuple[dict[int, list[Block]], list[str]]:
    """The blocks of each page that OCR reads better than the parser, and notes."""
    scans = [page for page in pages if _is_scan(page)]
    if not scans:
        return {}, []
    if not ocr.installed():
        if not any(page.text.strip() for page in pages):
            raise Unreadable(f"It is a scan: its pages hold no text. {ocr.HOW}")
        return {}, [f"Pages with little or no text, taken for scans: {_listed([p.page_num for p in scans])}. {ocr.HOW}"]
    import pypdfium2

    ocr.check_pages(len(scans))
    read: dict[int, list[Block]] = {}
    with pypdfium2.PdfDocument(path) as source:
        for page in scans:
            drawn = source[page.page_num - 1]
            picture = drawn.render(scale=ocr.PIXELS / max(drawn.get_size())).to_pil()
            drawn.close()
            blocks = ocr.read_picture(picture, page.page_num)
            if sum(len(block.text) for block in blocks) > 2 * len(_own_text(page)):
                read[page.page_num] = blocks
    if not read and not any(page.text.strip() for page in pages):
        raise Unreadable("It is blank, or a scan in which OCR finds no text.")
    return read, [f"Pages read by OCR, which can mistake a character: {_listed(list(read))}."] if read else []


def _own_text(page: ParsedPage) -> str:
    """A font that does not say which characters it draws gives nonsense."""
    return "" if page.complexity and page.complexity.is_garbled else " ".join(page.text.split())


def _is_scan(page: ParsedPage) -> bool:
    facts, text = page.complexity, _own_text(page)
    return not text or bool(
        facts and len(text) < MAX_STAMP and (facts.full_page_image or facts.image_coverage > COVERED)
    )


def _listed(pages: list[int]) -> str:
    """As in 1-3, 7."""
    given = set(pages)
    spans = zip((p for p in pages if p - 1 not in given), (p for p in pages if p + 1 not in given), strict=True)
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in spans)
