"""Names and codes in a text: what links one passage to another."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from .normal import HAN, fold, has_chinese, plain
from .terms import segment
from .words import words

_UNIT = re.compile(f"[{HAN}]|[^\\W_{HAN}]+")
_WORD = re.compile(f"[^\\W_{HAN}]+(?:[-_'&][^\\W_{HAN}]+)*")
CODE = re.compile(r"(?<![A-Za-z0-9])(?:[A-Za-z]{1,6}[-_]?\d{2,}[A-Za-z0-9]*(?:-[A-Za-z0-9]+)*)(?![A-Za-z0-9])")
_IDENTIFIER = re.compile(r"\b(?:[A-Za-z]+(?:_[A-Za-z0-9]+)+|[a-z]+(?:[A-Z][a-z0-9]+)+)\b", re.ASCII)
_BRACKETED = re.compile("[《「『“]([^《》「」『』“”\n,。]{2,20})[》」』”]")
_DOTTED = re.compile(f"[{HAN}]{{2,}}(?:·[{HAN}]+)+")
# jieba's tags for people, places, organisations and other proper nouns.
_PROPER = {"nr", "nrfg", "nrt", "ns", "nt", "nz"}

_BOLD_OPENING = re.compile(r"\*\*([^*\n?？]{2,60}?)[:：]?\*\*")
_CHINESE_OPENING = re.compile(f"[《「]?([{HAN}·]{{2,12}}?)[》」]?(?:[，：,:（(。]|是|为|為)")
_OPENING = re.compile(r"([^\n(),:;]{2,70}?)(?: ?[(,:]|\. | (?:is|was|are|were) )")
_QUALIFIER = re.compile(r"\s*[(（][^()（）]*[)）]")


def units(text: str) -> list[str]:
    """Folded words, and Chinese characters one by one."""
    return _UNIT.findall(fold(text))


def spaced(text: str) -> str:
    """Its units with a space around each, so that one such text is in another only as whole words."""
    return f" {' '.join(units(text))} "


@lru_cache(maxsize=50_000)
def name_key(name: str) -> str:
    return "".join(units(name))[:80]


def mentions(text: str) -> list[str]:
    """The distinct names and codes in a text."""
    text = plain(text)
    found = [*_capitalised(text), *CODE.findall(text), *_IDENTIFIER.findall(text)]
    if has_chinese(text):
        found += [*(word for word, _ in _tagged(text)), *_BRACKETED.findall(text), *_DOTTED.findall(text)]
    return list(dict.fromkeys(found))


def _capitalised(text: str) -> Iterator[str]:
    """Runs of capitalised words. One with a particle inside ("Bank of England") also gives its parts."""
    particles, function = words("particles"), words("function")
    run: list[str] = []
    last = 0
    for match in _WORD.finditer(text + " ;end"):
        word, gap = match[0], text[last : match.start()]
        last = match.end()
        joined = gap == " " or (gap in (". ", ".") and bool(run) and len(run[-1]) <= 2)
        # The letters of HK$ and °C are signs.
        capital = word[0].isupper() and text[last : last + 1] != "$" and not gap.endswith("°")
        if run and not (joined and (capital or word in particles)):
            yield from _names_of(run, particles)
            run = []
        if (capital and (run or word.casefold() not in function)) or (run and word in particles):
            run.append(word.removesuffix("'s"))


def _names_of(run: list[str], particles: frozenset[str]) -> Iterator[str]:
    while run[-1] in particles:
        run = run[:-1]
    parts = " ".join("|" if word in particles else word for word in run).split("|")
    names = [" ".join(run), *(part.strip() for part in parts)] if len(parts) > 1 else parts
    yield from (name for name in names if len(name) > 1)


def opening_name(text: str) -> str | None:
    """The name that a paragraph opens with and so is about, as in a directory, a glossary or an encyclopaedia."""
    if bold := _BOLD_OPENING.match(text):
        return bold[1]
    if chinese := _CHINESE_OPENING.match(text):
        name = plain(chinese[1])
        person = len(name) <= 4 and name[0] in words("surnames") and any(len(word) == 1 for word in segment(name))
        # A name may end in a plain noun ("…茶园"), but not in a whole clause.
        named = any(name.startswith(found) and len(name) - len(found) <= 4 for found in mentions(name))
        return chinese[1] if person or named else None
    if opening := _OPENING.match(text):
        parts = _WORD.findall(opening[1])
        small = {part for part in parts if part[0].islower()}
        telling = any(part[0].isupper() and part.casefold() not in words("function") for part in parts)
        if telling and small <= words("particles") | words("title_words") and not parts[-1][0].islower():
            return opening[1]
    return None


def places(text: str) -> list[str]:
    """The Chinese names of places in a text."""
    return [word for word, tag in _tagged(plain(text)) if tag == "ns"]


def is_noun(word: str) -> bool:
    import rjieba

    return [tag for _, tag in rjieba.tag(word)] == ["n"]


def romanised(name: str) -> str:
    """A Chinese name in pinyin, as English text spells it."""
    from pypinyin import lazy_pinyin

    return "".join(lazy_pinyin(name))


def _tagged(text: str) -> list[tuple[str, str]]:
    if not has_chinese(text):
        return []
    import rjieba

    return [(word, tag) for word, tag in rjieba.tag(text) if tag in _PROPER and len(word) > 1]


def unqualified(name: str) -> str:
    """ "Mercury (planet)" as others would mention it."""
    return _QUALIFIER.sub("", name).strip() or name


@lru_cache(maxsize=50_000)
def anchors(name: str) -> frozenset[str]:
    """Index keys by which a mention finds this name, even with a middle name more or less."""
    parts = units(unqualified(name))
    if len(parts) == 1:
        return frozenset(parts)
    ends = {parts[0] + parts[-1]} if parts and not has_chinese(name) else set()
    return frozenset({first + second for first, second in pairwise(parts)} | ends)
