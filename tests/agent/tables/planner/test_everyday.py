"""Questions as people put them to their own sheets, through `ask`."""

import pytest

SALES = """Sale ID,Sale Date,Shipped,Town,Category,Status,Qty,Unit Price (GBP),Discount Rate
S101,2025-01-10,2025-01-12,York,Desks,Completed,2,100,0.1375
S102,2025-02-14,2025-02-18,york,Chairs,Cancelled,1,50,0.05
S103,2025-02-20,2025-02-26,Leeds,Desks,Completed,3,100,0.05
S104,2026-01-05,2026-01-07,Leeds,Lamps,Completed,4,25,0.1
S105,2026-01-17,2026-01-21,York,Chairs,Completed,5,50,0.1
S106,2026-04-09,,Hull,Desks,Cancelled,3,100,0.2
S107,2026-05-02,2026-05-08,York,Lamps,Completed,6,25,0.2
S108,2026-05-30,,Leeds,Chairs,Cancelled,6,50,0.05
"""
ADS = """计划编号,投放日期,渠道,消耗（万元）,线索数
AD101,2025-05-03,抖音,120,30
AD102,2026-04-11,抖音,350,70
AD103,2026-05-20,百度,280,40
AD104,2026-08-02,百度,410,60
AD105,2026-08-15,快手,40,10
"""
FILES = {
    "sales.csv": SALES,
    "投放明细.csv": ADS,
    "returns.md": "# Returns\n\nA desk may be returned within 30 days.\n\n| Item | Fee |\n|-|-|\n| Desk | 5 |",
}


@pytest.fixture(scope="module")
def sheets(tmp_path_factory, open_assistant):
    folder = tmp_path_factory.mktemp("sheets")
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    with open_assistant(folder) as assistant:
        assistant.index()
        yield assistant


def ask(sheets, *turns):
    *earlier, question = turns
    return sheets.ask(question, history=[{"role": "user", "content": each} for each in earlier], as_of="2026-06-15")


def rows(answer):
    assert answer.status == "answered", (answer.text, answer.suggestions)
    return answer.queries[-1].rows


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("Hi, how many sales were cancelled? Thanks", 3),
        ("how many sales did we get in 2025", 3),
        ("what % of sales are cancelled", 37.5),
        ("percentage growth in total qty from 2025 to 2026", 300),
        ("total of qty times unit price", 1650),
        ("median qty", 3.5),
        ("average days from sale date to shipped", 4),
        ("how many sales in the last 3 months", 3),
        ("total qty year to date", 24),
        ("how many sales on saturdays", 3),
        ("26年二季度消耗合计多少", 630),
        ("消耗超过300万的计划有几个", 2),
        ("抖音的线索数占百分之多少", 100 / 2.1),
    ],
)
def test_figures(sheets, question, figure):
    assert rows(ask(sheets, question))[0][-1] == pytest.approx(figure)


def test_a_running_total(sheets):
    found = rows(ask(sheets, "running total of qty by month in 2026"))
    assert [(row[0], row[-1]) for row in found] == [("2026-01", 9), ("2026-04", 12), ("2026-05", 24)]


def test_headings_are_in_the_askers_language(sheets):
    answer = ask(sheets, "分渠道看下消耗和线索数")
    assert answer.queries[0].columns == ["渠道", "消耗（万元）合计", "线索数合计"]
    assert sorted(rows(answer)) == [["快手", 40, 10], ["抖音", 470, 100], ["百度", 690, 100]]


def test_yes_or_no_comes_with_the_figures_that_decide_it(sheets):
    answer = ask(sheets, "did Leeds have a higher total qty than Hull?")
    assert (answer.text[:4], [row[:2] for row in rows(answer)]) == ("Yes.", [["Leeds", 13], ["Hull", 3]])


def test_values_that_differ_only_in_case_are_one(sheets):
    assert sorted(rows(ask(sheets, "number of sales per town"))) == [["Hull", 1], ["Leeds", 3], ["York", 4]]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["How many sales in York?", "How many were cancelled?"], [[1]]),
        (["How many sales in York?", "and Leeds?"], [[3]]),
        (["total qty in 2025", "by category"], [["Desks", 5], ["Chairs", 1]]),
        (["抖音的线索数合计", "百度呢"], [[100]]),
    ],
)
def test_a_follow_up_edits_the_last_question(sheets, turns, expected):
    assert rows(ask(sheets, *turns)) == expected


def test_a_stored_value_is_whole_and_a_share_has_its_sign(sheets):
    assert ": 0.1375 " in ask(sheets, "discount rate of S101").text
    assert ": 37.50% " in ask(sheets, "what % of sales are cancelled").text


@pytest.mark.parametrize("verb", ["manufacture", "repair"])
def test_a_verb_that_the_tables_lack_is_not_passed_over(sheets, verb):
    assert ask(sheets, f"How many desks did we {verb}?").status == "declined"


def test_a_decline_names_the_columns_and_offers_readings_that_run(sheets):
    answer = ask(sheets, "how many sales were refurbished in 2026")
    assert (answer.status, answer.nearest) == ("declined", None)
    assert all(words in answer.text for words in ("refurbished", "Sale Date"))
    assert sheets.sql(answer.suggestions[0].sql).rows == [[5]]


def test_a_rule_is_left_to_the_documents(sheets):
    assert ask(sheets, "Within how many days may a desk be returned?").route == "documents"


def test_a_sheet_whose_name_opens_with_a_digit_is_called_by_that_name(assistant_of):
    answer = assistant_of({"2025 sales.csv": SALES}).ask("What is the total qty?")
    assert " in 2025 sales: 30 " in answer.text
