from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundwell.core.models import cache
from groundwell.core.models.library import Models
from groundwell.core.models.runtimes import TorchRuntime
from groundwell.core.models.scale import levels_of, likeness, probe_words, usual_levels
from groundwell.core.models.vocabulary import PICKED_CHARACTERS, Vocabulary
from groundwell.core.settings import ModelSettings

TEXTS = ["Refunds take five working days.", "退款需要五个工作日。", "The cellar floor is damp."]


@pytest.mark.slow
def test_the_exported_embedder_agrees_with_sentence_transformers(models):
    stock = TorchRuntime("embedder", models.settings.embedder).embed(TEXTS, queries=False)
    cosines = (models.embed_passages(TEXTS) * stock).sum(axis=1) / np.linalg.norm(stock, axis=1)
    assert cosines.min() > 0.98


@pytest.mark.slow
def test_the_exported_reranker_agrees_with_sentence_transformers(models):
    query, texts = "How long do refunds take?", TEXTS[::2]
    stock = TorchRuntime("reranker", models.settings.english_reranker).score(query, texts)
    assert np.allclose(models.rerank(query, texts, english=True), stock, atol=0.7)


@pytest.mark.parametrize("english", [True, False])
def test_the_usual_levels_are_the_default_rerankers(models, english):
    runtime = models._ready("reranker", models.settings.english_reranker if english else models.settings.reranker)
    assert np.allclose(levels_of(runtime, english=english), usual_levels(english=english), atol=0.3)


def test_a_named_reranker_is_put_on_the_default_ones_scale(models, monkeypatch):
    default = models._ready("reranker", models.settings.english_reranker)
    shifted = SimpleNamespace(score=lambda *pair: [0.3 * logit + 5 for logit in default.score(*pair)])
    named = Models(ModelSettings(english_reranker="another"))
    monkeypatch.setattr(named, "_ready", lambda kind, name: shifted)
    ours, usual = (each.rerank("How long do refunds take?", TEXTS[::2], english=True) for each in (named, models))
    assert np.allclose(ours, usual, atol=0.3)


def test_a_named_embedder_finds_words_as_alike_as_the_default_one_does(models, monkeypatch):
    default, words = models._ready("embedder", models.embedder), ["buy", "purchase", "window", "rain", "电脑", "policy"]

    def crowded(texts, queries):
        vectors = default.embed(texts, queries=queries)
        vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.hstack([vectors, np.full((len(texts), 1), 1.5, np.float32)])

    named = Models(ModelSettings(embedder="another"))
    monkeypatch.setattr(named, "_ready", lambda kind, name: SimpleNamespace(embed=crowded))
    assert likeness(named.embed_words(words, "another")) > 0.7
    assert likeness(named.embed_words(probe_words())) == pytest.approx(
        likeness(models.embed_words(probe_words())), abs=0.06
    )
    ours, usual = named.embed_words(words), models.embed_words(words)
    assert np.allclose(ours[0] @ ours[1:].T, usual[0] @ usual[1:].T, atol=0.15)


def test_a_text_has_the_same_vector_in_any_company(models):
    assert np.array_equal(models.embed_passages(TEXTS)[0], models.embed_passages(TEXTS[:1])[0])


def test_text_past_the_models_window_still_counts(models):
    opening = "The meeting began on time and nothing was decided. " * 12
    plain, extended, topic = models.embed_passages(
        [opening, opening + "Oolong tea is steeped hot. " * 14, "oolong tea"]
    )
    assert extended @ topic > plain @ topic + 0.1


@pytest.fixture(scope="module")
def vocabularies(models):
    """One that picks its pieces, and one that has been used too much for that."""
    folder = cache.folder_of("reranker", models.settings.reranker)
    whole = Vocabulary(folder)
    whole.cutter(["x" * (PICKED_CHARACTERS + 1)])
    return Vocabulary(folder), whole


PARTS = [*TEXTS, " ", "\n", "</s>", "<mask>", "<unk>", "▁", "ﬁ１２", "naïve", "🦉", "𪚥", "報銷", "get_user_name"]


@given(
    st.lists(st.lists(st.sampled_from(PARTS) | st.text(max_size=6), max_size=5).map("".join), min_size=2, max_size=2)
)
def test_a_tokenizer_of_the_pieces_that_occur_cuts_as_the_whole_does(vocabularies, texts):
    picked, whole = (each.cutter(texts) for each in vocabularies)
    ours, theirs = (each.inputs(*(each.pieces(text, 20)[-1] for text in texts)) for each in (picked, whole))
    assert (ours, bool(picked.ids), whole.ids) == (theirs, True, None)


def test_running_a_model_leaves_no_id_and_no_reports_for_its_runtimes_maker(
    models, write, command, tmp_path, monkeypatch
):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    (home := tmp_path / "home").mkdir()
    folder = write({"a.md": "The office opens at nine."})
    done = command("ask", "-d", folder, "When does the office open?", HOME=str(home), XDG_CACHE_HOME=str(home))
    assert "opens at nine" in done.stdout
    assert list(home.rglob(".onnxruntime")) == []
