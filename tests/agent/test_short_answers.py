import pytest

from groundwell.core.models.reader import FidReader

FILES = {
    "ferry.md": "# Harbour ferry\n\nThe harbour ferry is captained by Ines Marlow. It sails every hour.",
    "渡轮.md": "# 渡轮票价\n\n渡轮的单程票价是12元。",
}
QUESTION = "Who captains the harbour ferry?"


@pytest.fixture(scope="module")
def assistant(open_assistant, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ferry")
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "tickets.md").write_text("# Ferry tickets\n\nTickets for the harbour ferry are sold on the quay.")
    with open_assistant(folder, reader="fid:google/flan-t5-small") as opened:
        yield opened


def test_a_short_answer_leads_and_cites_its_sentence(assistant):
    answer = assistant.ask(QUESTION)
    assert answer.text.startswith("Short answer: Ines Marlow [1]")
    assert "captained by Ines Marlow" in answer.citations[0].quote


@pytest.mark.parametrize("invented", ["Captain Nemo", "yes"])
def test_one_that_no_passage_holds_is_dropped_and_the_quotes_stay(assistant, monkeypatch, invented):
    monkeypatch.setattr(FidReader, "answer", lambda *_: invented)
    answer = assistant.ask(QUESTION)
    assert "Short answer" not in answer.text
    assert "captained by Ines Marlow" in answer.text


def test_it_says_that_it_reads_only_english(assistant):
    answer = assistant.ask("渡轮的单程票价是多少？")
    assert "12元" in answer.text
    assert "英文" in answer.text
