"""A day of a channel in Slack's export, or a page of its API: one passage for each thread."""

import html
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...core.documents import Block, Document
from .chat import PAUSE

Message = dict[str, Any]

_NOTICES = ("channel_join", "channel_leave", "group_join", "group_leave", "tombstone")
_MARKUP = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")
_STAMP = re.compile(r"[0-9]{9,10}(\.[0-9]+)?")


def read_slack(value: Any, path: Path) -> Document | None:
    """None for any other JSON."""
    messages = value.get("messages") if isinstance(value, dict) else value
    if not (isinstance(messages, list) and messages and all(map(_is_message, messages))):
        return None
    names = {str(message["user"]): name for message in messages if "user" in message and (name := _name(message))}
    blocks: list[Block] = []
    for start, thread in _threads([message for message in messages if message.get("subtype") not in _NOTICES]).items():
        lines = [
            f"[{_time(m['ts'])}] {_sender(m, names)}: {_plain(text, names)}"
            for m in thread
            if (text := "\n".join(dict.fromkeys(_texts(m))))
        ]
        if lines:
            # Replies on a later day are in that day's file, where this heading ties them to their thread.
            blocks += [Block(f"Thread of {_time(start)} UTC", "heading", 1), Block("\n".join(lines))]
    return Document(f"#{path.parent.name}" if re.fullmatch(r"\d{4}-\d\d-\d\d", path.stem) else "", tuple(blocks))


def _is_message(value: Any) -> bool:
    if not isinstance(value, dict) or value.get("type") != "message":
        return False
    return all(_STAMP.fullmatch(str(stamp)) for stamp in (value.get("ts"), value.get("thread_ts") or value.get("ts")))


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    return (member for member in (value if isinstance(value, list) else ()) if isinstance(member, dict))


def _time(stamp: str) -> str:
    return f"{datetime.fromtimestamp(float(stamp), UTC):%Y-%m-%d %H:%M}"


def _name(message: Message) -> str:
    profile = next(_objects([message.get("user_profile"), message.get("bot_profile")]), {})
    return str(profile.get("real_name") or profile.get("name") or message.get("username") or "")


def _sender(message: Message, names: dict[str, str]) -> str:
    user = str(message.get("user", "?"))
    return _name(message) or names.get(user, user)


def _threads(messages: list[Message]) -> dict[str, list[Message]]:
    """By the time of their first message. Messages outside threads make one until the channel pauses."""
    threads: dict[str, list[Message]] = {}
    loose, last = "", float("-inf")
    for message in sorted(messages, key=lambda message: float(message["ts"])):
        if not (key := message.get("thread_ts")):
            key = loose = message["ts"] if float(message["ts"]) - last > PAUSE else loose
            last = float(message["ts"])
        threads.setdefault(key, []).append(message)
    return threads


def _texts(message: Message) -> Iterator[str]:
    """Programs put their words in attachments or blocks."""
    said = [message.get("text") or " ".join(_block_texts(message.get("blocks")))]
    for attachment in _objects(message.get("attachments")):
        said += [
            attachment.get("pretext"),
            attachment.get("title"),
            attachment.get("text") or attachment.get("fallback"),
        ]
    said += [f"(file: {file['name']})" for file in _objects(message.get("files")) if file.get("name")]
    return (str(text).strip() for text in said if text)


def _block_texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and isinstance(value.get("text"), str):
        yield value["text"]
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _block_texts(member)


def _plain(text: str, names: dict[str, str]) -> str:
    def shown(mark: re.Match[str]) -> str:
        sign, target, label = mark.groups()
        if sign:
            return sign.replace("!", "@") + (label or names.get(target, target)).lstrip("@")
        return f"{label} ({target})" if label and label not in target else label or target

    return html.unescape(_MARKUP.sub(shown, text))
