"""Writes chosen cells as SQL, and says what it gives. The cells are shown beside whatever is computed from them."""

import re
from collections.abc import Sequence

from ....core.store.quoting import literal, quoted
from ....core.text.normal import Language, fold, one_line
from .labels import words
from .operations import Choice
from .report import Line

# Rounding removes the noise of binary fractions.
_FORMULAS = {
    "change": "round({last} - {first}, 6)",
    "percent": "100 * ({last} - {first}) / nullif({first}, 0)",
    "difference": "round({first} - {last}, 6)",
    "share": "100 * {first} / nullif({last}, 0)",
    "ratio": "{first} / nullif({last}, 0)",
    "sum": "round(list_sum([{all}]), 6)",
    "avg": "list_avg([{all}])",
}


def write(choice: Choice, language: Language) -> str:
    report, operation = choice.report, choice.operation
    names = [column.name for column in report.view.columns]
    header = {key: quoted(name) for key, name in words()["headers"][language].items()}
    if operation == "periods":
        listed = ", ".join(literal(names[at]) for at in choice.columns)
        return f"SELECT DISTINCT unnest([{listed}]) AS {header['period']}\nFROM {report.view.name}\nORDER BY 1"
    if operation in ("", "items"):
        shown = dict.fromkeys((*choice.naming, *choice.columns)) if len(choice.lines) > 1 else choice.columns
        outputs = [
            quoted(names[at]) + ("" if report.headers[at].tokens or at else f" AS {header['item']}") for at in shown
        ]
        return f"SELECT {', '.join(outputs)}\n{_source(choice, choice.lines)}"
    if len(choice.lines) > 1:
        cell = _figure(choice, choice.columns[0])
        operands = [f"(SELECT {cell} {_source(choice, [line])})" for line in choice.lines]
        aliases, source = [_name(choice, line) for line in choice.lines], ""
    else:
        operands = [_figure(choice, at) for at in choice.columns]
        aliases, source = [names[at] for at in choice.columns], f"\n{_source(choice, choice.lines)}"
    outputs = [
        each if each == quoted(alias) else f"{each} AS {quoted(alias)}"
        for each, alias in zip(operands, aliases, strict=True)
    ]
    if operation in ("desc", "asc"):
        unpivot = f"UNPIVOT ({header['value']} FOR {header['period']} IN ({', '.join(map(quoted, aliases))}))"
        rank = f"QUALIFY rank() OVER (ORDER BY {header['value']} {operation.upper()}) = 1"
        return f"SELECT * FROM (\nSELECT {', '.join(outputs)}{source}\n) {unpivot}\n{rank}"
    if operation in ("above", "below"):
        sign = ">" if operation == "above" else "<"
        formula = " + ".join(f"CASE WHEN {each} {sign} {choice.limit:.15g} THEN 1 ELSE 0 END" for each in operands)
    else:
        formula = _FORMULAS[operation].format(first="".join(operands[:1]), last=operands[-1], all=", ".join(operands))
    return f"SELECT {', '.join(outputs)}, {formula} AS {header[operation]}{source}"


def _figure(choice: Choice, column: int) -> str:
    name = quoted(choice.report.view.columns[column].name)
    if choice.report.is_typed(column):
        return name
    return f"TRY_CAST(replace(regexp_replace({name}, '[$€£¥,%) ]', '', 'g'), '(', '-') AS DOUBLE)"


def _source(choice: Choice, lines: Sequence[Line]) -> str:
    """Rows are picked by their labels, and by their place too among rows with the same labels."""
    report, tests = choice.report, []
    wanted = {at: dict.fromkeys(line.cells[at] for line in lines) for at in choice.naming}
    for at, cells in wanted.items():
        listed = ", ".join(literal(str(cell)) for cell in cells)
        tests.append(quoted(report.view.columns[at].name) + (f" IN ({listed})" if len(cells) > 1 else f" = {listed}"))
    sql = f"FROM {report.view.name}" + (f"\nWHERE {' AND '.join(tests)}" if tests else "")
    passing = [place for place, row in enumerate(report.rows) if all(row[at] in cells for at, cells in wanted.items())]
    if len(passing) > len(lines):
        sql += f"\nQUALIFY row_number() OVER () IN ({', '.join(str(passing.index(line.place) + 1) for line in lines)})"
    return sql


def _name(choice: Choice, line: Line) -> str:
    """With its section, where another row has its label."""
    name = one_line(" ".join(str(line.cells[at]) for at in choice.naming))
    twins = sum(all(other.cells[at] == line.cells[at] for at in choice.naming) for other in choice.report.lines)
    return f"{name} ({line.section[-1].text.rstrip(':： ')})" if twins > 1 and line.section else name


def restate(choice: Choice, language: Language) -> str:
    view, replies = choice.report.view, words()["replies"][language]
    listed = replies["list"].join
    rows = list(dict.fromkeys(_name(choice, line) for line in choice.lines))
    # A row such as "Margin" or "Earnings per share" is not in the unit of its column.
    own = not choice.lines or re.search(words()["own_unit"], fold(listed(rows)))
    units = [unit if (unit := view.columns[at].unit) == "%" or not own else None for at in choice.columns]
    shared = units[0] if len(set(units)) == 1 else None
    columns = [
        _remarked(choice.report.headers[at].text, None if shared else unit, language)
        for at, unit in zip(choice.columns, units, strict=True)
    ]
    what, operands = (columns, rows) if len(choice.lines) > 1 else (rows, columns)
    said: str = replies[choice.operation or ("cells" if choice.naming else "fields")].format(
        rows=listed(rows),
        columns=listed(columns),
        what=listed(what),
        first="".join(operands[:1]),
        last="".join(operands[-1:]),
        all=listed(operands),
        limit=f"{choice.limit:.15g}",
        table=view.name.replace("_", " "),
    )
    said = _remarked(said, shared, language)
    return said[0].upper() + said[1:]


def _remarked(text: str, unit: str | None, language: Language) -> str:
    return words()["replies"][language]["remark"].format(what=text, remark=unit) if unit and unit not in text else text
