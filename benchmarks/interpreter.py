"""Runs the planner's queries over rows in memory, many times faster than SQL, so that training can try them all."""

import operator
import statistics
import unicodedata
from collections import defaultdict
from datetime import date, datetime, timedelta
from itertools import accumulate

from groundwell.agent.tables.planner.algebra import AGGREGATES, COUNT, Column, Term, is_aggregate
from groundwell.agent.tables.planner.profile import figure_in
from groundwell.core.store.quoting import quoted


def day(value):
    return value.date() if isinstance(value, datetime) else value


def moment(value):
    return value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)


def divide(one, other):
    return one / other if other else None


# Each gives nothing when any operand is empty.
STRICT = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
    "share": lambda part, whole: divide(100 * part, whole),
    "growth": lambda old, new: divide(100 * (new - old), abs(old)),
    "gap": lambda one, other: abs(one - other),
    "days": lambda start, end: (day(end) - day(start)).days,
    "hours": lambda start, end: (moment(end) - moment(start)) // timedelta(minutes=1) / 60,
    "year": lambda value: value.year,
    "quarter": lambda value: f"{value.year}-Q{(value.month + 2) // 3}",
    "month": lambda value: f"{value:%Y-%m}",
    "week": lambda value: day(value) - timedelta(value.weekday()),
    "day": day,
    "weekday": lambda value: f"{value:%A}",
    "between": lambda value, low, high: low <= value <= high,
    "contains": lambda text, part: part.lower() in text.lower(),
    "starts": lambda text, part: text.lower().startswith(part.lower()),
    "ends": lambda text, part: text.lower().endswith(part.lower()),
}
LOGIC = {
    "not": operator.not_,
    "empty": lambda value: value is None,
    "or": lambda *each: any(each),
    "and": lambda *each: all(each),
}
FOLDS = {"sum": sum, "avg": statistics.fmean, "median": statistics.median, "min": min, "max": max}


def typed(field, cell):
    if cell is None or field.kind == "text":
        return cell
    if field.kind == "number":
        return figure_in(cell) if isinstance(cell, str) else cell
    try:
        return (
            datetime.fromisoformat(cell[:19]) if "moment" in field.concepts else date.fromisoformat(f"{cell}-01"[:10])
        )
    except ValueError:
        return None


def folded(cell):
    return unicodedata.normalize("NFC", cell.strip()).lower() if isinstance(cell, str) else cell


def combined(op, operands):
    if op in LOGIC:
        return list(map(LOGIC[op], *operands))
    function = STRICT[op]
    return [None if None in each else function(*each) for each in zip(*operands, strict=True)]


class Interpreter:
    def __init__(self, catalog):
        self.tables, self._known = {}, {}
        for name in catalog.views:
            result = catalog.run(f"SELECT * FROM {quoted(name)}", 100_000)
            self.tables[name] = {column: [row[at] for row in result.rows] for at, column in enumerate(result.columns)}

    def forget(self):
        self._known.clear()

    def _size(self, table):
        return len(next(iter(self.tables[table].values())))

    def _raw(self, column):
        if (cells := self._known.get(column)) is None:
            cells = self.tables[column.field.table][column.field.name]
            for key in reversed(column.path):
                by_key = dict(zip(self.tables[key.target.table][key.target.name], cells, strict=True)) | {None: None}
                cells = [by_key.get(each) for each in self.tables[key.source.table][key.source.name]]
            self._known[column] = cells
        return cells

    def _rows(self, table, conditions):
        if (rows := self._known.get((table, conditions, "rows"))) is None:
            rows = range(self._size(table))
            for condition in conditions:
                holds = self._cells(table, condition)
                rows = [at for at in rows if holds[at]]
            self._known[table, conditions, "rows"] = rows
        return rows

    def _cells(self, table, node):
        """A term's value in each of the table's rows."""
        if (cells := self._known.get((table, node))) is None:
            cells = self._known[table, node] = self._computed(table, node)
        return cells

    def _computed(self, table, node):
        size = self._size(table)
        if node.op == "column":
            return [typed(node.value.field, cell) for cell in self._raw(node.value)]
        if node.op in ("literal", "among"):
            return [node.value if node.op == "literal" else self._aggregate(table, node.args[0], range(size))] * size
        if node.op == "place":
            return list(range(1, size + 1))
        if node.op == "in":
            values, tested = {each.value for each in node.args[1:]}, node.args[0]
            is_text = isinstance(node.args[1].value, str) and tested.op == "column"
            return [cell in values for cell in (self._raw(tested.value) if is_text else self._cells(table, tested))]
        if node.op == "exists":
            keys = self._raw(Column((), node.value.source))
            held = {keys[at] for at in self._rows(node.value.source.table, node.args)}
            return [cell in held for cell in self._raw(Column((), node.value.target))]
        return combined(node.op, [self._cells(table, each) for each in node.args])

    def _aggregate(self, table, node, rows):
        for condition in node.args[1:]:
            holds = self._cells(table, condition)
            rows = [at for at in rows if holds[at]]
        if node.op == "count":
            return len(rows)
        cells = self._cells(table, node.args[0])
        values = [cells[at] for at in rows if cells[at] is not None]
        return len(set(map(folded, values))) if node.op == "distinct" else FOLDS[node.op](values) if values else None

    def _shown(self, table, node):
        return self._raw(node.value) if node.op == "column" else self._cells(table, node)

    def _groups(self, query):
        name = query.table, query.where, query.groups
        if name not in self._known:
            keys, groups = [self._shown(query.table, each) for each in query.groups], defaultdict(list)
            for at in self._rows(query.table, query.where):
                groups[tuple([folded(cells[at]) for cells in keys])].append(at)
            self._known[name] = list(groups.values()) if query.groups else [groups[()]]
        return self._known[name]

    def _per_group(self, query, groups, node):
        table = query.table
        if node.op in AGGREGATES:
            name = table, query.where, query.groups, node
            if name not in self._known:
                self._known[name] = [self._aggregate(table, node, rows) for rows in groups]
            return self._known[name]
        if node.op == "literal":
            return [node.value] * len(groups)
        if not is_aggregate(node):
            cells = self._shown(table, node)
            return [cells[rows[0]] for rows in groups]
        operands = [self._per_group(query, groups, each) for each in node.args]
        filled = [each for each in operands[0] if each is not None]
        if node.op in ("whole", "overall"):
            return [(sum if node.op == "whole" else max)(filled) if filled else None] * len(groups)
        if node.op in ("running", "previous"):
            keys = self._per_group(query, groups, query.groups[0])
            order = sorted(range(len(groups)), key=lambda at: str(keys[at]))
            figures = [operands[0][at] or 0 for at in order]
            placed = dict(zip(order, accumulate(figures) if node.op == "running" else [None, *figures], strict=False))
            return [placed[at] for at in range(len(groups))]
        if node.op == "in":
            return [each in {value.value for value in node.args[1:]} for each in operands[0]]
        return combined(node.op, operands)

    def _with_empty_groups(self, query, values, node):
        key = query.empty_groups
        held = set(self._per_group(query, self._groups(query), query.groups[-1]))
        places = [at for at, cell in enumerate(self._raw(Column((), key.target))) if cell not in held]
        if node.op == "column":
            return values + [self._raw(Column((), node.value.field))[at] for at in places]
        return values + [0 if node == COUNT else node in query.having or None] * len(places)

    def run(self, query):
        """Its rows, without the verdict."""
        table = query.table
        outputs = query.outputs
        if query.groups or any(map(is_aggregate, outputs)):
            groups, has_empty = self._groups(query), query.empty_groups

            def values(node):
                found = self._per_group(query, groups, node)
                return self._with_empty_groups(query, found, node) if has_empty else found

            shown, kept = values, range(len(values(COUNT)))
            for test in query.having:
                holds = values(test)
                kept = [at for at in kept if holds[at]]
        else:
            kept = self._rows(table, query.where)
            shown, values = (lambda node: self._shown(table, node)), (lambda node: self._cells(table, node))
        for by, descending in reversed(query.order):
            cells = values(by)
            filled = sorted((at for at in kept if cells[at] is not None), key=cells.__getitem__, reverse=descending)
            kept = filled + [at for at in kept if cells[at] is None]
        if query.limit:
            kept = self._first(query, kept, values(query.order[0].by), [shown(each) for each in query.within])
        columns = [shown(each) for each in outputs] or list(self.tables[table].values())
        rows = list(zip(*([cells[at] for at in kept] for cells in columns), strict=True))
        if query.outer:
            figures = [row[-1] for row in rows if row[-1] is not None]
            return [(len(rows) if query.outer == "count" else FOLDS[query.outer](figures) if figures else None,)]
        return list(dict.fromkeys(rows)) if query.distinct else rows

    def _first(self, query, order, cells, within):
        seen, kept = defaultdict(lambda: [0, 0, Term("")]), []
        for at in order:
            state = seen[tuple([each[at] for each in within])]
            state[0] += 1
            if cells[at] != state[2]:
                state[1:] = state[1] + 1 if query.nth else state[0], cells[at]
            if state[1] == query.limit or (state[1] < query.limit and not query.nth):
                kept.append(at)
            elif state[1] > query.limit and not within:
                break
        return kept
