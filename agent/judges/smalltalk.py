"""Messages that need no retrieval: greetings, thanks, asking for help, and arithmetic."""

import ast
import operator
import re
from collections.abc import Callable
from fractions import Fraction

from ...core.text.normal import fold
from ...core.text.words import alternatives, table
from ..inquiry import Inquiry
from .results import number

# The first that a message holds decides the reply.
_KINDS = ("help", "thanks", "farewell", "greeting", "agreement")
_OPERATIONS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
MAX_LENGTH = 200
MAX_POWER_BITS = 1000


def reply_to(message: str, inquiry: Inquiry) -> str | None:
    if asked := arithmetic(message):
        return inquiry.voice.say("by_zero") if asked[1] is None else f"{asked[0]} = {number(asked[1])}"
    kind = kind_of_talk(message)
    return kind and stock_reply(kind, inquiry)


def stock_reply(kind: str, inquiry: Inquiry) -> str:
    documents = sum(bool(source.passages) for source in inquiry.box.reader.sources.values())
    return inquiry.voice.say(kind, documents=documents, tables=len(inquiry.box.catalog.views))


def kind_of_talk(message: str) -> str | None:
    """The key of its reply, if the message is nothing but small talk."""
    if len(message) > MAX_LENGTH:
        return None
    rest = " ".join(re.findall(r"[\w']+", fold(message)))
    found = []
    for kind in (*_KINDS, "fillers"):
        rest, count = re.subn(f"(?<![a-z]){alternatives(kind)}(?![a-z])", " ", rest)
        found += [kind] if count and kind in _KINDS else []
    return found[0] if found and not rest.strip() else None


def arithmetic(message: str) -> tuple[str, Fraction | None] | None:
    """The sum that a message asks for and its value, which is None for a division by zero."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", fold(message[: MAX_LENGTH + 1])).strip("?.!。 ")
    asked = re.sub(alternatives("calculate"), " ", text).strip("?.!。,: ")
    expression = asked
    for sign, spellings in table("operators").items():
        expression = re.sub("|".join(map(re.escape, spellings)), f" {sign} ", expression)
    # 2026-03-01 and 400-820-8820 are a date and a telephone number.
    if len(message) > MAX_LENGTH or re.fullmatch(r"\d+([-/])\d+(\1\d+)+|\d{3,}-\d{3,}", expression.strip()):
        return None
    if not re.fullmatch(r"[\d\s.()+*/-]+", expression):
        return None
    try:
        tree = ast.parse(expression.strip(), mode="eval").body
        return (asked, _value(tree)) if isinstance(tree, ast.BinOp) else None
    except ZeroDivisionError:
        return asked, None
    except (SyntaxError, ValueError):
        return None


def _value(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(value=int() | float() as number):
            return Fraction(str(number))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            base, power = _value(left), _value(right)
            size = max(base.numerator.bit_length(), base.denominator.bit_length()) * abs(power)
            if power.denominator == 1 and size <= MAX_POWER_BITS:
                return base ** int(power)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATIONS:
            return _OPERATIONS[type(sign)](_value(left), _value(right))
    raise ValueError("not arithmetic")
