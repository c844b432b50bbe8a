import pytest

FILES = {
    "old.md": "---\neffective_from: 2021-01-01\n---\n# Travel\n\nThe hotel limit is 400 yuan a night.",
    "new.md": "---\neffective_from: 2023-03-01\nsupersedes: old.md\n---\n# Travel\n\nThe hotel limit is 500 yuan.",
    "audit.md": "---\neffective_from: 2023-01-01\n---\n# Audit of 2022\n\nThe 2022 audit found a leaking roof.",
}


def test_a_year_in_a_question_about_a_table_stays_a_filter(assistant_of):
    answer = assistant_of(FILES | {"hotels.csv": "hotel,day\nRitz,2022-05-01\nInn,2024-05-01"}).ask(
        "How many hotels in 2022?"
    )
    assert (answer.queries[0].rows, "in force" in answer.text) == ([[1]], False)


@pytest.mark.parametrize(
    ("question", "as_of", "source", "day"),
    [
        ("What was the hotel limit in 2022?", None, "old.md", "2022-12-31"),
        ("What was the hotel limit on 3 February 2023?", None, "old.md", "2023-02-03"),
        ("What is the hotel limit?", None, "new.md", None),
        ("What was the hotel limit in 2022?", "2024-01-01", "new.md", None),
        ("What did the 2022 audit find?", None, "audit.md", None),
    ],
)
def test_a_question_that_names_a_past_day(assistant_of, question, as_of, source, day):
    answer = assistant_of(FILES).ask(question, as_of=as_of)
    assert {each.source for each in answer.citations} <= {source}
    assert answer.citations or as_of
    assert (f"in force on {day}" in answer.text) if day else ("not today's" not in answer.text)
