"""Reduces values, numbers, periods and the words that compare them to tests."""

from dataclasses import replace
from decimal import Decimal

from .marks import GLUE, NOUNS, Mark, Phrase, fits
from .plan import Either, Operand, Period, Term, Test, Unsound
from .terms import counted
from .vocabulary import vocabulary

# A value said beside its column's name is surer to be of that column.
CONFIRMED = 0.3
# A number such as 2025 is seldom an amount that something equals.
YEAR_AS_AMOUNT = 0.8
_YEARS = range(1900, 2100)
_MIRRORED = {">": "<", "<": ">", ">=": "<=", "<=": ">="}


def _settle(mark: Mark, condition: Test) -> None:
    mark.become("test", condition.term)
    mark.condition = condition


def _negation(phrase: Phrase, one: Mark, other: Mark) -> bool:
    """Take the "not" that stands between a column and its operand."""
    found = [mark for mark in phrase.between(one, other) if mark.tag == "not"]
    phrase.drop(*found)
    return bool(found)


def absorb_value_columns(phrase: Phrase) -> None:
    """ "The North region" and "region is not North" each say one thing, of the column that holds North."""
    for value in phrase.each("value"):
        equals = phrase.before(value, {"compare"})
        if equals and equals.op == "=":
            phrase.drop(equals)
        sides = phrase.before(value, {"column"}, GLUE | {"not"}), phrase.after(value, {"column"}, {"possessive"})
        for column in sides:
            if column and column.field == value.field and not column.asked:
                value.op = "not" if _negation(phrase, column, value) else ""
                value.owner = column.owner
                phrase.drop(column)
                phrase.cost -= CONFIRMED
                break


def read_values(phrase: Phrase) -> None:
    for like in phrase.each("like"):
        text = phrase.after(like, {"text", "value"}, {"like"})
        column = phrase.before(like, {"column"}, GLUE | {"not"})
        named = column and phrase.before(column, {"column"}, {"tie", "possessive"})
        if named and column and column.field and "name" in column.field.concepts and phrase.between(named, column):
            # In "a city whose name contains …", the name is the city column's own text.
            phrase.drop(column)
            column = named
        if text and column and column.field and column.field.kind == "text":
            wanted = text.text if text.tag == "text" else text.text.strip("\"'`“”‘「」 ")
            _settle(text, Test(column.term, like.op, (wanted,), _negation(phrase, column, text)))
            phrase.drop(like, column, *(mark for mark in phrase.between(like, text)))
    for value in reversed(list(phrase.each("value"))):
        test = Test(value.term, "=", value.values, negated=value.op == "not")
        joint = phrase.after(value, {"or", "and"})
        other = joint and phrase.after(joint, {"test"}, GLUE)
        if joint and other and isinstance(other.condition, Test) and other.condition.term == test.term:
            listed = joint.text in ",、" and len(other.condition.operands) > 1
            if other.condition.op == "=" and not other.condition.negated and (joint.tag == "or" or listed):
                test = replace(test, operands=test.operands + other.condition.operands)
                phrase.drop(joint, other)
        _settle(value, test)


def gather_operands(phrase: Phrase) -> None:
    """Fold into each number or period its unit, its range and the word that compares it."""
    for word in phrase.each("comparative"):
        than = phrase.after(word, {"than"}, {"column"}) or phrase.before(word, {"than"}, {"number", "unit", "avg"})
        if phrase.chinese and phrase.before(word, {"top"}, {"number"}):
            word.tag, word.op = "most", "desc" if word.op == ">" else "asc"
        elif than:
            than.tag, than.op = "compare", word.op
            phrase.drop(word)
    for number in phrase.each("number"):
        number.unit = phrase.after(number, {"unit"}) or phrase.before(number, {"unit"})
        phrase.drop(number.unit)
    for top in phrase.each("top"):
        if (limit := phrase.after(top, {"number"})) and not limit.unit:
            top.numbers = limit.numbers
            phrase.drop(limit)
    for mark in phrase.each("number", "period"):
        _gather_range(phrase, mark)
        sign = phrase.before(mark, {"compare"}, {"has", "verb"}) or phrase.after(mark, {"bound"})
        if sign and not mark.op:
            if mark.period and sign.tag == "compare" and sign.scale is not vocabulary().scales["time"]:
                raise Unsound("misplaced", sign.text)
            mark.op, mark.scale = sign.op, sign.scale
            phrase.drop(sign)


def _gather_range(phrase: Phrase, low: Mark) -> None:
    while (joint := phrase.after(low, {"or"})) and (other := phrase.after(joint, {"number"})) and low.numbers:
        low.numbers, low.unit = low.numbers + other.numbers, low.unit or other.unit
        phrase.drop(joint, other)
    until = phrase.after(low, {"until"})
    high = until and phrase.after(until, {low.tag})
    if until and high:
        brackets = phrase.before(low, {"between"}), phrase.after(high, {"span"})
        if not any(brackets) and any(entry.tag == "and" for entry in vocabulary().entries[until.text.casefold(),]):
            return
        phrase.drop(until, high, *brackets)
        if low.period and high.period:
            low.period = Period(low.period.first, high.period.last)
        else:
            low.op, low.numbers, low.unit = "between", (*sorted(low.numbers + high.numbers),), low.unit or high.unit


def read_periods(phrase: Phrase) -> None:
    time = vocabulary().scales["time"]
    for mark in phrase.each("period"):
        assert mark.period
        sides = phrase.before(mark, {"column"}, GLUE | {"not"}), phrase.after(mark, {"column"}, GLUE)
        named = next(
            (side for side in sides if side and side.field and not side.grain and fits(side.field, time)), None
        )
        near = phrase.before(mark, {"table"}, GLUE | {"test"}) or phrase.after(mark, {"table"}, GLUE | {"test"})
        column = named.field if named and named.field else phrase.measured(mark, time, near)[0]
        negated = bool(named and _negation(phrase, named, mark))
        phrase.drop(named)
        first: Operand = mark.period.first
        last: Operand = mark.period.last
        if column.kind == "number":
            if (mark.period.first.strftime("%m%d"), mark.period.last.strftime("%m%d")) != ("0101", "1231"):
                raise Unsound("column", mark.text)
            first, last = Decimal(mark.period.first.year), Decimal(mark.period.last.year)
        op = mark.op or ("=" if first == last else "between")
        operands = (first, last) if op == "between" else (last,) if op in (">", "<=") else (first,)
        _settle(mark, Test(Term.of(column), op, operands, negated))


def read_numbers(phrase: Phrase) -> None:
    for number in phrase.each("number"):
        target = _target(phrase, number)
        if target is None:
            continue
        term, named = target
        op = number.op or "="
        if term.field and term.aggregate != "count":
            if number.unit and term.field.unit not in ("", number.unit.op):
                raise Unsound("unit", number.unit.text)
            if not number.op and number.numbers[0] in _YEARS and term.field.is_measure and not number.unit:
                phrase.cost += 0 if "year" in term.field.concepts else YEAR_AS_AMOUNT
        if len(number.numbers) > 1 and op not in ("=", "between"):
            raise Unsound("misplaced", number.text)
        _settle(number, Test(term, op, number.numbers, bool(named and _negation(phrase, named, number))))
        phrase.drop(named)


def _target(phrase: Phrase, number: Mark) -> tuple[Term, Mark | None] | None:
    """What a number is compared with, and the mark that names it."""
    scale = number.scale or (number.unit.scale if number.unit else None)
    earlier = phrase.before(number, {"column", "term"}, GLUE | {"not"} if number.op else {"of", "not"})
    earlier = None if earlier and earlier.asked else earlier
    owned = {"possessive"} if phrase.before(number, {"has"}) else set()
    later = phrase.after(number, NOUNS, {"distinct", "test"} | owned)
    if later and later.tag == "table" and (bound := phrase.after(later, {"bound"})) and not number.op:
        number.op = bound.op
        phrase.drop(bound)
    if later and later.field and _comparable(later, number) and (number.op or not phrase.first("extreme", "most")):
        return later.term, later
    if later and not scale and (number.op or phrase.before(number, {"has"})):
        return counted(phrase, later), later
    if not number.op and not scale and phrase.after(number, {"extreme", "most", "commonest"}):
        return None
    if earlier and _comparable(earlier, number) and (number.op or not earlier.aggregate):
        return (Term.of(earlier.field) if earlier.tentative and earlier.field else earlier.term), earlier
    table = phrase.before(number, {"table"}, GLUE | {"test"} if scale else ())
    valued = phrase.before(number, {"test"}, GLUE)
    if scale:
        column, backward = phrase.measured(number, scale, valued or table or phrase.after(number, {"table"}, GLUE))
        if backward or column.kind != "number":
            raise Unsound("column", number.text)
        return Term.of(column), None
    if table and not number.op and [column.kind for column in phrase.schema.identity(table.table)] == ["number"]:
        return Term.of(phrase.schema.identity(table.table)[0]), None
    measures = [column for column in phrase.schema.fields(table.table) if column.is_measure] if table else []
    if number.op and len(measures) == 1:
        return Term.of(measures[0]), None
    previous = phrase.before(number, {"test"}, {"and", "or"})
    if number.op and previous and previous.field and previous.field.is_measure:
        return previous.term, None
    return None


def _comparable(mark: Mark, number: Mark) -> bool:
    if mark.aggregate == "count" or not mark.field:
        return not number.scale and not number.unit
    if number.scale:
        return mark.field.kind == "number" and (fits(mark.field, number.scale) or number.scale.name == "age")
    return mark.field.is_measure or (mark.field.kind == "number" and not number.op)


def read_averages(phrase: Phrase) -> None:
    """ "Above the average" compares a column with its own mean."""
    for word in phrase.each("compare"):
        if not (average := phrase.after(word, {"avg"}, {"table", "possessive"})):
            continue
        sides = phrase.before(word, {"column"}, GLUE), phrase.after(average, {"column"}, {"of"})
        columns = {side.field for side in sides if side and side.field and side.field.is_measure}
        op = word.op
        if not columns and word.scale:
            column, backward = phrase.measured(word, word.scale)
            columns, op = {column}, _MIRRORED[op] if backward else op
        if len(columns) != 1 or phrase.after(sides[1] or average, {"test"}, GLUE | {"table"}):
            raise Unsound("column", word.text)
        column = columns.pop()
        _settle(word, Test(Term.of(column), op, (Term.of(column, "avg"),)))
        phrase.drop(average, *(side for side in sides if side and side.field == column))


def read_contrasts(phrase: Phrase) -> None:
    """ "Spend above budget" compares two columns of one row."""
    for word in phrase.each("compare"):
        one, other = phrase.before(word, {"column"}, GLUE), phrase.after(word, {"column"})
        if one and other and one.field and other.field and one.table == other.table and one.field != other.field:
            measures = one.field.is_measure and other.field.is_measure and one.field.unit == other.field.unit
            if measures or one.field.kind == other.field.kind == "date":
                _settle(word, Test(one.term, word.op, (other.term,)))
                phrase.drop(one, other)


def read_blanks(phrase: Phrase) -> None:
    """ "With no email", and in a count "that have an email", ask whether a cell is filled."""
    for column in phrase.each("column"):
        negation = phrase.before(column, {"not"}, {"has"})
        having = phrase.before(column, {"has"}) and any(mark.aggregate == "count" for mark in phrase.each("term"))
        if (negation or having) and column.field and not column.field.is_measure:
            if not phrase.schema.spread(column.field).has_nulls:
                raise Unsound("misplaced", column.text)
            _settle(column, Test(column.term, "null", negated=not negation))
            phrase.drop(negation)


def read_alternatives(phrase: Phrase) -> None:
    for word in phrase.each("or"):
        one, other = phrase.before(word, {"test"}, GLUE), phrase.after(word, {"test"}, GLUE)
        if one and other and one.condition and isinstance(other.condition, Test):
            tests = (*(one.condition.tests if isinstance(one.condition, Either) else [one.condition]), other.condition)
            if any(test.term.aggregate for test in tests) or phrase.before(one, {"not"}, GLUE):
                raise Unsound("nested")
            other.condition = Either(tests)
            phrase.drop(one, word)
