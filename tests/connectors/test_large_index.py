import random

import pytest

from groundwell.core.store import nearest, rows
from groundwell.core.store import store as store_module

RULES = """
users = { sam = {}, mei = {} }
access = [{ match = "closed/**", allow = ["mei"] }, { match = "open/**", allow = ["sam"] }]
"""
WORDS = [f"w{number}x" for number in range(400)]


def notes(folder, start, count):
    rng = random.Random(start)
    return {
        f"{folder}/{start + file}.md": "".join(
            f"## Part {part}\n\n{' '.join(rng.sample(WORDS, 30))}\n\n" for part in range(50)
        )
        for file in range(count)
    }


@pytest.fixture(autouse=True)
def small_is_large(monkeypatch, word_models):
    monkeypatch.setattr(rows, "SHORTEST_RANGE", 3)
    monkeypatch.setattr(word_models, "width", 128)
    monkeypatch.setattr(nearest, "INDEXED_ROWS", 600)
    monkeypatch.setattr(nearest, "PARTITION_ROWS", 200)
    monkeypatch.setattr(nearest, "EXACT_PASSAGES", 50)
    monkeypatch.setattr(store_module, "HELD_ROWS", 0)


@pytest.fixture(params=[None, "en"], ids=["quick", "stronger"])
def language(request):
    return request.param


def index_of(assistant, language):
    store = assistant._service.store
    vectors = store.manifest().by_language[language] if language else store.manifest().vectors
    found = store.table_at(vectors.table, vectors.version).list_indices()
    return [(each.name, each.num_unindexed_rows) for each in found if each.columns == ["vector"]]


def nearest_to(assistant, user, word, language, limit=10):
    box = assistant._service.toolbox(user)
    reader = box.reader.by_language(box.models)[language] if language else box.reader
    return [(passage.id, round(cosine, 4)) for passage, _, cosine in reader.by_meaning(box.models, word, limit)]


def test_the_index_is_built_when_the_table_is_large_kept_up_and_trained_anew_when_it_doubles(
    write, assistant_with, language
):
    assistant, seen = assistant_with(), []
    for start, count in ((0, 4), (100, 10), (200, 2), (300, 14)):
        write(notes("open", start, count))
        assistant.index()
        seen.append(index_of(assistant, language))
    assert seen[0] == []
    (first, loose), (same, still_loose), (last, _) = (each for (each,) in seen[1:])
    assert (same, loose, still_loose) == (first, 0, 0)
    assert last != first


@pytest.mark.parametrize("user", [None, "sam", "mei"])
def test_it_finds_what_an_exact_search_finds_and_nothing_hidden_or_deleted(
    write, assistant_with, monkeypatch, user, language
):
    folder = write(notes("closed", 0, 20) | notes("open", 100, 4))
    assistant = assistant_with(RULES)
    assistant.index()
    (folder / "open/100.md").unlink()
    assistant.index()
    assert index_of(assistant, language)
    questions = [" ".join(random.Random(seed).sample(WORDS, 30)) for seed in range(20)]
    found = [hit for text in questions for hit in nearest_to(assistant, user, text, language)]
    monkeypatch.setattr(nearest, "EXACT_PASSAGES", 10**9)
    exact = [hit for text in questions for hit in nearest_to(assistant, user, text, language)]
    assert len(set(found) & set(exact)) >= 0.95 * len(exact) == 190
    seen = {None: {"open", "closed"}, "sam": {"open"}, "mei": {"closed"}}[user]
    assert {name.partition("/")[0] for name, _ in found} == seen
    assert not [name for name, _ in found if name.startswith("open/100")]


@pytest.mark.parametrize("user", [None, "sam", "mei"])
def test_a_table_held_in_memory_gives_what_the_engine_gives(write, assistant_with, monkeypatch, user):
    folder = write(notes("closed", 0, 3) | notes("open", 100, 3))
    assistant = assistant_with(RULES)
    assistant.index()
    (folder / "open/100.md").unlink()
    assistant.index()
    store, question = assistant._service.store, " ".join(WORDS[:200])
    vectors = store.manifest().vectors

    def cosines():
        return dict(nearest_to(assistant, user, question, None, limit=500))

    def windows():
        reader = assistant._service.toolbox(user).reader
        places, own = reader.windows_of(reader.passages(next(iter(reader.sources)))[:3])
        return sorted((passage.id, span, row) for (passage, span), row in zip(places, own.tolist(), strict=True))

    assert not store.held_at(vectors.table, vectors.version)
    by_engine, engines_windows = cosines(), windows()
    monkeypatch.setattr(store_module, "HELD_ROWS", 10_000)
    store._held.clear()
    assert store.held_at(vectors.table, vectors.version)
    assert cosines() == pytest.approx(by_engine, abs=2e-4)
    assert windows() == engines_windows != []
    assert len(by_engine) == {None: 250, "sam": 100, "mei": 150}[user]


def test_the_windows_of_some_passages_are_found_by_an_index_and_not_by_a_scan(write, assistant_with):
    write(notes("open", 0, 4))
    assistant = assistant_with()
    assistant.index()
    store = assistant._service.store
    for vectors in (store.manifest().vectors, store.manifest().by_language["en"]):
        query = store.table_at(vectors.table, vectors.version).search().where(rows.among("uid", [1, 2, 3, 40, 45]))
        assert "ScalarIndexQuery" in query.explain_plan()
