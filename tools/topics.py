"""The mention graph of some passages, and its communities. Names are joined when a passage holds both."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from ..core.passages import Passage
from ..core.text.names import mentions, name_key, unqualified
from ..core.text.normal import plain
from ..core.text.words import values, words

MAX_NAMES = 2_000
NAMES_PER_PASSAGE = 12
# In a collection of some size, a name in more than this share of the sources joins everything and tells nothing.
EVERYWHERE, SOME_SIZE = 0.4, 20


@dataclass(frozen=True)
class Community:
    keys: list[str]
    """Its names' keys, the best connected first."""
    passages: list[Passage]
    """Those that mention any of them, the most telling first."""


class MentionGraph:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.spelled: dict[str, str] = {}
        self.held = {passage: self._names_in(passage) for passage in passages}
        self._drop_plain_words(passages)
        self.counts = Counter(key for keys in self.held.values() for key in keys)

    def communities(self) -> list[Community]:
        """The widest first."""
        import networkx

        graph = networkx.Graph()
        graph.add_weighted_edges_from((*pair, weight) for pair, weight in sorted(self.ties().items()))
        groups = networkx.community.louvain_communities(graph, seed=0) if graph else []
        home = {key: number for number, group in enumerate(groups) for key in group}
        telling: dict[int, dict[Passage, float]] = defaultdict(lambda: defaultdict(float))
        for passage, keys in self.held.items():
            for key in sorted(keys & home.keys()):
                telling[home[key]][passage] += math.log1p(self.counts[key]) / math.sqrt(len(keys))
        found = [
            Community(
                sorted(group, key=lambda key: (-self.counts[key], -graph.degree(key, "weight"), key)),
                sorted(telling[number], key=telling[number].__getitem__, reverse=True),
            )
            for number, group in enumerate(groups)
        ]
        return sorted(found, key=lambda each: (-len(each.passages), each.keys[0]))

    def ties(self) -> dict[tuple[str, str], float]:
        """Between recurring names. Each passage gives its names one unit of weight to share."""
        sources = Counter(key for key, _ in {(key, p.source) for p, keys in self.held.items() for key in keys})
        most = EVERYWHERE * max(len({passage.source for passage in self.held}), SOME_SIZE)
        ranked = sorted(self.counts, key=lambda key: (-self.counts[key], key))
        kept = set([key for key in ranked if self.counts[key] > 1 and sources[key] <= most][:MAX_NAMES])
        weights: dict[tuple[str, str], float] = defaultdict(float)
        for keys in self.held.values():
            chosen = sorted(sorted(keys & kept, key=lambda key: (self.counts[key], key))[:NAMES_PER_PASSAGE])
            for pair in combinations(chosen, 2):
                weights[pair] += 1 / (len(chosen) - 1)
        return weights

    def _names_in(self, passage: Passage) -> set[str]:
        names = [*map(unqualified, passage.headings[:1]), *mentions(passage.text)]
        calendar = words("weekdays").union(values("months"))
        keyed = {name_key(name): name for name in reversed(names) if name.casefold() not in calendar}
        for key, name in keyed.items():
            self.spelled.setdefault(key, name)
        return set(keyed) - {""}

    def _drop_plain_words(self, passages: Sequence[Passage]) -> None:
        """A word that is capitalised only where it opens a sentence is no name."""
        text = plain("\n".join(passage.text for passage in passages))
        inside = set(re.findall(r"(?<=[a-z,;] )[A-Z][a-z]+", text))
        titles = {passage.headings[0] for passage in passages if passage.headings}
        ordinary = {
            key
            for key, name in self.spelled.items()
            if name.isalpha() and name.istitle() and name not in inside and name not in titles
        }
        self.held = {passage: keys - ordinary for passage, keys in self.held.items()}
