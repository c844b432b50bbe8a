from types import SimpleNamespace

import pytest

from groundwell.core.text.asking import without_chatter
from groundwell.tools.search.cascade import retrieve
from groundwell.tools.search.rerank import is_settled

FILLER = {f"other/{n}.md": f"# Note {n}\n\nThe kitchen rota for week {n} is on the wall." for n in range(8)}


@pytest.mark.parametrize(
    ("query", "source"),
    [
        ("prepaid label", "policies/refunds.md"),
        ("how much vacation do employees get", "hr/staff-guide.md"),
        ("how much PTO", "hr/staff-guide.md"),
        ("儲值卡遺失", "policies/会员制度.md"),
        ("乌龙茶能泡几次", "notes/沖泡指南.md"),
        ("软件", "notes/沖泡指南.md"),
        ("网站为什么宕机", "notes/website-outage.md"),
        ("What temperature of water for green tea?", "notes/沖泡指南.md"),
        ("HF-20931", "team/供应商.md"),
    ],
)
def test_the_best_result(shop, query, source):
    assert shop.search(query).results[0].source == source


@pytest.mark.parametrize(
    ("files", "query", "link"),
    [
        (
            {"a.md": "The boiler repair was given to Marta Quill.", "b.md": "# Marta Quill\n\nBorn in Oslo in 1970."},
            "Where is the person doing the boiler repair from?",
            "Marta Quill",
        ),
        (
            {"a.md": "锅炉的维修交给了恒岳机电。", "b.md": "# 恒岳机电\n\n总部设在宁波，创办于1998年。"},
            "修锅炉的那家公司在哪个城市？",
            "恒岳机电",
        ),
        (
            {"a.md": "The boiler repair is logged as JOB-4471.", "b.md": "JOB-4471 was closed after a fee of 300."},
            "What did the boiler repair cost?",
            "JOB-4471",
        ),
        (
            {"a.md": "The boiler repair follows [these steps](b.md).", "b.md": "Shut the valve, then drain the tank."},
            "What comes first in a boiler repair?",
            "b.md",
        ),
    ],
    ids=["name", "chinese name", "code", "hyperlink"],
)
def test_a_hop_reaches_the_next_source_and_shows_its_path(assistant_of, files, query, link):
    first, second = assistant_of(FILLER | files).search(query).results[:2]
    assert (first.source, second.source) == ("a.md", "b.md")
    assert [(hop.id, hop.link) for hop in second.via] == [(first.id, link)]


def test_copies_fold_but_passages_that_differ_in_a_figure_or_name_do_not(assistant_of):
    text = "# {}\n\nThe night rate is {} an hour."
    files = {
        "a.md": text.format("North", 12),
        "copy.md": text.format("NORTH", 12).replace("rate ", "rate\n"),
        "raised.md": text.format("North", 1.2),
        "south.md": text.format("South", 12),
    }
    hits = assistant_of(files).search("night rate").results
    assert sorted(sorted([hit.source, *(hit.also_in or [])]) for hit in hits) == [
        ["a.md", "copy.md"],
        ["raised.md"],
        ["south.md"],
    ]


def test_source_narrows_before_ranking(shop):
    (best,), (narrowed,) = (shop.search("refund", source=each, limit=1).results for each in (None, "stores/*.md"))
    assert (best.source.startswith("stores/"), narrowed.source.startswith("stores/")) == (False, True)


def test_rank_fusion_is_a_setting(assistant_of):
    files = FILLER | {"groundwell.toml": '[search]\nfusion = "rrf"', "a.md": "The boiler is serviced in May."}
    assert assistant_of(files).search("When is the boiler serviced?").results[0].source == "a.md"


@pytest.mark.parametrize(
    "query", ['"quoted phrase"', "a AND -b OR title:*", "'); DROP TABLE passages; --", "？？", "\0"]
)
def test_a_query_is_only_text(shop, query):
    assert len(shop.search(query, limit=3).results) == 3


@pytest.mark.parametrize(
    ("chatty", "bare"),
    [
        ("Hi there, could you please tell me the hotel limit? Thanks!", "the hotel limit?"),
        ("你好，请问一下年假有几天？谢谢", "年假有几天？"),
        ("history of tea", "history of tea"),
    ],
)
def test_chatty_wording_is_dropped(chatty, bare):
    assert without_chatter(chatty) == bare


def test_a_common_identifier_is_no_link_but_a_rare_one_is(assistant_of):
    others = {"steps.py": "".join(f"def step_{n}(x):\n    return Response(None)\n" for n in range(9))}
    files = {
        "boiler.py": 'def drain():\n    """Drains the boiler into a Response."""\n    return shut_valve(None)\n',
        "valve.py": "def shut_valve(x):\n    return 4\n",
        "response.py": "class Response:\n    pass\n",
    }
    assistant = assistant_of(files | others)
    assistant.index()
    found = retrieve(assistant._service.toolbox(None), "Which valve class does drain return?", 5).candidates
    assert {each.link.name for each in found if each.link} == {"shut_valve"}


def test_without_a_limit_hits_are_excerpts_that_fetch_completes(assistant_of):
    rota = [f"Shelf {n} of the boiler room is dusted in week {n} by whoever is on the rota." for n in range(20)]
    text = "\n".join([*rota[:17], "The boiler is drained through the red valve.", *rota[17:]])
    assistant = assistant_of({f"{n}.md": f"# Site {n}\n\n{text}" for n in range(5)})
    query = "Which valve drains the boiler?"
    short, whole = assistant.search(query), assistant.search(query, limit=5)
    assert len(short.model_dump_json(exclude_none=True)) < len(whole.model_dump_json(exclude_none=True)) / 2
    for hit in short.results:
        first, last = hit.lines
        assert hit.partial
        assert "red valve" in hit.text
        assert hit.text.strip("…\n").endswith("\n".join(text.split("\n")[first - 3 : last - 2]))
        assert text in assistant.fetch(hit.id).text
    assert "fetch" in short.notes[-1]
    assert all(text in hit.text and not hit.partial for hit in whole.results)
    assert all(text in node.text for node in assistant.as_retriever().retrieve(query))


def test_an_excerpt_of_code_has_its_signature(assistant_of):
    steps = [f"    level_{n} = measure(tank, {n}) + offset * {n} - margin_of_error" for n in range(70)]
    lines = ["def service(", "    tank, offset,", "):", *steps[:66], "    open_red_valve()", *steps[66:]]
    best = assistant_of({"a.py": "\n".join(lines)}).search("when is the red valve opened").results[0]
    heading, signature, *shown = best.text.removesuffix("\n…").split("\n")
    assert (heading, signature) == ("service", "def service(tank, offset): …")
    assert shown == lines[best.lines[0] - 1 : best.lines[1]]
    assert "    open_red_valve()" in shown


@pytest.mark.parametrize(
    ("fused", "limit", "settled"),
    [
        ([0.9, 0.1, 0.01], 2, True),
        ([0.9], 5, True),
        ([], 5, False),
        ([0.4, 0.01, 0.001], 2, False),
        ([0.9, 0.5, 0.01], 2, False),
        ([0.9, 0.1, 0.09], 2, False),
        ([0.9, 0.1, 0.01], 10, False),
    ],
)
def test_a_ranking_is_settled_when_neither_its_leader_nor_its_members_are_in_doubt(fused, limit, settled):
    assert is_settled([SimpleNamespace(fused=each) for each in fused], limit) is settled


def test_a_settled_search_reads_only_its_leader_and_an_answer_reads_on(shop, models, monkeypatch):
    box, read, rerank = shop._service.toolbox(None), [], models.rerank

    def counted(query, texts, **options):
        read.extend(texts)
        return rerank(query, texts, **options)

    monkeypatch.setattr(models, "rerank", counted)
    counts, leaders = [], set()
    for ranking_only in (True, False):
        read.clear()
        leaders.add(retrieve(box, "prepaid label", 5, ranking_only=ranking_only).candidates[0].passage.source)
        counts.append(len(set(read)))
    assert leaders == {"policies/refunds.md"}
    assert 0 < counts[0] < counts[1]


def test_the_words_of_a_formal_term_do_not_count_when_they_stand_apart(assistant_of):
    pay = "# Hours\n\nSunday shifts are paid at one and a half times the usual rate."
    assistant = assistant_of({"hours.md": pay})
    assert assistant.ask("how much pto do we get").status == "declined"
    (assistant._service.folder / "leave.md").write_text("# Leave\n\nStaff have 27 days of paid time off a year.")
    assistant.index()
    assert "27 days" in assistant.ask("how much pto do we get").text
