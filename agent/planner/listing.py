"""Plans a request for rows, as opposed to totals."""

from collections.abc import Sequence

from .compose import Request
from .joins import Joins
from .marks import Mark, Phrase
from .plan import Plan, Rank, Term, Test, Unsound
from .schema import Schema


def shown(schema: Schema, table: str) -> list[Term]:
    """The columns by which a table's rows are shown."""
    return [Term.of(column) for column in schema.label(table) or schema.identity(table) or schema.fields(table)]


def asked_columns(request: Request) -> list[Mark]:
    """The columns to show. One that a test pins to a value only helped to say that test."""
    tests = [item.condition for scope in (request.wanted, *request.denied) for item in scope]
    pinned = {test.term for test in tests if isinstance(test, Test) and test.op == "=" and len(test.operands) == 1}
    columns = list(request.phrase.each("column"))
    if any(mark.term in pinned for mark in columns) and not request.phrase.first("term"):
        if columns[-1 if request.phrase.chinese else 0].term in pinned and not request.phrase.first("table"):
            raise Unsound("aimless")
        if all(mark.term in pinned for mark in columns) and any(mark.owner for mark in columns):
            raise Unsound("aimless")
    return [mark for mark in columns if mark.term not in pinned]


def asked_tables(phrase: Phrase, columns: Sequence[Mark]) -> list[str]:
    """The tables whose rows are asked for by the table's name alone."""
    tables = list(phrase.each("table", "group"))
    tables = [mark for mark in tables if not mark.field]
    owners = {name for mark in columns for name in (mark.table, mark.owner)}
    asked = [mark for mark in tables if mark.asked or mark.tag == "group" or _coordinated(phrase, mark)]
    if tables and not phrase.chinese and phrase.first("table", "column", "term") is tables[0]:
        asked.insert(0, tables[0])
    if tables and not asked and not columns and not phrase.first("term"):
        asked.append(tables[-1 if phrase.chinese else 0])
    return list(dict.fromkeys(mark.table for mark in asked if mark.table not in owners))


def _coordinated(phrase: Phrase, table: Mark) -> bool:
    joint = phrase.before(table, {"and"})
    return bool(joint and phrase.before(joint, {"table", "column", "term"}) and not phrase.after(table, {"possessive"}))


def plan_rows(request: Request) -> Plan:
    phrase, ranking = request.phrase, request.ranking
    columns = [*(mark for mark in phrase.each("group") if mark.field), *asked_columns(request)]
    tables = asked_tables(phrase, columns)
    if not tables and not columns:
        tables = _implied_tables(request)
    outputs = [term for table in tables for term in shown(phrase.schema, table)] + [mark.term for mark in columns]
    if len(tables) == 1 and not columns and not ranking and _wants_whole_rows(request, tables[0]):
        outputs = [Term.of(column) for column in phrase.schema.fields(tables[0])]
    rank = Rank(ranking.order, ranking.limit, group_terms(phrase)) if ranking else None
    used = [*outputs, *(order.term for order in request.order), *([rank.order.term, *rank.within] if rank else [])]
    joins = _joined(request, list(dict.fromkeys(term.table for term in used)))
    where = joins.conditions(request.wanted, request.denied, both=bool(phrase.first("both")))
    of_values = not tables and all(mark.field and not mark.field.is_measure for mark in columns)
    of_values = of_values and (any(mark.asked for mark in columns) or not {*phrase.mentioned} & {*joins.tables})
    if of_values and request.denied and not all(phrase.schema.spread(m.field).unique for m in columns if m.field):
        raise Unsound("nested")  # "Regions without a return" is not "regions of the rows that are no returns".
    if not (
        where or rank or request.order or phrase.first("list", "distinct", "group") or (columns and phrase.mentioned)
    ):
        if not (of_values and any(mark.asked for mark in columns)):
            raise Unsound("aimless")
    if rank and rank.limit > 1 and joins.root != rank.order.term.table:
        raise Unsound("repeats", ", ".join(joins.tables))
    return Plan(
        joins.root,
        outputs=tuple(dict.fromkeys([*outputs, *([rank.order.term] if rank else [])])),
        joins=tuple(joins.steps),
        where=tuple(where),
        rank=rank,
        order=request.order,
        distinct=bool(phrase.first("distinct")) or (of_values and not rank),
    )


def group_terms(phrase: Phrase) -> tuple[Term, ...]:
    return tuple(term for mark in phrase.each("group") for term in identifying(phrase.schema, mark))


def identifying(schema: Schema, noun: Mark) -> list[Term]:
    """What tells one of a noun from another."""
    if noun.field:
        return [noun.term]
    if not (identity := schema.identity(noun.table)):
        raise Unsound("column", noun.text)
    return [Term.of(column) for column in identity]


def _implied_tables(request: Request) -> list[str]:
    """With no noun to show, a ranking shows its own rows, and "show A17" the row with that key."""
    phrase = request.phrase
    if request.ranking:
        return [request.ranking.order.term.table]
    keyed = [mark.table for mark in phrase.each("test") if mark.field and mark.field.is_key]
    if keyed and phrase.first("list", "details"):
        return keyed[:1]
    raise Unsound("aimless")


def _wants_whole_rows(request: Request, table: str) -> bool:
    schema = request.phrase.schema
    naming = {*schema.label(table), *schema.identity(table)}
    singled_out = any(mark.field in naming for mark in request.phrase.each("test"))
    return singled_out or not schema.label(table) or bool(request.phrase.first("details"))


def _joined(request: Request, tables: list[str]) -> Joins:
    """Start from the table that repeats the fewest rows."""
    phrase = request.phrase
    options = [Joins(phrase.schema, root, {*tables, *phrase.mentioned}).reach(tables) for root in tables]
    joins = min(options, key=lambda option: (option.fan_outs, sum(not step.upward for step in option.steps)))
    if joins.fan_outs > 1:
        raise Unsound("repeats", ", ".join(tables))
    return joins
