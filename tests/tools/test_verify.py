import pytest

RULE = "policies/refunds.md"
HOLD = "which can take up to 10 working days"


@pytest.mark.parametrize(
    ("text", "source", "quote", "supported", "reason"),
    [
        ("A fraud hold can take up to ten working days.", RULE, HOLD, True, "not judged"),
        ("欺诈审核的退款最多需要十个工作日。", RULE, HOLD, True, "not judged"),
        ("A refund on fraud hold is checked by the Payments desk.", RULE, None, True, "not judged"),
        ("A fraud hold can take 20 working days.", RULE, HOLD, False, "20"),
        ("A fraud hold is checked by Interpol.", RULE, HOLD, False, "Interpol"),
        ("A fraud hold is quick.", RULE, "is settled at once", False, "does not say"),
        ("Penguins enjoy swimming in icy oceans.", RULE, HOLD, False, "Most of what it says"),
        ("A refund on fraud hold is not checked by the Payments desk.", RULE, None, False, "negated"),
        ("Anything.", "policies/absent.md", None, False, "Nothing has the id"),
        ("There are 120 orders.", "data/orders.csv", "SELECT count(*) FROM orders", True, "query's result"),
        ("There are 121 orders.", "data/orders.csv", "SELECT count(*) FROM orders", False, "121"),
        ("There are 999 orders.", "data/orders.csv", "SELECT 999 FROM orders LIMIT 1", False, "999"),
        ("There are 999 orders.", "data/orders.csv", "SELECT 999", False, "does not read"),
        ("There are 120 refunds.", "data/refunds.csv", "SELECT count(*) FROM orders", False, "does not read"),
        ("There are 120 orders.", "data/orders.csv", None, False, "Give the SQL"),
    ],
)
def test_verdicts_without_an_llm(shop, text, source, quote, supported, reason):
    (verdict,) = shop.verify([{"text": text, "id": source, "quote": quote}]).verdicts
    assert (verdict.supported, reason in verdict.reason) == (supported, True), verdict.reason


def test_an_answers_own_citations_verify(shop):
    citations = shop.ask("Why has the refund for order T1042 not arrived?").citations
    claims = [{"text": "The refund is on fraud hold.", "id": each.id, "quote": each.quote} for each in citations]
    assert [verdict.supported for verdict in shop.verify(claims).verdicts] == [True, True]


@pytest.mark.parametrize(
    ("claim", "supported"),
    [
        ("The no-show fee is £350.", True),
        ("Missing an appointment costs you a no-show fee of £350.", True),
        ("The no-show fee is £150.", False),
        ("Records are kept for seven years after the last visit.", True),
        ("Records are kept for 7 years after the first visit.", False),
        ("Records are kept for 7 working years after the last visit.", False),
        ("兼職員工每年享有七天年假。", True),
        ("兼职员工每年享有14天年假。", False),
        ("兼职员工每月享有7天年假。", False),
    ],
)
def test_a_near_copy_with_one_word_changed_is_not_supported(assistant_of, claim, supported):
    text = "A late fee of £150 applies. The no-show fee is £350. Records are kept for 7 years after the last visit."
    assistant = assistant_of({"a.md": f"{text}\n\n# 年假\n\n全職員工每年享有14天年假。兼職員工每年享有7天年假。"})
    (verdict,) = assistant.verify([{"text": claim, "id": "a.md"}]).verdicts
    assert verdict.supported == supported, verdict.reason
