"""Questions that must get no SQL."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundwell.agent.tables.planner import Planned, Unclear


@pytest.mark.parametrize(
    "question",
    [
        "How long do repairs take?",
        "What is a repair?",
        "How much is a repair?",
        "What is the order status?",
        "Can I cancel an order?",
        "Who handles orders?",
        "Tell me about repairs",
        "What is a cancelled order?",
        "What happens to cancelled orders?",
        "What do we do with cancelled orders?",
        "how many customers from Leeds to York",
        "How many days for a repair?",
        "how many urgent orders",
        "how many orders in Glasgow",
        "average customer height",
        "how many orders in August",
        "how many customers are older than 50 and younger than 30",
        "Which category has the most products?",
        "total repair cost in USD",
        "how many orders on 2026-02-30",
        "total order amount by mechanic",
        "When was order B103 cancelled?",
        "how many orders and repairs",
        "订单可以取消吗？",
        "订单为什么还没发货",
        "",
        "?",
    ],
)
def test_declines(planner, question):
    assert isinstance(planner.read(question), Unclear)


def test_says_which_word_was_unclear(planner):
    unclear = planner.read("How many orders were urgent?")
    assert "urgent" in unclear.reason
    assert unclear.tables[0] == "orders"
    assert unclear.computes


def test_a_question_about_something_else_considers_no_table(planner):
    unclear = planner.read("Why is the sky blue?")
    assert (unclear.tables, unclear.computes) == ((), False)


def test_reports_a_code_that_no_row_has(planner):
    assert planner.read("订单B999的状态").missing == ("B999",)
    assert planner.read("what does error E42 mean").missing == ()


def test_tied_readings_are_answered_only_when_they_agree(catalog_of, planner_of, rows):
    catalog = catalog_of({"trips.csv": "origin,destination\nOslo,Rome\nOslo,Bern\nRome,Oslo\nBern,Rome\n"})
    planner = planner_of(catalog)
    offered = {each.question for each in planner.read("how many trips for Oslo").suggestions}
    assert offered >= {f"Number of trips where {column} is Oslo" for column in ("origin", "destination")}
    assert rows("how many trips for Bern", planner, catalog) == [[1]]
    assert rows("how many trips with origin Oslo", planner, catalog) == [[2]]


def test_a_month_of_several_years_needs_its_year(catalog_of, planner_of):
    planner = planner_of(catalog_of({"visits.csv": "date,fee\n2025-03-01,5\n2026-03-02,7\n2026-03-09,7\n"}))
    offered = {each.question for each in planner.read("how many visits in March").suggestions}
    assert offered >= {f"Number of visits where date is in March {year}" for year in (2025, 2026)}


def test_the_highest_rank_may_be_either_end(catalog_of, planner_of, rows):
    catalog = catalog_of({"teams.csv": "name,rank\nOwls,1\nFoxes,2\n"})
    planner = planner_of(catalog)
    assert "either end" in planner.read("Which team has the highest rank?").reason
    assert rows("Which team has the best rank?", planner, catalog) == [["Owls", 1]]


def test_with_no_tables_nothing_is_embedded(catalog_of, planner_of):
    planner = planner_of(catalog_of({"note.md": "Nothing to count."}), embed=pytest.fail)
    assert planner.read("how many gadgets").tables == ()


WORDS = """how-many|total|average|highest|most|top|2|2026|orders|customers|amount|city|age|Leeds|cancelled|not|by|each|
and|or|of|with|which|over|between|both|oldest|sorted|descending|month|different|when|who|March|once|from|to|number|的|最多|多少|每个|以上|没有|员工|月薪"""


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([word.strip().replace("-", " ") for word in WORDS.split("|")]), max_size=7))
def test_any_jumble_is_declined_or_runs(planner, shop, words):
    found = planner.read(" ".join(words))
    if isinstance(found, Planned):
        shop.run(found.sql)


def test_the_type_of_one_thing_is_not_taken_from_the_types_of_another(catalog_of, planner_of):
    script = """
        CREATE TABLE customers(customer_id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE payment_types(code TEXT PRIMARY KEY, description TEXT);
        CREATE TABLE payments(customer_id INTEGER REFERENCES customers, code TEXT REFERENCES payment_types);
        INSERT INTO customers VALUES (1, 'Ada');
        INSERT INTO payment_types VALUES ('C', 'Cash');
        INSERT INTO payments VALUES (1, 'C');
    """
    planner = planner_of(catalog_of({}, script))
    assert isinstance(planner.read("list the payment types"), Planned)
    assert not isinstance(planner.read("list the customer types"), Planned)


def test_a_thing_is_not_dated_by_the_rows_that_mention_it(catalog_of, planner_of, rows):
    lines = "".join(f"V{day},2026-03-{day:02},{['Hull', 'Bath'][day % 2]}\n" for day in range(1, 13))
    catalog = catalog_of({"visits.csv": "visit_id,visit_date,clinic\n" + lines})
    planner = planner_of(catalog)
    assert isinstance(planner.read("Which clinic is the oldest?"), Unclear)
    assert rows("Which clinic had the earliest visit?", planner, catalog) == [["Bath", "2026-03-01"]]
