"""Marks every run of a question's words with all that it may mean: a function word, a literal, a name or a value."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from itertools import accumulate

import numpy as np

from ...core.store.views import literal, quoted
from ...core.text.normal import has_chinese, plain
from ...core.text.terms import segment
from . import literals
from .cells import is_typo, shape
from .marks import Mark
from .names import LONGEST_WORD
from .plan import Field
from .schema import Schema
from .tokens import key, pieces, spans, spelling, tokenise
from .vocabulary import vocabulary

Embed = Callable[[Sequence[str]], np.ndarray | None]

# What each kind of mark costs. One long mark beats two short ones, and a light verb yields to any close link.
LINK, OPERATOR, GLUE, VERB = 1.0, 0.7, 0.05, 1.6
_TAG_COSTS = dict.fromkeys(("filler", "of", "possessive", "has", "tie", "and", "stop", "list"), GLUE) | {"verb": VERB}
# Added for each step away from the very words of the table. One such step is enough to settle a tie.
SYNONYM, CONCEPT, INFLECTED, LOOSE = 0.05, 0.3, 0.15, 0.6
# A value is likelier meant in the column that names its row.
UNLABELLED = 0.3
# Translations and close synonyms of single words score above this; merely related words score below.
SIMILAR = 0.8
# Related words of one language score higher than related words of two.
SAME_LANGUAGE = 0.08
# Names this close to the most similar one stay in the running.
SIMILAR_MARGIN = 0.04
# With more unknown words than this, a question is about something else.
MOST_GUESSES = 3
LONGEST_VALUE = 16
_CODE = re.compile(
    r"(?<![\w@.-])(?=[A-Za-z-]*\d)[A-Za-z][A-Za-z\d]*(?:[-_][A-Za-z\d]+)*|\d{5,}|[\w.+-]+@[\w.-]+\w", re.ASCII
)


class Linker:
    """The marks of one question."""

    def __init__(self, question: str, schema: Schema, synonyms: Mapping[str, set[str]], today: date) -> None:
        self.text, self.schema = plain(question), schema
        self.tokens = tokenise(self.text)
        self.pieces = [token.text for token in self.tokens]
        self._senses = {
            (start, end): self._senses_of(self.pieces[start:end], synonyms)
            for start, end in spans(len(self.tokens), LONGEST_VALUE)
            if self.tokens[start].is_word and (self.tokens[end - 1].is_word or self.pieces[end - 1] in "+#)")
        }
        self._words = self._segments()
        self._operators = _outermost(list(self._function_words()))
        self.marks = [*self._operators, *self._literals(today), *self._names(self._senses)]
        self.marks += list(self._values())
        self.marks += self._looked_up()
        self._yield_to_values()

    def unknown(self) -> list[tuple[int, int]]:
        """The words that hold a token which no mark covers."""
        covered = {at for mark in self.marks for at in range(mark.start, mark.end)}
        return [(start, end) for start, end in self._words if not covered.issuperset(range(start, end))]

    def words(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def missing(self) -> tuple[str, ...]:
        """Codes written like those of some column, but found in none."""
        found = {mark.text.casefold() for mark in self.marks if mark.tag in ("value", "table", "column", "period")}
        codes = [code for code in _CODE.findall(self.text) if not any(code.casefold() in text for text in found)]
        shapes = [self.schema.cells(table).shapes for table in self.schema.views]
        return tuple(code for code in codes if code[0].isalpha() and any(shape(code) in known for known in shapes))

    def guess(self, embed: Embed) -> None:
        """Link the unknown words loosely: by spelling, then by meaning."""
        if len(self.unknown()) > MOST_GUESSES:
            return
        for start, end in self.unknown():
            self.marks += self._near_values(start, end)
        self._link(self._misspelt_names())
        unknown = [span for span in self.unknown() if self.words(*span).isalpha()]
        if unknown and len(unknown) == len(self.unknown()):
            self._link(self._similar(unknown, embed))

    def _link(self, guesses: Mapping[tuple[int, int], dict[str, float]]) -> None:
        self._senses |= guesses
        self.marks += self._names(self._senses, only=guesses) if guesses else ()
        for (start, end), senses in guesses.items():
            self.marks += self._values_of(start, end, senses)

    def _misspelt_names(self) -> dict[tuple[int, int], dict[str, float]]:
        found = {}
        for span in self.unknown():
            word = self.words(*span).casefold()
            near = [sense for name, sense in self.schema.names.phrases.items() if is_typo(word, name)]
            if near:
                found[span] = dict.fromkeys(near, LOOSE)
        return found

    def _mark(self, tag: str, start: int, end: int, cost: float) -> Mark:
        return Mark(tag, start, end, self.words(start, end), cost)

    def _segments(self) -> list[tuple[int, int]]:
        cuts = set(accumulate(map(len, segment(self.text)))) if has_chinese(self.text) else set()
        ends = [at for at, token in enumerate(self.tokens, 1) if token.end in cuts or not has_chinese(token.text)]
        return list(zip([0, *ends], ends, strict=False))

    def _senses_of(self, run: Sequence[str], synonyms: Mapping[str, set[str]]) -> dict[str, float]:
        word = key(run)
        senses = {f"@{concept}": CONCEPT for concept in vocabulary().concepts.get(word, ())}
        if len(run) == 1 and word.isascii():
            senses |= {f"~{run[0][:end]}": CONCEPT for end in range(3, len(run[0]) - 1)}
            # The stemmer leaves the plural of an acronym alone.
            senses |= {word[:-1]: 0} if run[0].endswith("s") and word == run[0] and len(word) > 3 else {}
        return senses | dict.fromkeys(synonyms.get(word, ()), SYNONYM) | {word: 0}

    def _function_words(self) -> Iterator[Mark]:
        for start, end in spans(len(self.tokens), LONGEST_WORD):
            entries = vocabulary().entries.get(tuple(self.pieces[start:end]), ())
            # Opening a question, "where" asks for a place; later it opens a clause.
            asking = [entry for entry in entries if entry.tag == "ask" and start == 0]
            for entry in asking or entries:
                mark = self._mark(entry.tag, start, end, _TAG_COSTS.get(entry.tag, OPERATOR))
                mark.op, mark.scale = entry.op, entry.scale
                yield mark
            if end == start + 1 and self.pieces[start] in '()-"`“”‘「」《》*':
                yield self._mark("filler", start, end, OPERATOR)

    def _literals(self, today: date) -> Iterator[Mark]:
        starts = {token.start: at for at, token in enumerate(self.tokens)}
        ends = {token.end: at + 1 for at, token in enumerate(self.tokens)}
        lower = "".join(character.lower()[0] for character in self.text)
        for code in _CODE.finditer(self.text):
            # The digits of A2025 are neither a number nor a year.
            starts = {offset: at for offset, at in starts.items() if not code.start() < offset < code.end()}
        for start, end, number in literals.numbers(lower, self.tokens):
            if start in starts and end in ends:
                yield Mark("number", starts[start], ends[end], self.text[start:end], LINK, numbers=(number,))
        for start, end, period in literals.periods(lower, today):
            if start in starts and end in ends:
                yield Mark("period", starts[start], ends[end], self.text[start:end], LINK, period=period)
        for start, end, text in literals.quotations(self.text):
            if start in starts and end in ends:
                yield Mark("text", starts[start], ends[end], text, LINK + LOOSE, values=(text,))
                for mark in self._values_of(starts[start], ends[end], {key(pieces(text)): 0}):
                    yield mark

    def _names(
        self,
        senses: Mapping[tuple[int, int], Mapping[str, float]],
        only: Mapping[tuple[int, int], object] | None = None,
    ) -> Iterator[Mark]:
        matches = list(self.schema.names.matches(self.pieces, senses))
        tables = {(start, end) for start, end, target, _ in matches if isinstance(target, str)}
        counts = {mark.start for mark in self._operators if mark.tag == "count" and mark.end - mark.start > 1}
        counts |= {mark.start for mark in self._operators if mark.tag == "not"}
        for start, end, target, cost in matches:
            if cost and start in counts:
                continue  # Neither "number of orders" nor "no orders" is an order number.
            if only is not None and not any(start <= low and high <= end for low, high in only):
                continue
            mark = self._mark("table" if isinstance(target, str) else "column", start, end, LINK + cost)
            if isinstance(target, str):
                mark.table = target
            else:
                mark.table, mark.field = target.table, target
                yield from self._flag(mark, target)
                if cost and target.is_key and not self._says_id(start, end):
                    if (start, end) in tables:
                        continue
                    self._point(mark, target)
            yield mark

    def _says_id(self, start: int, end: int) -> bool:
        return any("@id" in senses for (low, high), senses in self._senses.items() if start <= low and high <= end)

    def _point(self, mark: Mark, column: Field) -> None:
        """ "Buyers" are the rows that buyer_id points to, where it points to any."""
        if table := self.schema.parent(column):
            mark.tag, mark.table, mark.field, mark.owner = "table", table, None, column.table

    def _flag(self, mark: Mark, column: Field) -> Iterator[Mark]:
        """The name of a yes-or-no column also stands for its yes: "active users"."""
        if (yes := self.schema.truth(column)) is not None:
            cost = mark.cost - OPERATOR / 2
            yield Mark("value", mark.start, mark.end, mark.text, cost, table=column.table, field=column, values=(yes,))

    def _values(self) -> Iterator[Mark]:
        tables = {(mark.start, mark.end) for mark in self.marks if mark.tag == "table" and mark.cost == LINK}
        for (start, end), senses in self._senses.items():
            for mark in self._values_of(start, end, senses):
                # Beside a table of shipments, "shipment" is not the status "shipped".
                if (start, end) not in tables or mark.text.casefold() in map(str.casefold, mark.values):
                    yield mark

    def _values_of(self, start: int, end: int, senses: Mapping[str, float]) -> Iterator[Mark]:
        written = self.words(start, end).strip("\"'`“”‘「」 ")
        functional = all((piece,) in vocabulary().entries for piece in self.pieces[start:end] if piece.isascii())
        # "in" is no country code, and "a" no grade, unless written as the cell is.
        strict = written.isascii() and functional and self.tokens[start].is_word
        for table in self.schema.views:
            index = self.schema.cells(table).values
            for sense, cost in senses.items():
                found = [(column, value) for column, value in index.get(sense, ()) if not strict or value == written]
                if found and not (strict and start == 0):
                    yield from self._value_marks(start, end, found, cost)

    def _value_marks(self, start: int, end: int, found: Sequence[tuple[Field, str]], cost: float) -> Iterator[Mark]:
        by_column: dict[Field, list[str]] = defaultdict(list)
        for column, value in found:
            by_column[column].append(value)
        for column, values in by_column.items():
            exact = [value for value in values if spelling(pieces(value)) == spelling(self.pieces[start:end])]
            if exact or len({spelling(pieces(value)) for value in values}) == 1:
                mark = self._mark("value", start, end, LINK + cost + (0 if exact or cost else INFLECTED))
                mark.table, mark.field, mark.values = column.table, column, tuple(dict.fromkeys(exact or values))
                names_row = column in self.schema.label(column.table) or (
                    column.is_key and not self.schema.parent(column)
                )
                mark.cost += 0 if names_row else UNLABELLED
                yield mark

    def _near_values(self, start: int, end: int) -> Iterator[Mark]:
        word = spelling(self.pieces[start:end])
        bases = [word.removesuffix(ending) for ending in vocabulary().adjective_endings if word.endswith(ending)]
        for table in self.schema.views if word.isalpha() else ():
            cells = self.schema.cells(table)
            senses = {key([base + vowel]) for base in bases for vowel in ("", "a", "e")} & {*cells.categories.values()}
            found = [pair for sense in senses for pair in cells.values[sense]]
            found = found or cells.openings.get(key([word])) or list(cells.misspelt(word))
            yield from self._value_marks(start, end, found, LOOSE)

    def _looked_up(self) -> Iterator[Mark]:
        """Codes and quotations, sought in the columns whose values are too many to hold."""
        columns = [column for table in self.schema.views for column in self.schema.cells(table).unlisted]
        wanted = [(*match.span(), match[0]) for match in _CODE.finditer(self.text)]
        for low, high, text in [*wanted, *literals.quotations(self.text)] if columns else ():
            inside = [at for at, token in enumerate(self.tokens) if low <= token.start < high]
            spellings = ", ".join(map(literal, sorted({text, text.upper(), text.lower()})))
            for column in columns:
                name = quoted(column.name)
                sql = f"SELECT DISTINCT {name} FROM {quoted(column.table)} WHERE {name} IN ({spellings})"
                found = [(column, str(row[0])) for row in self.schema.catalog.run(sql).rows]
                yield from self._value_marks(inside[0], inside[-1] + 1, found, 0)

    def _yield_to_values(self) -> None:
        """A word that could be ignored is not, when it is also a cell's value."""
        valued = {
            (mark.start, mark.end) for mark in self.marks if mark.tag == "value" and mark.cost <= LINK + UNLABELLED
        }
        self.marks = [
            mark
            for mark in self.marks
            if mark.tag not in _TAG_COSTS or (mark.start, mark.end) not in valued or not mark.text.isascii()
        ]

    def _similar(self, unknown: list[tuple[int, int]], embed: Embed) -> dict[tuple[int, int], dict[str, float]]:
        names = self.schema.names.phrases
        categories = {text: sense for t in self.schema.views for text, sense in self.schema.cells(t).categories.items()}
        found = {}
        for span in unknown:
            word = self.words(*span).casefold()
            # Within one language a value's nearest neighbour is too often its opposite, so only translations count.
            known = {
                text: sense for text, sense in categories.items() if has_chinese(text) != has_chinese(word)
            } | names
            vectors = embed([word, *known])
            if vectors is None or not known:
                break
            handicaps = [SAME_LANGUAGE * (has_chinese(text) == has_chinese(word)) for text in known]
            scores = (vectors[1:] @ vectors[0] - handicaps).tolist()
            floor = max(SIMILAR, max(scores) - SIMILAR_MARGIN)
            found[span] = {sense: LOOSE for sense, score in zip(known.values(), scores, strict=True) if score >= floor}
        return found


def _outermost(marks: list[Mark]) -> list[Mark]:
    """The "least" of "at least" is no operator of its own."""
    wholes = [(mark.start, mark.end) for mark in marks if mark.tag not in _TAG_COSTS]
    return [
        mark
        for mark in marks
        if not any(
            low <= mark.start and mark.end <= high and high - low > mark.end - mark.start for low, high in wholes
        )
    ]
