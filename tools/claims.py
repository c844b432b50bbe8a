"""The last word on a claim is code's: its quote must be in its evidence, and so must its figures."""

import re
from collections.abc import Sequence
from decimal import Decimal

from ..core.text.normal import fold

_FIGURE = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def holds_quote(evidence: str, quote: str) -> bool:
    """Line wrapping aside, word for word."""
    return bool(quote.strip()) and "".join(quote.split()) in "".join(evidence.split())


def unsupported_figures(claim: str, evidence: Sequence[str]) -> list[str]:
    """The claim's numbers that no evidence gives, exactly or rounded to the claim's decimals."""
    given = {_value(figure) for text in evidence for figure in _FIGURE.findall(fold(text))}
    return [figure for figure in _FIGURE.findall(fold(claim)) if not _among(_value(figure), given)]


def _value(figure: str) -> Decimal:
    return Decimal(figure.replace(",", ""))


def _among(value: Decimal, given: set[Decimal]) -> bool:
    last_place = Decimal(1).scaleb(int(value.as_tuple().exponent))
    return value in given or (last_place < 1 and any(abs(value - other) <= last_place / 2 for other in given))
