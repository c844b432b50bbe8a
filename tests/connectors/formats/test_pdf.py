import pytest

from groundwell.connectors.formats import ocr
from groundwell.connectors.formats import pdf as reader
from groundwell.core.errors import Unreadable


@pytest.fixture(autouse=True)
def without_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "installed", lambda: False)


def pdf(*pages):
    """A PDF with these content streams."""
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    objects += [f"<</Type/Font/Subtype/Type1/BaseFont/{name}>>" for name in ("Helvetica", "Helvetica-Bold")]
    for page in pages:
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R/B 4 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    body, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{offsets}{trailer}"


def lines(x, y, *texts, size=10, font="F"):
    return "".join(f"BT /{font} {size} Tf {x} {y - 12 * n} Td ({text}) Tj ET\n" for n, text in enumerate(texts))


def ruled(top, *rows):
    foot = top - 20 * len(rows)
    drawn = "".join(f"72 {y} m 432 {y} l S\n" for y in range(foot, top + 1, 20))
    drawn += "".join(f"{x} {top} m {x} {foot} l S\n" for x in range(72, 433, 120))
    return drawn + "".join(
        lines(76 + 120 * across, top - 14 - 20 * down, cell)
        for down, row in enumerate(rows)
        for across, cell in enumerate(row)
        if cell
    )


def test_headings_wrapped_lines_and_pages(load):
    first = lines(72, 700, "Refund rules", size=20, font="B") + lines(
        72, 660, "Refunds are paid to the card that was used for the order,", "within 2 * 3 days, by pay_back_now."
    )
    second = lines(72, 700, "Never", font="B") + lines(103, 700, "send cash through the post to any of our customers.")
    document = load("a.pdf", pdf(first, "", second))
    assert [(block.kind, block.page, block.text) for block in document.blocks] == [
        ("heading", 1, "Refund rules"),
        (
            "paragraph",
            1,
            "Refunds are paid to the card that was used for the order, within 2 * 3 days, by pay_back_now.",
        ),
        ("paragraph", 3, "Never send cash through the post to any of our customers."),
    ]
    assert document.title == "Refund rules"
    assert document.notes == (f"Pages with little or no text, taken for scans: 2. {ocr.HOW}",)


def test_columns_are_read_one_after_the_other(load):
    left = [f"the left column goes on with its line number {n} here" for n in range(20)]
    right = [f"the right column has a line of its own as number {n}" for n in range(20)]
    page = "".join(lines(60, 700 - 12 * n, left[n]) + lines(320, 700 - 12 * n, right[n]) for n in range(20))
    assert " ".join(block.text for block in load("a.pdf", pdf(page)).blocks) == " ".join(left + right)


def test_three_columns_under_a_title(load):
    columns = [[f"the {side} column has its line {n} now" for n in range(20)] for side in ("left", "mid", "last")]
    page = lines(60, 740, "A long title that runs across all of the columns", size=20, font="B")
    page += "".join(lines(50 + 175 * at, 700 - 12 * n, columns[at][n]) for n in range(20) for at in range(3))
    assert " ".join(block.text for block in load("a.pdf", pdf(page)).blocks[1:]) == " ".join(map(" ".join, columns))


def test_a_caption_under_its_table(load):
    page = ruled(700, ["Item", "Now", "Before"], ["Cash", "1", "2"], ["Land", "3", "4"]) + lines(
        72, 615, "Table 2: Assets"
    )
    assert load("a.pdf", pdf(page)).tables[0].shape.caption == "Table 2: Assets"


def test_too_many_pages(load, monkeypatch):
    monkeypatch.setattr(reader, "MAX_PAGES", 2)
    with pytest.raises(Unreadable, match="3 pages, and the limit is 2"):
        load("a.pdf", pdf("", "", ""))


def test_a_ruled_table_with_empty_cells_over_two_pages(load, records):
    first = lines(72, 220, "Table 1. Balances at the end of the year") + ruled(
        200, ["Item", "Now", "Before"], ["Cash", "1,200", "900"], ["Loans", "", ""], ["Stock", "", "40"]
    )
    document = load("a.pdf", pdf(first, ruled(700, ["Land", "7", ""], ["Plant", "8", "9"])))
    (table,) = document.tables
    assert (table.shape.page, table.shape.caption) == (1, "Table 1. Balances at the end of the year")
    assert [list(row.values()) for row in records(table)] == [
        ["Cash", 1200, 900],
        ["Loans", None, None],
        ["Stock", None, 40],
        ["Land", 7, None],
        ["Plant", 8, 9],
    ]
    last = document.blocks[-1]
    assert (last.kind, last.page, last.text, last.header) == ("row", 2, "Plant | 8 | 9", "Item | Now | Before")


def test_a_scan_says_so(load):
    with pytest.raises(Unreadable, match=r"scan.*groundwell\[ocr\]"):
        load("a.pdf", pdf("0 0 612 792 re f"))


def test_a_damaged_file_says_so(load):
    with pytest.raises(Unreadable, match="damaged"):
        load("a.pdf", "%PDF-1.4\nnothing more")
