"""Chat saved as text, cut into conversations where it pauses. Each is a slice of the file."""

import re
from collections.abc import Iterator

from ...core.documents import Block, Document
from ..tables.dates import read_date

# Seconds of silence that end a conversation.
PAUSE = 30 * 60
# Fewer messages than this, or than this share of the lines, are only quoted in some other text.
MIN_MESSAGES = 3
MIN_SHARE = 0.2
MAX_TITLE = 100

_DAY = r"\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?"
_HALF = r"(?i:[ap]\.?m\.?)|[上下]午"
_STAMP = (
    rf"[\[(]?(?:(?P<day>{_DAY}),?[ T]?)?(?P<early>{_HALF})? ?(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?"
    rf"(?:\s?(?P<late>{_HALF}))?(?:Z| UTC|[-+]\d\d:?\d\d)?[\])]?"
)
_NAME = r"(?P<who>[^\s:：<\[(][^:：]{0,40}?)"
_MESSAGES = (
    rf"{_STAMP}\s+(?:- |From )?<?{_NAME}[>:：]",  # [09:21] olga: hello, as in WhatsApp, Zoom and IRC
    rf"{_NAME}\s(?=[\[(]){_STAMP}[:：]",  # olga (09:21): hello
    rf"{_NAME}\s+{_STAMP}\s*$",  # olga 09:21, with the text under it, as in WeChat and Slack
    rf"(?={_DAY}){_STAMP}\s+(?P<who>\S.{{0,60}})$",  # 2026-01-02 09:21 olga, with the text under it, as in QQ
)


def read_chat(lines: list[str]) -> Document | None:
    """None for text that is no chat."""
    timed = {number: line.lstrip("\u200e") for number, line in enumerate(lines) if ":" in line}
    least = max(MIN_MESSAGES, MIN_SHARE * sum(bool(line.strip()) for line in lines))
    if len(timed) < least:
        return None
    readings = ({n: m for n, line in timed.items() if (m := re.match(form, line))} for form in _MESSAGES)
    messages = max(readings, key=len)
    # In a timetable, nobody speaks twice.
    if len(messages) < least or len({message["who"] for message in messages.values()}) == len(messages):
        return None
    opening = next(line.strip() for line in lines if line.strip())
    titled = len(opening) <= MAX_TITLE and any(map(str.strip, lines[: min(messages)])) and not _day(opening)
    return Document(opening if titled else "", tuple(_conversations(lines, messages)))


def _day(line: str) -> str:
    """A line such as "--- 2 January 2026 ---", which dates the messages under it."""
    text = line.strip("-=—*#[] \t")
    return text if 0 < len(text) < 40 and any(map(str.isdigit, text)) and read_date(text) else ""


def _seconds(message: re.Match[str]) -> int:
    hour, half = int(message["hour"]), (message["early"] or message["late"] or "").lower()
    return 3600 * (hour % 12 + 12 * half.startswith(("p", "下")) if half else hour) + 60 * int(message["minute"])


def _conversations(lines: list[str], messages: dict[int, re.Match[str]]) -> Iterator[Block]:
    start, last = 0, None
    for number, line in enumerate(lines):
        if message := messages.get(number):
            silence = (_seconds(message) - _seconds(last)) % 86400 if last else 0
            # Across midnight, the day changes while the clock goes back.
            other_day = last and message["day"] != last["day"] and _seconds(message) >= _seconds(last)
            if not last or silence > PAUSE or other_day:
                yield from slice_of(lines, start, number)
                start = number
            last = message
            continue
        # Straight under a line that holds only a sender and a time, a date is what they said.
        said = last and number - 1 in messages and not last.string[last.end() :].strip()
        leads = number + 1 in messages or not "".join(lines[number + 1 : number + 2]).strip()
        if leads and not said and (day := _day(line)):
            yield from slice_of(lines, start, number)
            yield Block(day, "heading", 1, line=number + 1)
            start, last = number + 1, None
    yield from slice_of(lines, start, len(lines))


def slice_of(lines: list[str], start: int, end: int) -> Iterator[Block]:
    """Those lines as a block, unless they are blank."""
    first = next((number for number in range(start, end) if lines[number].strip()), None)
    if first is not None:
        yield Block("\n".join(lines[first:end]).strip(), line=first + 1)
