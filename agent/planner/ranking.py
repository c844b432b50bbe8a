"""Reduces superlatives, "top 3" and sort orders, and finds the subject that is ranked or tested."""

from dataclasses import dataclass

from .marks import GLUE, NOUNS, Mark, Phrase, fits
from .plan import Order, Term, Unsound
from .terms import counted

_MEASURES = NOUNS | {"term"}
_SUPERLATIVES = ("extreme", "most", "commonest")


@dataclass(frozen=True, slots=True)
class Ranking:
    order: Order
    subject: Mark | None
    limit: int = 1


def subject_of(phrase: Phrase, mark: Mark) -> Mark | None:
    """The noun that a clause is about. It stands before the clause in English, and after its 的 in Chinese."""
    clause = phrase.but("stop")
    asked = next((noun for noun in phrase.each(*NOUNS) if noun.asked), None)
    nouns = NOUNS | ({"term"} if mark.tag == "test" else set())
    possessive = phrase.after(mark, {"possessive"}, clause - nouns) if phrase.chinese else None
    if possessive and (noun := phrase.after(possessive, nouns, {"test", "number"})):
        return noun
    return asked or phrase.before(mark, nouns, clause) or phrase.after(mark, nouns, clause)


def read_orders(phrase: Phrase) -> tuple[Order, ...]:
    words = list(phrase.each("sort", "direction"))
    if not words:
        return ()
    directions = {word.op for word in words if word.op}
    skip = GLUE | {"by", "sort", "direction"}
    by = next((found for word in words if (found := phrase.before(word, {"by"}, skip | _MEASURES))), None)
    named = phrase.after(by, {"column", "term"}, skip | {"table"}) if by else None
    for word in words:
        named = named or (None if phrase.chinese else phrase.after(word, {"column", "term"}, skip))
    if named and (joint := phrase.after(named, {"and"})) and phrase.after(joint, {"column"}) and not phrase.chinese:
        raise Unsound("misplaced", joint.text)
    shown = [mark for mark in phrase.each("column", "term") if mark is not named]
    sorted_by = named or (shown[0] if len(shown) == 1 else None)
    if not sorted_by or len(directions) > 1:
        raise Unsound("column", words[0].text)
    _require_order(sorted_by.term, words[0], text_too=True)
    phrase.drop(*words, by, named and phrase.before(named, {"by"}))
    if named and not named.aggregate and (shown or phrase.first("table")):
        phrase.drop(named)
    return (Order(sorted_by.term, directions == {"desc"}),)


def read_ranking(phrase: Phrase) -> Ranking | None:
    """Superlatives that ask for a value become aggregates. At most one may pick rows."""
    found = []
    top = phrase.first("top")
    for word in reversed(list(phrase.each(*_SUPERLATIVES))):
        if ranking := _superlative(phrase, word, top):
            found.append(ranking)
    if top and not found:
        found.append(_top(phrase, top))
    phrase.drop(top)
    if len(found) > 1:
        raise Unsound("nested")
    return found[0] if found else None


def _top(phrase: Phrase, top: Mark) -> Ranking:
    """ "The top 3 products by revenue", "销售额前3的商品"."""
    by = phrase.first("by")
    named = phrase.after(by, _MEASURES, {"test"}) if by else phrase.before(top, _MEASURES)
    subject = phrase.after(top, NOUNS, {"test", "possessive"})
    if not named or not subject or named is subject:
        raise Unsound("column", top.text)
    term = counted(phrase, named) if named.tag == "table" else named.term
    _require_order(term, top)
    phrase.drop(by, named)
    return Ranking(Order(term, top.op == "desc"), subject, _whole(top))


def _superlative(phrase: Phrase, word: Mark, top: Mark | None) -> Ranking | None:
    descending = word.op == "desc"
    if word.tag == "commonest":
        subject = phrase.after(word, NOUNS, {"possessive", "test", "number", "verb"}) or subject_of(phrase, word)
        if not subject or not subject.field:
            raise Unsound("column", word.text)
        limit = _limit(phrase, word, subject, top)
        phrase.drop(word)
        return Ranking(Order(Term(subject.table, None, "count"), descending), subject, limit)
    named = _measure(phrase, word)
    if named:
        by_count = named.tag == "table" or (word.tag == "most" and named.tag == "column")
        term = counted(phrase, named) if by_count else named.term
        if term.field and term.aggregate == "sum" and (by_count or named.tentative):
            term = Term.of(term.field)
        if (of := phrase.after(named, {"of"})) and phrase.after(of, {"column"}):
            raise Unsound("misplaced", of.text)
        described = phrase.after(named, {"table"}) if named.start > word.start else None
        if not top and not described and _asks_value(phrase, word, named, term):
            _aggregate(phrase, word, named, term)
            return None
        phrase.drop(named)
    else:
        described = phrase.after(word, NOUNS, {"possessive", "test", "number"})
        if not word.scale:
            raise Unsound("column", word.text)
        column, backward = phrase.measured(word, word.scale, described or subject_of(phrase, word))
        term, descending = Term.of(column), descending != backward
    _require_order(term, word)
    subject = described or subject_of(phrase, word)
    own = phrase.schema.fields(subject.table) if subject and subject.table != term.table else ()
    if term.field and not term.aggregate and term.field.name in {column.name for column in own}:
        raise Unsound("column", word.text)  # The subject has a column of that name itself.
    limit = _limit(phrase, word, subject, top)
    phrase.drop(word)
    return Ranking(Order(term, descending), subject, limit)


def _measure(phrase: Phrase, word: Mark) -> Mark | None:
    """The noun that a superlative measures by, if the question names one."""
    later = phrase.after(word, _MEASURES, {"possessive", "distinct", "test", "number"})
    if (joint := phrase.after(word, {"and"})) and (shared := phrase.after(joint, {"term"})) and shared.field:
        return shared
    earlier = phrase.before(word, _MEASURES, {"possessive"} if not later else ())
    touching = earlier and not earlier.asked and (earlier.end == word.start or not later)
    sides = [earlier if phrase.chinese and touching else None, later]
    if word.tag == "most" and not later and not phrase.chinese:
        # "Which team spent the most?"
        sides.append(earlier if earlier and not earlier.asked else None)
    if by := phrase.after(word, {"by"}, NOUNS | {"test"}):
        sides.insert(0, phrase.after(by, {"column", "term"}))
    for side in filter(None, sides):
        if word.tag == "most" or side.aggregate:
            return side
        if side.field and (fits(side.field, word.scale) if word.scale else side.field.kind != "text"):
            return side
    return None


def _asks_value(phrase: Phrase, word: Mark, named: Mark, term: Term) -> bool:
    """ "The highest price" is a value; "the product with the highest price" is a row."""
    if any(mark.tag == "and" for mark in phrase.between(word, named)):
        return True
    if term.aggregate or phrase.first("number") or any(mark.asked or mark.tag == "who" for mark in phrase.marks):
        return False
    if named.start < word.start:
        return not phrase.after(word, {"possessive"}) and not any(mark is not named for mark in phrase.each("column"))
    if phrase.chinese:
        return not ((possessive := phrase.after(named, {"possessive"})) and phrase.after(possessive, NOUNS))
    earlier = phrase.before(word, NOUNS | {"group"}, phrase.but("stop", "and", "list"))
    return not earlier or earlier.tag == "group" or bool(phrase.after(earlier, {"possessive"}))


def _aggregate(phrase: Phrase, word: Mark, named: Mark, term: Term) -> None:
    assert term.field
    _require_order(Term.of(term.field), word)
    backward = bool(word.scale and word.scale.name == "age" and term.field.kind == "date")
    if not any(mark.tag == "and" for mark in phrase.between(word, named)):
        phrase.drop(named)
    word.become("term", Term.of(term.field, "max" if (word.op == "desc") != backward else "min"))


def _limit(phrase: Phrase, word: Mark, subject: Mark | None, top: Mark | None) -> int:
    if top:
        return _whole(top)
    beside = [phrase.before(word, {"number"}), phrase.after(word, {"number"}, {"possessive"})]
    number = next(filter(None, [*beside, subject and phrase.before(subject, {"number"}, {"test"})]), None)
    if not number or number.op or number.unit:
        return 1
    phrase.drop(number)
    return _whole(number)


def _whole(mark: Mark) -> int:
    number = mark.numbers[0] if mark.numbers else 1
    if len(mark.numbers) > 1 or number < 1 or number != int(number):
        raise Unsound("misplaced", mark.text)
    return int(number)


def _require_order(term: Term, word: Mark, text_too: bool = False) -> None:
    """Text has no greatest value, and dates kept as text do not sort by time."""
    column = term.field
    if column and column.kind == "text" and term.aggregate != "count" and (not text_too or "date" in column.concepts):
        raise Unsound("column", word.text)
