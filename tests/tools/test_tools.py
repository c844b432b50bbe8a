import pytest

from groundwell import GroundwellError


def test_tables_gives_types_values_ranges_and_inferred_keys(shop):
    (refunds,) = shop.tables("Refunds").tables
    columns = {column.name: column for column in refunds.columns}
    assert (refunds.source, refunds.rows) == ("data/refunds.csv", 16)
    assert (columns["refund_amount"].type, columns["refund_amount"].range) == ("DOUBLE", (7.5, 232))
    assert set(columns["status"].values) == {"paid", "approved", "awaiting parcel", "fraud hold"}
    assert [(key.column, key.table) for key in refunds.foreign_keys] == [("order_id", "orders")]


def test_many_tables_come_in_pages_or_by_relevance(assistant_of):
    files = {f"t{n}.csv": f"name,height_{n}\nfirst,1\nsecond,2\n" for n in range(70)}
    assistant = assistant_of(files | {"misc.csv": "employee,salary\nAl,5\nBo,6\n"})
    pages = [assistant.tables()]
    while pages[-1].next_cursor:
        pages.append(assistant.tables(cursor=pages[-1].next_cursor))
    assert len(pages) > 1
    assert len({table.name for page in pages for table in page.tables}) == 71
    assert assistant.tables(query="average salary").tables[0].name == "misc"
    assert assistant.tables(query="员工工资").tables[0].name == "misc"


def test_fetch_gives_a_passage_or_a_whole_document_in_parts(assistant_of):
    text = "# Log\n\n" + "\n\n".join(f"## Day {n}\n\n" + f"Entry {n} goes on. " * 30 for n in range(40))
    assistant = assistant_of({"log.md": text})
    parts = [assistant.fetch("log.md")]
    while parts[-1].next_cursor:
        parts.append(assistant.fetch("log.md", cursor=parts[-1].next_cursor))
    assert len(parts) > 1
    assert all(f"## Day {n}\n\nEntry {n} goes" in "".join(part.text for part in parts) for n in range(40))
    hit = assistant.search("Entry 17").results[0]
    assert assistant.fetch(hit.id).text == hit.text


def test_wide_rows_are_cut_short_unless_a_limit_is_given(shop):
    query = "SELECT repeat('x', 1000) FROM orders"
    assert 0 < len(shop.sql(query).rows) < 15
    assert shop.sql(query).total_rows == 120
    assert len(shop.sql(query, limit=100).rows) == 100


@pytest.mark.parametrize(
    ("tool", "given", "said"),
    [
        ("ask", {"question": " "}, "empty"),
        ("ask", {"question": "x" * 5000}, "4000"),
        ("ask", {"question": "why", "as_of": "2026"}, "YYYY-MM-DD"),
        ("search", {"query": "tea", "limit": 51}, "50"),
        ("search", {"query": "tea", "source": "nowhere/**"}, "No source matches"),
        ("fetch", {"id": "../outside.md"}, "Nothing has the id"),
        ("fetch", {"id": "policies/refunds.md", "cursor": "-1"}, "cursor"),
        ("tables", {"name": "order"}, "Did you mean orders"),
    ],
)
def test_bad_arguments_get_a_clear_error(shop, tool, given, said):
    with pytest.raises(GroundwellError, match=said):
        getattr(shop, tool)(**given)
