"""A known table, saved in a seeded mix of the ways that people save one, must come back unchanged."""

import csv
import io
import random
from datetime import date, datetime, timedelta

import openpyxl
import pytest

from groundwell.connectors.tables.dates import read_date

DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%Y年%m月%d日", "%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%d.%m.%Y", "%m/%d/%Y"]
CLOCKS = ["", " %H:%M:%S", " %I:%M:%S %p"]
NAMES = {
    "en": ["Ann Lee", "Bob", "Summer Sale", "Ray, Jo", "Consumer goods", "North", "Total Wine Ltd"],
    "zh": ["華東地區", "台北門市", "王小明", "烏龍茶", "總務部"],
}
TITLES = {"en": ["Sales report", "Printed on 2 January 2026"], "zh": ["銷售報表", "單位：新台幣，資料僅供參考"]}
NOTES = {
    "en": ["Source: the ledger", "* Figures are provisional."],
    "zh": ["註：以上資料由財務部提供。", "製表人：王小明"],
}
LABELS = {
    "en": ["Name", "Code", "Day", "Count", "Amount", "Rate"],
    "zh": ["名稱", "編號", "日期", "數量", "金額", "比率"],
}


def columns_of(r, language, comma):
    """For each label, a maker of a value and its cell."""
    day, code = r.choice(DAYS), r.choice(["0{:04}", "{:020}", "A-{}", "9{:019}"])
    money, bracketed, pad = r.choice(["{}", "¥{}", "{} 元", "${}"]), r.random() < 0.5, r.choice(["", "", " "])

    def marked(text):
        return text.translate(str.maketrans(".,", ",.")) if comma else text

    def amount():
        value = r.randint(-50_000, 900_000) / 100
        text = money.format(marked(f"{abs(value):,.2f}"))
        return value, pad + (text if value >= 0 else f"({text})" if bracketed else f"-{text}") + pad

    makers = [
        lambda: (name := r.choice(NAMES[language]), name + pad),
        lambda: (text := code.format(r.randrange(10_000)), text),
        lambda: (value := date(2026, r.randint(1, 12), r.randint(13, 28)), value.strftime(day)),
        lambda: r.choice([(count := r.randint(1, 900), str(count))] * 5 + [(count * 10_000, f"{count}萬")]),
        amount,
        lambda: (rate := r.randrange(1000) / 10, marked(f"{rate}%")),
    ]
    chosen = [0, *sorted({4, *r.sample(range(1, 6), r.randint(1, 5))})]
    return {LABELS[language][place]: makers[place] for place in chosen}


def dressed(r, language, comma):
    columns = columns_of(r, language, comma)
    made = [[make() for make in columns.values()] for _ in range(r.choice([2, 3, 5, 12, 40, 260]))]
    for row in made[2:]:
        if r.random() < 0.1 and len(row) > 2:
            row[r.randrange(1, len(row))] = None, ""
    body = [[cell for _, cell in row] for row in made]
    if len(body) > 4 and r.random() < 0.3:
        body.insert(r.randrange(2, len(body) - 1), r.choice([[], list(columns)]))
    if r.random() < 0.4:
        place = list(columns).index(LABELS[language][4])
        total = f"{sum(row[place][0] or 0 for row in made):.2f}".replace(".", ".,"[comma])
        body += [[]] * r.randrange(2) + [[{"en": "Total", "zh": "合計"}[language], *[""] * (place - 1), total]]
    above = [[line] for line in TITLES[language][: r.randrange(3)]] + [[]] * r.randrange(2)
    below = [[]] * r.randrange(2) + [[line] for line in NOTES[language][: r.randrange(3)]]
    margin, filled = [""] * r.choice([0, 0, 1]), r.random() < 0.5
    rows = [margin + row + [""] * filled * (len(columns) - len(row)) for row in (*above, list(columns), *body, *below)]
    return rows, [{label: value for label, (value, _) in zip(columns, row, strict=True)} for row in made]


def save(r, rows, file, comma, encoding):
    if file.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([cell or None for cell in row])
        book.save(file)
        return
    text = io.StringIO()
    csv.writer(text, delimiter=";" if comma else r.choice(",,\t"), quoting=r.choice([0, 0, 1])).writerows(rows)
    file.write_bytes(text.getvalue().replace("¥", "￥").encode(encoding))


@pytest.mark.parametrize("seed", [*range(60), 320, 338, 444])
def test_a_dressed_table(seed, load, folder, records):
    r = random.Random(seed)
    language, comma = r.choice(["en", "zh"]), r.random() < 0.3
    rows, expected = dressed(r, language, comma)
    name = r.choice(["a.csv", "a.csv", "a.csv", "a.xlsx"])
    legacy = ["gbk", "cp950"] if language == "zh" and len(rows) > 10 else []
    save(r, rows, folder / name, comma, r.choice(["utf-8", "utf-8-sig", "utf-16", *legacy]))
    assert [records(table) for table in load(name).tables] == [expected]


def test_any_date_is_read_back_and_no_near_miss_crashes():
    for r in map(random.Random, range(2000)):
        clock = r.choice(CLOCKS)
        moment = datetime(1970, 1, 1) + timedelta(r.randrange(36_000), r.randrange(86_400) * bool(clock))
        text = moment.strftime(r.choice(DAYS) + clock)
        assert moment in read_date(text)[:2], text
        place = r.randrange(len(text) + 1)
        read_date(text[:place] + r.choice(["", "0", "99", ":", "+", "-9", "z", "٣", "²", " pm"]) + text[place + 1 :])
