"""Normal forms, so that two spellings of the same words compare equal."""

import re
import unicodedata
from functools import cache
from typing import Any, Literal

Language = Literal["en", "zh"]

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
_HAN = re.compile(f"[{HAN}]")
_ACCENT = re.compile("[\u0300-\u036f]")
_WIDE = f"{HAN}\u3000-\u303f\uff00-\uffef"
_GAP_IN_CHINESE = re.compile(f"(?<=[{_WIDE}])\\s+(?=[{_WIDE}])")


@cache
def _converter(name: str) -> Any:
    import opencc

    return opencc.OpenCC(name)


def has_chinese(text: str) -> bool:
    return _HAN.search(text) is not None


def simplified(text: str) -> str:
    return str(_converter("t2s").convert(text)) if has_chinese(text) else text


def traditional(text: str) -> str:
    return str(_converter("s2tw").convert(text))


def regional_spellings(text: str) -> set[str]:
    """The text in mainland and in Taiwan vocabulary, both in Simplified. Either may be wrong: add, never replace."""
    if not has_chinese(text):
        return set()
    return {simplified(_converter(name).convert(text)) for name in ("tw2sp", "s2twp")}


def plain(text: str) -> str:
    """Without width, accents or Traditional characters, but with its letter case."""
    if text.isascii():
        return text
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.replace("’", "'")))
    return simplified(unicodedata.normalize("NFC", bare))


def fold(text: str) -> str:
    """The form in which texts are compared."""
    return plain(text).casefold()


def one_line(text: str) -> str:
    """Undo line wrapping: Chinese words are rejoined, and other white space becomes one space."""
    return " ".join(_GAP_IN_CHINESE.sub("", text).split())


def language_of(text: str) -> Language:
    """Chinese when its characters carry a good share of the words; English stands for every other language."""
    if text.isascii():
        return "en"
    return "zh" if len(_HAN.findall(text)) > 0.6 * len(re.findall("[A-Za-z]+", text)) else "en"


def width(text: str) -> int:
    """Length in reading effort: a Chinese character says about as much as two and a half letters."""
    return len(text) if text.isascii() else len(text) + 3 * len(_HAN.findall(text)) // 2
