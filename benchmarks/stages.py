"""What each stage of retrieval adds, or how ways of chunking compare.

python benchmarks/stages.py EVALS WORK stages|chunking
"""

import statistics
import sys
from collections import defaultdict
from pathlib import Path

import suites
from fit import holds

from groundwell.tools.search.candidates import gather
from groundwell.tools.search.cascade import retrieve

STAGED = ("2wiki", "hotpotqa", "musique", "squad2", "cmrc2018", "xquad_zh_en")
CHUNKED = ("squad2", "shop", "company")


def rankings(box, question):
    found = retrieve(box, question, 5)
    pool = found.candidates

    def by(feature):
        return sorted((each for each in pool if getattr(each, feature)), key=lambda each: -getattr(each, feature))

    return {
        "keywords": by("keywords"),
        "vectors": by("cosine"),
        "RRF": gather(box.reader, box.models, found.query, 5, rrf=True)[1],
        "weighted, with names": by("fused"),
        "reranked": by("relevance"),
        "with hops": pool,
    }


def mark(ranking, case):
    """recall@5 for a multi-hop question; for any other, whether the top hit is of the right paragraph."""
    if case.texts:
        return any(each.passage.text in text for each in ranking[:1] for text in case.texts)
    return len({each.passage.source for each in ranking[:5]} & {*case.sources}) / len(case.sources)


def stages(evals, work):
    for name in STAGED:
        folder, cases = suites.load(name, evals, work)
        box, marks = suites.indexed(folder).toolbox(None), defaultdict(list)
        for case in (case for case in cases if case.sources):
            for stage, ranking in rankings(box, case.question).items():
                marks[stage].append(mark(ranking, case))
        print(name, *(f"{stage} {statistics.fmean(values):.3f}" for stage, values in marks.items()), sep=" | ")


def chunking(evals, work):
    """How often the top hit holds the answer, and how long that hit is."""
    for name in CHUNKED:
        folder, cases = suites.load(name, evals, work)
        cases = [case for case in cases if len(case.sources) == 1]
        for method in ("structure", "fixed", "semantic"):
            config = work / f"{method}.toml"
            config.write_text(f'[search]\nchunking = "{method}"\n')
            service = suites.indexed(folder, config, work / name / f"{method}.store")
            tops = [retrieve(service.toolbox(None, c.day), c.question, 5).candidates[0].passage.text for c in cases]
            right = statistics.fmean(holds(text, case.answers) for text, case in zip(tops, cases, strict=True))
            print(name, method, f"{right:.3f}", f"{statistics.fmean(map(len, tops)):.0f} characters", sep=" | ")


if __name__ == "__main__":
    {"stages": stages, "chunking": chunking}[sys.argv[3]](*map(Path, sys.argv[1:3]))
