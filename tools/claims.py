"""The last word on a claim is code's: its quotes must be in its evidence, and so must its figures and names."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from ..core.text.days import Parts, days
from ..core.text.names import CODE, name_key
from ..core.text.normal import fold
from ..core.text.numerals import Number, numbers
from ..core.text.sentences import Span

_ADDRESS = re.compile(
    r"(?:[a-z][a-z0-9+.-]{1,20}:)?//[!-'*-;=?-~]+|www\.[!-'*-;=?-~]+|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", re.A
)
_LIST_NUMBER = re.compile(r"^ *\d{1,2}[.)、] ", re.M)
_AFTERNOON = re.compile(r"(?<!\d)(1[3-9]|2[0-3]):\d\d")
# What a model changes when it copies: quotation marks, dashes and Markdown's emphasis.
_LOOSE = str.maketrans("“”‘’「」『』–—", "\"\"''\"\"''--", "*`")


def find_quote(text: str, quote: str) -> Span | None:
    """Where the quote stands, word for word. Spacing, case, script and emphasis may differ."""
    wanted = "".join(character for _, character in _compared(quote.strip().strip('"“”…').removesuffix("...")))
    if not wanted:
        return None
    if quote in text and not (quote[0].isdigit() or quote[-1].isdigit()):
        return text.index(quote), text.index(quote) + len(quote)
    kept = list(_compared(text))
    for match in re.finditer(re.escape(wanted), "".join(character for _, character in kept)):
        start, end = kept[match.start()][0], kept[match.end() - 1][0] + 1
        # "£2" is not a quote of "£250".
        if not any(text[max(edge - 1, 0) : edge + 1].isdigit() and 0 < edge < len(text) for edge in (start, end)):
            return start, end
    return None


def _compared(text: str) -> Iterator[tuple[int, str]]:
    for place, character in enumerate(text):
        yield from ((place, each) for each in fold(character).translate(_LOOSE) if not each.isspace())


def unsupported_figures(claim: str, evidence: Sequence[str]) -> list[str]:
    """The claim's addresses, codes, dates and numbers that no evidence gives, in any of their usual forms."""
    said, given = fold(_LIST_NUMBER.sub("", claim)), fold(" | ".join(evidence))
    lacking = [each for each in _addresses(said) if each not in _addresses(given)]
    said = _ADDRESS.sub(" ", said)
    codes = {name_key(code) for code in CODE.findall(given)}
    # A currency may be glued to its amount: RMB500.
    lacking += [code for code in CODE.findall(said) if name_key(code) not in codes and not _parted(code, given)]
    said_days, said = days(CODE.sub(" ", said))
    given_days, rest = days(given)
    dates = [reading for day in given_days for reading in day.readings]
    amounts = {number.value for number in numbers(rest)} | {Decimal(year) for year, _, _ in dates if year}
    amounts |= {Decimal(hour) - 12 for hour in _AFTERNOON.findall(given)}
    lacking += [day.written for day in said_days if not any(_dated(each, dates, amounts) for each in day.readings)]
    return lacking + [number.written for number in numbers(said) if number.sure and not _among(number, amounts)]


def _addresses(text: str) -> list[str]:
    return [address.rstrip(".,;:!?]'\"/") for address in _ADDRESS.findall(text)]


def _parted(code: str, given: str) -> bool:
    letters, digits = re.split(r"[-_]?(?=\d)", code, maxsplit=1)
    return bool(re.search(rf"(?<![a-z]){letters} ?{re.escape(digits)}(?!\d)", given))


def _dated(said: Parts, dates: Sequence[Parts], amounts: set[Decimal]) -> bool:
    year, month, day = said
    return any(
        month == other[1]
        and day in (None, other[2])
        and (year in (None, other[0]) or (not other[0] and year in amounts))
        for other in dates
    )


def _among(number: Number, amounts: set[Decimal]) -> bool:
    shares = {100 * amount for amount in amounts if amount < 1} if number.percent else set()
    return any(abs(number.value - amount) <= number.slack for amount in amounts | shares)
