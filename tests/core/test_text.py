import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundwell.core.text.names import mentions, opening_name
from groundwell.core.text.normal import fold, language_of, one_line, width
from groundwell.core.text.sentences import sentences
from groundwell.core.text.terms import content_words, query_terms, terms


def cut(text, limit=400):
    return [text[start:end] for start, end in sentences(text, limit)]


def test_folding_joins_scripts_widths_cases_and_accents():
    assert fold("報銷ＡＢ１２ Céloron") == fold("报销ab12 celoron")


def test_line_wraps_do_not_split_chinese_words():
    assert one_line("差旅报\r\n销 and\nmore") == "差旅报销 and more"


@pytest.mark.parametrize(
    ("text", "language"),
    [("How many?", "en"), ("A3066 的 shipment 出了什么问题", "zh"), ("What does 年假 mean in the staff guide?", "en")],
)
def test_language_follows_most_of_the_words(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("所得税", "个人所得税法"),
        ("税", "个人所得税法"),
        ("报销", "差旅報銷"),
        ("kubernetes", "部署在Kubernetes上"),
        ("user name", "get_user_name"),
        ("getUserName", "get_user_name"),
        ("SKU-1234", "sku 1234 is SKU1234"),
        ("1836", "1,836 baskets"),
        ("IT", "ask IT"),
        ("C++", "written in C++."),
        ("refunds", "refunded"),
    ],
)
def test_a_query_finds_other_spellings(query, text):
    assert set(query_terms(query)) <= set(terms(text))


def test_question_words_are_not_content():
    assert [word.text for word in content_words("What is the 退款期限是多少 for orders?")] == ["退款", "期限", "orders"]


def test_sentences_end_at_stops_but_not_at_abbreviations():
    text = "Dr. J. Smith paid 3.5 in the U.S. Army store. It was cheap!\n\n1. First item\n2. 第二项。再一句？"
    assert cut(text) == [
        "Dr. J. Smith paid 3.5 in the U.S. Army store.",
        "It was cheap!",
        "1. First item",
        "2. 第二项。",
        "再一句？",
    ]


@given(st.text(alphabet="ab C.,;\n。中文，1", max_size=300), st.integers(10, 60))
def test_sentences_lose_nothing_and_stay_near_the_limit(text, limit):
    parts = cut(text, limit)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(width(part) <= 2.5 * limit for part in parts)


def test_mentions_are_names_codes_and_identifiers():
    found = mentions(
        "The Bank of England wrote to Anna Strong's lawyer about order A1042 and max_retries. 由「永晴工坊」处理。"
    )
    assert {"Bank of England", "England", "Anna Strong", "A1042", "max_retries", "永晴工坊"} <= set(found)
    assert "The" not in found


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("**Oona Whitlock** is our officer.", "Oona Whitlock"),
        ("Ada Lovelace (1815) was a mathematician.", "Ada Lovelace"),
        ("沈知遥，采购经理。", "沈知遥"),
        ("It is late.", None),
        ("Orders placed before noon are sent.", None),
    ],
)
def test_a_paragraph_is_about_the_name_that_opens_it(text, name):
    assert opening_name(text) == name


def test_a_chinese_word_broken_by_a_line_end_is_one_term():
    assert "报销" in terms("差旅报\n销上限")


def test_a_classifier_is_no_part_of_its_noun():
    assert [word.text for word in content_words("一封信")] == ["信"]
