"""Reduces nouns and the words around them to terms: columns, aggregates and groups."""

from .marks import GLUE, NOUNS, Mark, Phrase
from .names import concepts_of
from .plan import Term, Unsound
from .vocabulary import vocabulary

# The cost of taking a column from another table than the one it is said to belong to.
BORROWED = 0.9
# A column likelier belongs to the noun that its clause describes: "the city with the largest population".
DESCRIBES = 0.5
_CRITERIA = ("extreme", "most", "compare", "tally")
_MODIFIERS = {"of", "value", "distinct", "period", "possessive"}


def attach_columns(phrase: Phrase) -> None:
    """Tie each column to the table said with it: "order amount", "amount of the order", "订单的金额"."""
    for mark in phrase.each("column", "table"):
        table = phrase.before(mark, {"table"})
        if table and table.end == mark.start and not _is_subject(phrase, table, mark):
            phrase.drop(table)
            phrase.qualifiers.append(table.table)
            mark.start = table.start
        elif mark.tag == "column":
            table = _owner(phrase, mark)
        else:
            continue
        if table and mark.tag == "column":
            mark.owner = table.table
            phrase.cost += BORROWED if table.table != mark.table else 0
        elif mark.tag == "column" and (described := _described(phrase, mark)) and described.table == mark.table:
            phrase.cost -= DESCRIBES
    for which in phrase.each("which"):
        noun = phrase.after(which, NOUNS | {"grain"}, {"value", "of"}) or phrase.before(which, NOUNS)
        if noun and noun.field and noun.field.counted:
            raise Unsound("misplaced", noun.text)  # "Which customer" is not answered by a number of customers.
        if noun:
            noun.asked = True
        phrase.drop(which)
    for rows in phrase.each("rows"):
        table = phrase.before(rows, {"table"}, GLUE) or phrase.after(rows, {"table"}, GLUE) or phrase.first("table")
        if table:
            table.op = "rows"
            phrase.drop(rows)


def _is_subject(phrase: Phrase, table: Mark, mark: Mark) -> bool:
    """A subject may stand straight before its predicate: "哪个订单金额最高", "which parcels weigh over 5 kg"."""
    singled_out = phrase.before(table, {"which", "each", "count"})
    predicate = phrase.after(mark, _CRITERIA) or (phrase.chinese and mark.tag == "table")
    return bool(singled_out and predicate)


def _described(phrase: Phrase, column: Mark) -> Mark | None:
    clause = {"extreme", "most", "compare", "number", "unit", "bound", "sum", "avg", "not", "count", "comparative"}
    if phrase.chinese:
        return phrase.after(column, {"table"}, clause | {"possessive"})
    return phrase.before(column, {"table", "value"}, clause | GLUE)


def _owner(phrase: Phrase, column: Mark) -> Mark | None:
    listing = {"column", "and", "sum", "avg", "extreme", "distinct"}
    if (possessive := phrase.before(column, {"possessive"}, listing)) and (
        table := phrase.before(possessive, {"table"})
    ):
        return table
    if of := phrase.after(column, {"of"}, listing):
        return phrase.after(of, {"table"}, {"each", "value", "extreme"})
    return None


def read_wholes(phrase: Phrase) -> None:
    """ "The four regions combined" means no more than "in all", when four is how many there are."""
    for number in phrase.each("number"):
        column = phrase.after(number, {"column"})
        whole = column and column.field and number.numbers[0] == phrase.schema.spread(column.field).distinct
        if column and whole and not number.op and phrase.after(column, {"sum"}):
            phrase.drop(number, column)


def read_grains(phrase: Phrase) -> None:
    """ "By month" and "which year" are parts of a date column."""
    for mark in phrase.each("grain", "every"):
        if mark.tag == "every" or mark.asked or phrase.before(mark, {"each", "by"}):
            column, _ = phrase.measured(mark, vocabulary().scales["time"])
            if column.kind != "date":
                raise Unsound("column", mark.text)
            mark.become("group" if mark.tag == "every" else "column", Term(column.table, column, grain=mark.op))


def read_counts(phrase: Phrase) -> None:
    for word in phrase.each("count", "tally", "much"):
        following = phrase.after(word, NOUNS, _MODIFIERS | {"sum"}) if word.tag != "tally" else None
        noun = following or _measured_by_unit(phrase, word)
        if not noun and (phrase.chinese or word.tag == "tally"):
            noun = phrase.before(word, NOUNS, GLUE | {"sum", "distinct"})
        if word.tag == "much":
            _read_how_much(phrase, word, following)
        elif noun:
            _count(phrase, word, noun)
        elif word.tag == "count" and (value := phrase.after(word, {"value"}) or phrase.before(word, {"value"}, GLUE)):
            word.become("term", Term(value.table, None, "count"))
        elif word.tag == "count" and phrase.before(word, {"term"}, GLUE | {"sum"}):
            phrase.drop(word)


def _measured_by_unit(phrase: Phrase, word: Mark) -> Mark | None:
    """ "How many kilograms", "多少件": the noun is the column that the unit measures."""
    unit = phrase.after(word, {"unit"})
    if not unit or not unit.scale:
        return None
    if noun := phrase.after(unit, NOUNS):
        phrase.drop(unit)
        return noun
    column, _ = phrase.measured(unit, unit.scale)
    if column.unit not in ("", unit.op):
        raise Unsound("unit", unit.text)
    phrase.drop(*(mark for mark in phrase.each("column") if mark.field == column))
    unit.become("column", Term.of(column))
    unit.tentative = True
    return unit


def _read_how_much(phrase: Phrase, word: Mark, following: Mark | None) -> None:
    measures = [mark for mark in phrase.each("column") if mark.field and mark.field.is_measure]
    if following and following.tag == "table" and _mass(phrase, following):
        _count(phrase, word, following)
    elif measures:
        phrase.drop(word)
        if measures[0].field and measures[0].field.additive and not phrase.first("extreme", "most"):
            measures[0].tag, measures[0].aggregate, measures[0].tentative = "term", "sum", True
    else:
        word.tag, word.scale = "ask", vocabulary().scales["money"]


def _mass(phrase: Phrase, table: Mark) -> Term | None:
    if table.op != "rows" and concepts_of(table.table) & vocabulary().mass:
        return Term.of(phrase.measured(table, vocabulary().scales["quantity"], table)[0])
    return None


def counted(phrase: Phrase, noun: Mark) -> Term:
    """How many of a noun there are: its rows, its different values, or the sum of a column that is itself a count."""
    if mass := noun.tag == "table" and _mass(phrase, noun):
        return Term(mass.table, mass.field, "sum")
    distinct = phrase.before(noun, {"distinct"}, {"possessive", "value"})
    phrase.drop(distinct)
    if noun.field and noun.field.kind == "date" and "date" not in concepts_of(noun.text):
        raise Unsound("misplaced", noun.text)  # Shipments are not counted by their shipped_on.
    if not noun.field or distinct or not noun.field.is_measure:
        return Term(noun.table, noun.field, "count", noun.grain)
    return Term.of(noun.field, "sum" if noun.field.additive or noun.tentative else "")


def _count(phrase: Phrase, word: Mark, noun: Mark) -> None:
    term = counted(phrase, noun)
    if not term.aggregate and not phrase.chinese and not phrase.before(word, {"extreme", "avg", "sum"}):
        raise Unsound("misplaced", word.text)
    if noun.field and noun.field.is_measure and not noun.field.counted and word.tag == "tally":
        raise Unsound("misplaced", word.text)
    noun.become("term" if term.aggregate else "column", term)
    noun.tentative = term.aggregate == "sum"
    noun.start, noun.end = min(noun.start, word.start), max(noun.end, word.end)
    phrase.drop(word, *(mark for mark in phrase.between(word, noun) if mark.tag in ("of", "possessive")))


def read_aggregates(phrase: Phrase) -> None:
    for word in reversed(list(phrase.each("sum", "avg"))):
        if phrase.before(word, {"compare"}, {"table", "possessive"}) and word.tag == "avg":
            continue
        noun = _aggregated(phrase, word)
        if noun.aggregate == "count" and word.tag == "sum":
            phrase.drop(word)
            continue
        term = noun.term if noun.field else _mass(phrase, noun)
        column = term.field if term else phrase.measured(word, vocabulary().scales["money"], noun)[0]
        shared = any(mark.tag == "and" for mark in phrase.between(word, noun))
        if not column or not column.is_measure or (noun.aggregate and not noun.tentative and not shared):
            raise Unsound("nested" if noun.aggregate else "column", word.text)
        if not noun.field and column.table != noun.table:
            raise Unsound("column", word.text)
        if shared:
            word.become("term", Term.of(column, word.tag))
        else:
            noun.become("term", Term.of(column, word.tag))
            noun.tentative, noun.start, noun.end = False, min(noun.start, word.start), noun.end
            if phrase.after(noun, {word.tag}, {"possessive"}) is word:
                noun.end = word.end
            phrase.drop(word)


def _aggregated(phrase: Phrase, word: Mark) -> Mark:
    """The noun that a sum or an average is of: the next one, else the last measure, else the first table."""
    nouns = NOUNS | {"term"}
    skip = _MODIFIERS | ({"has", "verb"} if phrase.chinese else set())
    if (joint := phrase.after(word, {"and"})) and phrase.after(joint, {"extreme", "term"}):
        skip = skip | {"and", "extreme"}
    following = phrase.after(word, nouns, skip)
    if following and following.tag != "table":
        return following
    measures = [
        mark for mark in phrase.each("column", "term") if mark.aggregate or (mark.field and mark.field.is_measure)
    ]
    free = [mark for mark in measures if not phrase.after(mark, {"compare", "between", "number"}, {"not"})]
    earlier = [mark for mark in free if mark.start < word.start]
    noun = following or (earlier[-1] if earlier else free[0] if len(free) == 1 else phrase.first("table"))
    if not noun:
        raise Unsound("column", word.text)
    return noun


def read_questions(phrase: Phrase) -> None:
    """ "When", "where" and "how old" ask for the column on their scale, unless the question names it."""
    for word in phrase.each("ask"):
        assert word.scale
        if not phrase.chinese and phrase.before(word, phrase.but("stop", "list", "and")):
            continue
        wanted = set(word.scale.concepts)
        if any(mark.field and mark.field.concepts & wanted for mark in phrase.each("column", "term")):
            phrase.drop(word)
            continue
        # Of nothing in particular, "how much is a refund?" asks about a rule.
        if not phrase.first("value", "number", "period", "extreme", "most", "each", "by", "term"):
            raise Unsound("aimless")
        column, backward = phrase.measured(word, word.scale)
        # "When was it cancelled?" is not answered by the date on which it was ordered.
        states = [mark for mark in phrase.each("value") if mark.field and "status" in mark.field.concepts]
        if backward or (states and word.scale.name == "time"):
            raise Unsound("column", word.text)
        word.tentative = column.additive and not phrase.first("extreme", "most")
        word.become("term" if word.tentative else "column", Term.of(column, "sum" if word.tentative else ""))


def read_groups(phrase: Phrase, tag: str) -> None:
    for word in phrase.each(tag):
        noun = phrase.after(word, NOUNS, {"distinct", "possessive", "of", "test"})
        if noun is None and word.tag == "each":
            # "The teams, and the budget of each".
            noun = next((mark for mark in phrase.each("column", "table") if mark.start < word.start), None)
            if noun is None or phrase.after(word, phrase.but("stop", "has", "verb"), {"has", "verb"}):
                continue
        # "Bought by customers who …" names an agent, not a grouping.
        agent = word.tag == "by" and (not noun or phrase.before(word, {"verb", "not"}))
        if not noun and not phrase.after(word, {"test", "extreme", "most"}) and word.tag == "by":
            continue
        phrase.drop(word)
        while noun and not agent:
            joint = phrase.after(noun, {"and"})
            noun.tag = "group"
            noun = phrase.after(joint, {"column"}) if joint and noun.field else None
            if noun and noun.field and noun.field.is_measure:
                break
