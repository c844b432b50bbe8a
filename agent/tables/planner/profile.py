"""What one table's headers and the caller's cells say of its columns: their kinds, ranges and roles."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Protocol

from ....core.documents import Column
from ....core.records import QueryResult
from ....core.store.quoting import quoted
from ....core.store.views import TableView
from .algebra import Field, Kind, Value
from .names import concepts_of, parts, trailing_words
from .sql import FIGURE
from .vocabulary import vocabulary

_NUMERIC_TYPE = re.compile("INT(?!ERVAL)|DOUBLE|FLOAT|REAL|DECIMAL")
_STORED = {
    "number": re.compile(r"-?(?:0|[1-9]\d{0,8})(?:\.\d+)?"),
    "date": re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d(?:[ T][\d:.]+)?"),
    "month": re.compile(r"\d{4}-(?:0[1-9]|1[0-2])"),
}
_WITH_SIGNS = re.compile(rf"([^\w-]?) ?({FIGURE})(?:st|nd|rd|th|\.)?( ?\D*)")
_AGENT = re.compile(r"(?i)(?:er|or|ant|ent|ee|ist|ian|lord|man|rep)$")
_PERSON = re.compile(r"(?:[A-Z][a-z]*\.? )+[A-Z][\w'-]+")
# Text that is longer on average is prose.
NOTE_LENGTH = 30
# A column whose values repeat, and are no more than this, holds categories.
CATEGORIES = 40


class Tables(Protocol):
    """The part of the catalog that the planner reads."""

    @property
    def views(self) -> Mapping[str, TableView]: ...

    def run(self, sql: str, /, limit: int = ...) -> QueryResult: ...

    def values(self, table: str, column: str, /) -> tuple[str, ...] | None: ...


def fields_of(catalog: Tables, view: TableView) -> list[Field]:
    asked = [f"count({n}), count(DISTINCT {n}), min({n}), max({n})" for n in (quoted(c.name) for c in view.columns)]
    rows, *figures = catalog.run(f"SELECT count(*), {', '.join(asked)} FROM {quoted(view.name)}").rows[0]
    keys = {*view.primary_key, *(key.column for key in view.foreign_keys)}
    fields, seen = [], Counter[str]()
    for at, column in enumerate(view.columns):
        values = catalog.values(view.name, column.name) if column.type == "VARCHAR" else ()
        field = _field(view.name, column, values, rows, *figures[4 * at : 4 * at + 4])
        field.role = "id" if column.name in keys and field.kind == "number" else _role(field, at)
        field.order, field.position = seen[field.role], at
        field.concepts |= {field.role, *{"price": ["money"], "year": ["date"]}.get(field.role, [])}
        seen[field.role] += 1
        fields.append(field)
    numbers = [field for field in fields if field.kind == "number"]
    for role in {field.role for field in numbers}:
        max((field for field in numbers if field.role == role), key=lambda field: field.high or 0).is_largest = True
    return fields


def _field(table: str, column: Column, values: tuple[str, ...] | None, *figures: Any) -> Field:
    rows, filled, distinct, low, high = figures
    stored, unit = _stored(values or (), distinct)
    kind: Kind = "text"
    if _NUMERIC_TYPE.search(column.type) or stored in ("number", "figure"):
        kind = "number"
        numbers = [number for value in values or () if (number := figure_in(value)) is not None]
        low, high = (min(numbers), max(numbers)) if stored else (low, high)
        low, high = (each if isinstance(each, int | float) else None for each in (low, high))
    elif column.type.startswith(("DATE", "TIMESTAMP")) or stored:
        kind, low, high = "date", _day(low), _day(high)
    known = vocabulary().units
    signs = [*re.findall(r"[(（] *([^()（）/]+?) *[/)）]", column.name.lower()), *trailing_words(column.name)]
    unit = column.unit or unit or next((sign for sign in signs if sign in known), "")
    concepts = concepts_of(column.name) | ({"moment"} if column.type.startswith("TIMESTAMP") else set())
    field = Field(table, column.name, kind, stored, unit, concepts, rows, filled, distinct, low, high, values)
    folded = {unicodedata.normalize("NFC", value.strip()).lower() for value in values or ()}
    field.has_variants, field.yes = len(folded) < len(values or ()), _yes(field, column.type)
    return field


def figure_in(cell: str) -> float | None:
    return float(match[0]) if (match := re.search(FIGURE, cell.replace(",", ""))) else None


def _day(written: object) -> date | None:
    try:
        return date.fromisoformat(f"{written}-01"[:10])
    except ValueError:
        return None


def _stored(values: Sequence[str], distinct: int) -> tuple[str, str]:
    """How text holds numbers or dates, and in what unit. Figures in several units are only text."""
    if not values or len(values) < distinct:
        return "", ""
    if plain := next((name for name, form in _STORED.items() if all(map(form.fullmatch, values))), ""):
        return plain, ""
    figured = [value for value in values if re.search(r"\d", value)]
    matches = [_WITH_SIGNS.fullmatch(re.sub(r"(?<=\d),(?=\d{3})", "", value)) for value in figured]
    if 3 * len(figured) < 2 * len(values) or not all(matches) or any(re.match(r"0\d", each) for each in figured):
        return "", ""
    units = {(match[1] + match[3]).strip(" *†").rstrip("s") for match in matches if match} - {""}
    return ("figure", "".join(units)) if len(units) <= 1 else ("", "")


def _yes(field: Field, stored_as: str) -> Value | None:
    lists = vocabulary().lists
    if stored_as == "BOOLEAN":
        return True
    if field.kind == "number":
        return 1.0 if (field.low, field.high, field.distinct) == (0, 1, 2) and not field.stored else None
    yes = [value for value in field.values or () if value.lower() in lists["true"]]
    answers = lists["true"] | lists["false"]
    return yes[0] if len(yes) == 1 and all(value.lower() in answers for value in field.values or ()) else None


def _role(field: Field, position: int) -> str:
    known, pieces = vocabulary(), parts(field.name)
    fitting = [role for role, concepts in known.roles.items() if concepts & field.concepts]
    if field.kind == "number" and "percentage" not in field.concepts and "average" not in field.concepts:
        head = concepts_of(field.name, head=True)
        fitting = [role for role in fitting if known.roles[role] & head or role == "price"] or fitting
    is_coded = "id" in fitting and not {"of", "数"} & set(pieces)
    if field.yes is not None:
        return "flag"
    if field.kind != "number":
        return "date" if field.kind == "date" else _role_of_text(field, fitting, is_coded, position)
    is_recent = None not in (field.low, field.high) and 1600 < field.high < 2100
    if is_recent and (field.low > 1600 or "year" in field.concepts) and not {"money", "price", "id"} & {*fitting}:
        return "year"
    counts_rows = position == 0 and field.unique and field.rows > 3 and not fitting
    if (is_coded and "quantity" not in fitting) or counts_rows:
        return "id"
    dimension = known.units.get(field.unit.lower(), ("", 0))[0]
    is_paid = "price" in fitting and (
        dimension not in ("", "percent") or field.concepts & {"duration", "cost", "invoice"}
    )
    if is_paid and "percentage" in field.concepts:
        return "price"
    if dimension == "percent" or "rate" in fitting:
        return "rate"
    if dimension in ("weight", "length", "time"):
        return "measure"
    if "price" in fitting and not field.concepts & {"cost", "amount"} - ({"cost"} if "price" in pieces else set()):
        return "price"
    if "money" in fitting and {"unit", "each", "单"} & set(pieces[:1]):
        return "price"
    roles = [*(["money"] if dimension else []), *(role for role in fitting if role in ("quantity", "money", "measure"))]
    return "money" if "money" in roles and "数" not in pieces else next(iter(roles), "number")


def _role_of_text(field: Field, fitting: Sequence[str], is_coded: bool, position: int) -> str:
    values = (field.values or ())[:50]
    looks_coded = field.values is None or all(re.fullmatch(r"[A-Za-z_-]{0,6}\d[\w-]+", value) for value in values)
    if "name" in fitting and (field.concepts != {"title", "role"} or field.distinct > field.rows / 2):
        return "name"
    if is_coded or (looks_coded and field.distinct > 2 and (field.unique or position < 2)):
        return "id"
    if sum(map(len, values)) > NOTE_LENGTH * len(values) or "note" in field.concepts:
        return "note"
    doer = "".join(parts(field.name)[-1:]) in vocabulary().lists["doers"]
    surnames = vocabulary().lists["surnames"]
    is_named = all(_PERSON.fullmatch(each) or (each[:1] in surnames and 1 < len(each) < 4) for each in values[:4])
    is_agent = "person" in fitting or not field.name.isascii() or _AGENT.search(field.name)
    if doer or (is_agent and is_named and field.distinct > 1):
        return "person"
    return "category" if field.distinct <= CATEGORIES and not field.unique else "text"
