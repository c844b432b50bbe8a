"""When each source is in force."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from pathlib import PurePosixPath

from .documents import Validity
from .patterns import matches, tidy
from .settings import DateRule

_EDITION = re.compile(r"(?:19|20)\d\d|(?<![a-z])v\d+(?:\.\d+)*|[\W_]")


def validities(stated: Mapping[str, Validity | None], rules: Sequence[DateRule]) -> dict[str, Validity]:
    """For the sources that have any: settings over their own words, and ended by their successors."""
    found: dict[str, Validity] = {}
    for source, validity in stated.items():
        for rule in rules:
            if matches(rule.match, source):
                given = rule.model_dump(exclude={"match", "supersedes"}, exclude_none=True)
                given |= {"supersedes": (rule.supersedes,)} if rule.supersedes else {}
                validity = (validity or Validity()).model_copy(update=given)
        if validity:
            found[source] = validity
    by_folded = {source.casefold(): source for source in stated} if found else {}
    for source, successor in list(found.items()):
        # A successor with no start has always been in force.
        end = max(successor.effective_from or date.min, date.min + timedelta(1)) - timedelta(1)
        for named in map(tidy, successor.supersedes):
            beside = str(PurePosixPath(source).parent / named)
            old = named if named in stated else by_folded.get(named.casefold()) or by_folded.get(beside.casefold())
            if old and old != source:
                before = found.get(old, Validity())
                found[old] = before.model_copy(update={"effective_to": min(end, before.effective_to or date.max)})
    for old, new in later_editions(found).items():
        if found[old].superseded and not found[old].effective_to and (start := found[new].effective_from):
            found[old] = found[old].model_copy(update={"effective_to": start - timedelta(1)})
    return found


def later_editions(validity: Mapping[str, Validity]) -> dict[str, str]:
    """For each source, the next to start of those whose path differs from its own by only a year or a version."""
    families = defaultdict(list)
    for source, own in validity.items():
        if own.effective_from or own.superseded:
            path = PurePosixPath(source.casefold())
            families[path.parent, _EDITION.sub("", path.stem)].append((own.effective_from or date.min, source))
    return {
        source: min(later)[1]
        for family in families.values()
        for start, source in family
        if (later := [other for other in family if other[0] > start])
    }


def in_force(validity: Validity | None, day: date) -> bool:
    return not validity or (validity.effective_from or date.min) <= day <= (validity.effective_to or date.max)
