from datetime import date, datetime

import pytest

from groundwell.connectors.tables import writer


@pytest.fixture
def column(grid):
    def read(*cells, **settings):
        (table,), _ = grid("key|value", *(f"k{n}|{cell}" for n, cell in enumerate(cells)), **settings)
        return table.types[1], [row[1] for row in table.rows], table

    return read


@pytest.mark.parametrize(
    ("cells", "kind", "values", "unit"),
    [
        (["¥1,200", "￥35", "40元"], "BIGINT", [1200, 35, 40], "¥"),
        (["(350)", "$ (1,200 )", "−7", "9-", "-$4"], "BIGINT", [-350, -1200, -7, -9, -4], "$"),
        (["12%", "(2.5)%", "7 %"], "DOUBLE", [12, -2.5, 7], "%"),
        (["3万", "1.1亿", "５"], "BIGINT", [30_000, 110_000_000, 5], None),
        (["1.234,5", "2,25", "1.000"], "DOUBLE", [1234.5, 2.25, 1000], None),
        (["1 234 567", "1'200", "12,34,567"], "BIGINT", [1234567, 1200, 1234567], None),
        (["1.234", "2.500"], "DOUBLE", [1.234, 2.5], None),
        (["1.5e3", "2E-2"], "DOUBLE", [1500, 0.02], None),
        (["  5 ", "-", "N/A", "6"], "BIGINT", [5, None, None, 6], None),
        (["TRUE", "false"], "BOOLEAN", [True, False], None),
    ],
)
def test_figures_as_people_write_them(column, cells, kind, values, unit):
    found, read, table = column(*cells)
    assert (found, read, table.shape.columns[1].unit) == (kind, values, unit)


@pytest.mark.parametrize(
    "cells",
    [["007", "12"], ["12345678901234567890", "1"], ["+8613800000000"], ["12E3", "5"], ["no", "no"], ["NA", "EU"]],
)
def test_identifiers_and_words_stay_as_written(column, cells):
    assert column(*cells)[:2] == ("VARCHAR", cells)


@pytest.mark.parametrize(
    "cell", ["2026年1月2日", "2026/1/2", "2 Jan 2026", "January 2nd, 2026", "02-JAN-26", "2026.01.02"]
)
def test_date_spellings(column, cell):
    assert column(cell, "2026-03-04")[:2] == ("DATE", [date(2026, 1, 2), date(2026, 3, 4)])


def test_times(column):
    kind, values, table = column("1/13/2026 2:05 PM", "2026-01-02T08:00:00+08:00")
    assert (kind, values) == ("TIMESTAMP", [datetime(2026, 1, 13, 14, 5), datetime(2026, 1, 2)])
    assert "UTC" in table.notes


def test_an_ambiguous_date_stays_text_until_a_setting_or_another_cell_settles_it(column):
    kind, values, table = column("01/02/2026")
    assert (kind, values) == ("VARCHAR", ["01/02/2026"])
    assert "date_order" in table.notes
    assert column("01/02/2026", date_order="mdy")[1] == [date(2026, 1, 2)]
    assert column("01/02/2026", "13/02/2026")[1] == [date(2026, 2, 1), date(2026, 2, 13)]
    assert column("01/02/2026", "13/02/2026", "02/13/2026")[0] == "VARCHAR"


def test_an_ambiguous_number_stays_text_until_a_setting_or_another_column_settles_it(column, grid):
    kind, _, table = column("1.234", usual_mark=None)
    assert kind == "VARCHAR"
    assert "decimal =" in table.notes
    assert column("1.234", usual_mark=None, decimal=",")[:2] == ("BIGINT", [1234])
    assert grid("a|b", "1.234|2,5", usual_mark=None)[0][0].rows == [[1234, 2.5]]


def test_what_keeps_a_column_from_being_numeric_is_named(column):
    assert '"TBD"' in column("1", "2", "3", "TBD")[2].notes
    assert "mixes currencies" in column("$1", "€2")[2].notes


def test_a_late_cell_decides_the_type(grid, monkeypatch):
    monkeypatch.setattr(writer, "BATCH_CELLS", 9000)
    (table,), _ = grid("amount|code|price", *["1|7|5"] * 30_000, "1.6|00456|$2")
    assert table.types == ["DOUBLE", "VARCHAR", "BIGINT"]
    assert (table.rows[0], table.rows[-1]) == ([1, "7", 5], [1.6, "00456", 2])
