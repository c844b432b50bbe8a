"""A question to SQL: link its words, search for readings, and answer only when the best is likely right."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import groupby
from pathlib import Path

from ....core.errors import RuleFault, UsageError
from ....core.records import Suggestion
from ....core.text.voice import Voice
from ....tools.catalog import Catalog
from ....tools.search.weights import Trees
from ..cells import CellReader
from . import doubt, search, sql
from .algebra import Field, Query, field_of, subject
from .doubt import Reading
from .linking import Embed, Links
from .parts import Builder, Part, Weights
from .restate import Wording, say, spoken, unit_of
from .schema import Schema, Table
from .sentence import Sentence, Span
from .shortlist import Shortlist
from .tokens import key, pieces
from .vetoes import is_vetoed
from .vocabulary import vocabulary

FILE = Path(__file__).with_name("weights.json")
# Longer texts are pasted prose.
LONGEST_QUESTION, MOST_TOKENS = 400, 70
# A question with no link so strong is about something else.
TOUCHED = 0.5
EARLIER_TURNS = 4
# Over more rows than this, only the likeliest reading is run.
MANY_ROWS = 200_000
ROWS_COMPARED = 60
# A reading is offered when it is at least so likely to be right.
WORTH_OFFERING, MOST_OFFERED = 0.02, 3
# With one that is so likely, a decline speaks of the tables even among documents, and a follow-up may build on it.
WORTH_TELLING, WORTH_CARRYING = 0.1, 0.25
# A reading of cells with less confidence than this is used only where no query is sure.
SURE_CELLS = 0.95
COLUMNS_NAMED = 15


@dataclass(frozen=True)
class Fitted:
    """What benchmarks/fit_tables.py writes."""

    ranker: Weights
    doubt: Trees
    sure: float
    """A reading less likely than this to be right is not given as the answer."""


@cache
def fitted() -> Fitted:
    stored = json.loads(FILE.read_text(encoding="utf-8"))
    return Fitted(stored["ranker"], Trees(stored["doubt"]), stored["sure"])


@dataclass(frozen=True, slots=True)
class Planned:
    sql: str
    tables: tuple[str, ...]
    """Every table that it reads."""
    restatement: str
    computes: bool = False
    """The question asks for a calculation, which no document is likely to state."""
    implied: bool = False
    """It adds up rows though no word asked it to, or copies a document's own table. A quote may well be better."""
    in_document: bool = False
    """Its table stands among prose, which may hold the real answer."""
    units: tuple[str, ...] = ()
    decides: bool = False
    """Its last column says yes or no."""
    ignored: str = ""


@dataclass(frozen=True, slots=True)
class Unclear:
    reason: str = ""
    tables: tuple[str, ...] = ()
    """Those considered."""
    computes: bool = False
    """The question clearly asks for a calculation over them."""
    missing: tuple[str, ...] = ()
    """Codes that look like a column's values but are not among them."""
    suggestions: tuple[Suggestion, ...] = ()
    is_likely: bool = False
    """The first of them may well be what is meant."""


class Planner:
    """Plans questions over one caller's tables. Keep it as long as the catalog: it remembers their profiles."""

    def __init__(self, catalog: Catalog, embed: Embed, synonyms: Mapping[str, Sequence[str]], today: date) -> None:
        self._catalog, self._embed, self._today = catalog, embed, today
        self._cells, self._shortlist = CellReader(catalog), Shortlist(catalog)
        self._tables: dict[str, Table] = {}
        self._schemas: dict[tuple[str, ...], Schema] = {}
        self._synonyms: dict[str, set[str]] = defaultdict(set)
        for word, others in synonyms.items():
            alike = {key(pieces(text)) for text in (word, *others)}
            for sense in alike:
                self._synonyms[sense] |= alike

    def read(self, question: str, earlier: Sequence[str] = (), alone: str = "") -> Planned | Unclear:
        """`earlier` are the asker's questions before it, and `alone` is the same question made to stand alone."""
        if not self._catalog.views or not pieces(question) or len(question) > LONGEST_QUESTION:
            return Unclear()
        cells = self._cells.read(alone or question, self._today)
        found = Planned(cells.sql, (cells.table,), cells.restatement) if cells else None
        if cells and found and cells.confidence >= SURE_CELLS and not cells.by_category:
            return found
        planned = self._plan(question, earlier[-EARLIER_TURNS:], alone or question)
        if not (cells and found) or isinstance(planned, Planned):
            return planned
        # Among records, a word that the cells leave unexplained is likely a further condition, as is any "not".
        denies = any(cue.tag == "not" for cue in Sentence(question, self._today).cues)
        return planned if cells.by_category and (denies or cells.confidence < SURE_CELLS) else found

    def _schema(self, text: str) -> Schema:
        views = self._shortlist.of(text)
        if (schema := self._schemas.get(names := tuple(view.name for view in views))) is None:
            for view in views:
                self._tables[view.name] = self._tables.get(view.name) or Table(self._catalog, view)
            schema = Schema(self._catalog, [self._tables[name] for name in names])
            self._schemas = {**dict(list(self._schemas.items())[-50:]), names: schema}
        return schema

    def _search(self, text: str, schema: Schema, earlier: Query | None) -> tuple[Builder, list[Part[Query]]]:
        sentence = Sentence(text, self._today)
        build = Builder(sentence, Links(sentence, schema, self._catalog, self._embed, self._synonyms), fitted().ranker)
        is_touched = earlier or max(build.strongest, default=0) >= TOUCHED or build.tagged("count", "sum", "money")
        return build, search.readings(build, schema, earlier) if is_touched else []

    def _carried(self, texts: Sequence[str], schema: Schema) -> Query | None:
        """The query that a conversation has come to, if it is about the tables at all."""
        query = None
        for text in texts:
            build, parts = self._search(text, schema, query) if _is_short(text) else (None, [])
            ranked = _ranked(build, doubt.merged(build, parts, _unrun)) if build else []
            is_sound = build and ranked and ranked[0][0] >= WORTH_CARRYING and (query or _asks_alone(build))
            query = parts[0].value if is_sound else None
        return query

    def _plan(self, question: str, earlier: Sequence[str], alone: str) -> Planned | Unclear:
        voice, schema = Voice.of(question), self._schema(" ".join([*filter(_is_short, earlier), question]))
        before = self._carried(earlier, schema) if schema.tables else None
        if not schema.tables or not _is_short(text := question if before else alone):
            return Unclear()
        build, parts = self._search(text, schema, before)
        ranked = _ranked(build, doubt.merged(build, parts, _unrun))
        if ranked and ranked[0][0] >= WORTH_OFFERING / 2:
            is_large = any(schema.tables[name].fields[0].rows > MANY_ROWS for name in parts[0].value.tables)
            most = 1 if is_large else doubt.MOST_RUN
            ranked = _ranked(build, doubt.merged(build, parts, lambda query: self._rows(query, voice), most))
        if not ranked or ranked[0][0] < fitted().sure:
            return _unclear(build, schema, voice, ranked)
        best = ranked[0][1]
        if fault := self._fault(build, best, voice):
            return Unclear(fault, best.query.tables, _computes(build, schema))
        query, ignored, shape = best.query, _unexplained(build, best, voice), search.shape_of(best.query)
        in_document = schema.tables[query.table].view.in_document
        is_asked_to = before or build.tagged("count", "sum", "avg", "median", "max", "min", "share", "difference")
        return Planned(
            _written(query, voice),
            query.tables,
            Wording(query, voice).restatement(),
            computes=shape != "list" or bool(query.order),
            implied=(shape == "total" and not is_asked_to) or (in_document and shape == "list" and not query.where),
            in_document=in_document,
            units=tuple(map(unit_of, query.outputs[-1:] if query.outer else query.outputs)) * (query.outer != "count"),
            decides=bool(query.verdict),
            ignored=say(voice, "ignored", words=ignored) if ignored else "",
        )

    def _rows(self, query: Query, voice: Voice) -> doubt.Rows | None:
        try:
            return self._catalog.run(_written(query._replace(verdict=None), voice), ROWS_COMPARED).rows
        except RuleFault:
            raise
        except UsageError:
            return None  # As when a cell is too large for its arithmetic. Another reading may run.

    def _fault(self, build: Builder, reading: Reading, voice: Voice) -> str:
        query = reading.query
        label = self._catalog.views[query.table].columns[0].name
        picks = any((field := field_of(subject(test))) and field.name == label for test in query.where)
        # The rows of a statement may be neither added up nor picked by their label alone.
        adds = any(each.op in ("sum", "avg") for each in query.terms())
        if (picks or adds) and self._cells.has_unlike_rows(query.table):
            return say(voice, "sectioned", table=spoken(query.table))
        vertical = [cue for cue in build.tagged("max", "min") if cue.text in vocabulary().lists["vertical"]]
        if (
            vertical
            and query.limit
            and (field := field_of(query.order[0].by))
            and field.concepts == {"rank", field.role}
        ):
            return say(voice, "either_end", words=build.sentence.written(vertical[0]))
        if query.limit == 1 and query.groups and not query.within and len(reading.rows) > 1:
            everything = self._rows(query._replace(limit=0), voice) or ()
            if len(everything) == len(reading.rows):
                return say(voice, "all_tie", what=Wording(query, voice).restatement())
        return ""


def _is_short(text: str) -> bool:
    return len(text) <= LONGEST_QUESTION and 0 < len(pieces(text)) <= MOST_TOKENS


def _asks_alone(build: Builder) -> bool:
    """A bare value, as in "and York?", only goes on from something else."""
    names = any(link.strength >= TOUCHED and not link.values for link in build.links.all)
    return names or bool(build.shaping or build.tagged("sum", "money", "units", "who", "which"))


def _unrun(query: Query) -> doubt.Rows:
    """Stands for a result of its own, so that a reading can be judged before any SQL is spent on it."""
    return [(id(query),)]


def _ranked(build: Builder, readings: Sequence[Reading]) -> list[tuple[float, Reading]]:
    """With the chance that each is right. One that leaves out too much may be offered, but is never the answer."""
    chances = fitted().doubt.probabilities(doubt.described(build, readings))
    limits = [WORTH_OFFERING if is_vetoed(build, each.part) else 1 for each in readings]
    found = zip(map(min, chances, limits), readings, strict=True)
    return sorted(found, key=lambda pair: -doubt.merit(pair[0], pair[1].probability))


def _written(query: Query, voice: Voice) -> str:
    return sql.write(query, Wording(query, voice).headings())


def _unexplained(build: Builder, reading: Reading, voice: Voice) -> str:
    left = doubt.unexplained(build, reading.part)
    runs = ([at for _, at in run] for _, run in groupby(enumerate(left), key=lambda pair: pair[1] - pair[0]))
    return voice.listed(build.sentence.written(Span(run[0], run[-1] + 1)) for run in runs)


def _computes(build: Builder, schema: Schema) -> bool:
    """An operator counts only on a sheet's name: "how many orders", not "how many days for an order".

    Of what happened, it also counts on a value: "how many desks did we repair".
    """
    sheets = [table for table in schema.tables.values() if not table.view.in_document]

    def starts(targets: Iterable[str | Field]) -> set[int]:
        return {link.start for each in targets for link in build.links.names.get(each, ()) if link.strength > 0.9}

    fields = {field for each in sheets for field in each.fields}
    tables, columns = starts(each.name for each in sheets), starts(fields)
    codes = [build.links.names.get(field, ()) for field in fields if field.role == "id"]
    tables |= {link.start for links in codes for link in links if link.strength > 0.85}
    if vocabulary().lists["happened"] & {*build.sentence.word_at}:
        tables |= {link.start for link in build.links.values if link.strength > 0.9 and link.target in fields}
    counts = any(cue.end in tables for cue in build.tagged("count", "sum", "max", "min"))
    return counts or any(cue.end in tables | columns for cue in build.tagged("avg", "median"))


def _unclear(build: Builder, schema: Schema, voice: Voice, ranked: Sequence[tuple[float, Reading]]) -> Unclear:
    computes, missing = _computes(build, schema), build.links.missing
    is_named = any(link.strength > TOUCHED and link.how != "function" for link in build.links.all)
    if not ranked or not (is_named or ranked[0][0] >= WORTH_TELLING):
        return Unclear(computes=computes, missing=missing)
    chance, best = ranked[0]
    table, words = schema.tables[best.query.table], _unexplained(build, best, voice)
    why = [say(voice, "unexplained", words=words, table=spoken(table.name))] if words else []
    names = voice.some_of([field.name for field in table.fields], COLUMNS_NAMED)
    why.append(say(voice, "columns", table=spoken(table.name), columns=names))
    offered = [each.query for likely, each in ranked if likely >= WORTH_OFFERING and not missing][:MOST_OFFERED]
    suggestions = (
        Suggestion(question=Wording(each, voice).restatement(), sql=_written(each, voice)) for each in offered
    )
    return Unclear(voice.joined(why), best.query.tables, computes, missing, tuple(suggestions), chance >= WORTH_TELLING)
