"""Mail, chat and logs."""

import json
import random
from email.message import EmailMessage

import pytest

from groundwell.core.errors import Unreadable


def letter(sender, subject, body, hour=9, **headers):
    message = EmailMessage()
    for name, value in {"From": sender, "Subject": subject, "Date": f"2 Jan 2026 {hour}:00 +0000", **headers}.items():
        message[name.replace("_", "-")] = value
    message.set_content(body)
    return message


def mailbox(*messages):
    return b"".join(b"From a@example.com Fri Jan  2 09:00:00 2026\n" + bytes(m) + b"\n" for m in messages)


def outline(document):
    return [(block.level, block.text) for block in document.blocks if not block.text.startswith("From: ")]


def test_a_mailbox_is_read_by_thread_and_quotes_once(load):
    reply = "Yes, 40.\n\n> Can we raise\n> the limit?\n\n> Never seen here."
    content = mailbox(
        letter("Bob <b@example.com>", "Approved", reply, 11, In_Reply_To="<1@x>"),
        letter("c@example.com", "Lunch", "From noon on.", 10),
        letter("Ann <a@example.com>", "Limit", "Can we raise the limit?", Message_ID="<1@x>"),
        letter("Ann <a@example.com>", "回复: Limit", "谢谢", 12),
    )
    assert outline(load("a.mbox", content)) == [
        (1, "Limit"),
        (2, "Ann, 2026-01-02 09:00"),
        (0, "Can we raise the limit?"),
        (2, "Bob, 2026-01-02 11:00"),
        (0, "Yes, 40."),
        (0, "> Never seen here."),
        (2, "Ann, 2026-01-02 12:00"),
        (0, "谢谢"),
        (1, "Lunch"),
        (2, "c@example.com, 2026-01-02 10:00"),
        (0, "From noon on."),
    ]


def test_html_and_attachments(load, records):
    message = letter("a@example.com", "Prices", "See HTML.")
    message.add_alternative("<p>New prices are <b>attached</b>.</p>", subtype="html")
    message.add_attachment(b"item,price\nTea,4\n", "text", "csv", filename="../prices.csv")
    message.add_attachment(b"PK", "application", "zip", filename="old.zip")
    message.add_attachment(letter("b@example.com", "Earlier", "Tea was 3."))
    document = load("a.eml", bytes(message))
    assert {(0, "New prices are attached."), (0, "Tea was 3.")} < set(outline(document))
    assert [(table.shape.part, records(table)) for table in document.tables] == [
        ("prices", [{"item": "Tea", "price": 4}])
    ]
    assert document.notes[0].startswith('Attachment "old.zip" is not read.')


def test_mail_that_names_too_narrow_an_encoding(load):
    head = b"From: a@example.com\r\nSubject: =?gb2312?B?1uzpRg==?=\r\nContent-Type: text/plain; charset=gb2312\r\n\r\n"
    start = "朱镕说，" + "出差的费用" * 5 + "报"
    document = load("a.eml", head + f"{start}\r\n销。".encode("gbk"))
    assert (document.title, document.blocks[-1].text, document.notes) == ("朱镕", f"{start}销。", ())


def test_mail_refusals(load):
    with pytest.raises(Unreadable, match="no e-mail"):
        load("a.mbox", "Just words.")
    with pytest.raises(Unreadable, match="nested"):
        load("a.eml", "From: a@example.com\nContent-Type: message/rfc822\n\n" * 2000)


def test_slack_threads(load):
    def said(user, seconds, text, **more):
        return {"type": "message", "user": user, "ts": f"{1767344400 + seconds}.0001", "text": text, **more}

    thread = {"thread_ts": "1767344400.0001"}
    messages = [
        said("U1", 0, "Is <https://example.com/a|the fix> out?", user_profile={"real_name": "Ann"}, **thread),
        said("U2", 30, "joined", subtype="channel_join"),
        said("U2", 60, "Lunch &amp; tea?"),
        said("U2", 120, "Yes <@U1>", **thread),
        said("U1", 180, "", attachments=[{"text": "At noon"}]),
    ]
    document = load("2026-01-02.json", json.dumps(messages))
    assert (document.title, document.tables) == ("#files", ())
    assert [block.text for block in document.blocks if not block.level] == [
        "[2026-01-02 09:00] Ann: Is the fix (https://example.com/a) out?\n[2026-01-02 09:02] U2: Yes @Ann",
        "[2026-01-02 09:01] U2: Lunch & tea?\n[2026-01-02 09:03] Ann: At noon",
    ]


def test_slack_with_half_an_emoji_and_odd_members(load):
    message = {"type": "message", "ts": "1767344400.1", "text": "cut \ud83d 😀", "files": [None], "user_profile": "x"}
    assert load("a.json", json.dumps([message])).blocks[-1].text.endswith("cut \ufffd 😀")


STYLES = [
    "[{time}] {name}: {text}",
    "[{time}] <{name}> {text}",
    "1/2/26, {time}\u202fAM - {name}: {text}",
    "\u200e[02.01.26, {time}:07] {name}: {text}",
    "{name} ({time}): {text}",
    "{name} 2026-01-02 {time}:07\n{text}\n",
    "2026-01-02 {time}:07 {name}(10001)\n{text}\n",
]


@pytest.mark.parametrize("style", STYLES)
def test_chat_is_cut_where_it_pauses(load, style):
    said = [("9:00", "Ann Lee", "Is it out?"), ("9:20", "邵雨桐", "好了"), ("11:00", "Ann Lee", "Lunch?")]
    first, second, third = (style.format(time=time, name=name, text=text) for time, name, text in said)
    document = load("a.txt", f"#ops\n\n--- 2 January 2026 ---\n{first}\n{second}\n{third}")
    assert document.title == "#ops"
    assert outline(document)[1:] == [(1, "2 January 2026"), (0, f"{first}\n{second}".strip()), (0, third.strip())]


def test_a_timetable_keeps_its_headings(load):
    hours = "Hours\n=====\n\nMonday 9:00\nTuesday 9:00\nFriday 10:00\n"
    assert load("a.txt", hours).blocks[0].kind == "heading"


def test_a_log_is_cut_between_entries(load):
    lines = [f"2026-01-02 09:00:{n:02} \x1b[32mINFO\x1b[0m served request {n}" for n in range(60)]
    trace = "2026-01-02 09:00:15 ERROR failed\nTraceback (most recent call last):\n" + "  File a.py\n" * 30 + "KeyError"
    blocks = load("app.log.1", "\n".join([*lines[:15], trace, *lines[15:]])).blocks
    assert (blocks[1].line, blocks[1].text[: len(trace)]) == (16, trace)
    assert blocks[0].text.startswith("2026-01-02 09:00:00 INFO served")


def jumbled_chat(seed):
    r = random.Random(seed)
    texts = [
        "ok",
        "",
        "2026-01-02",
        "a: b",
        "好的\n\n再见",
        "12:30",
        "\x0c",
        "[99:99] x: y",
        "٣:٤٥ a: b",
        "\u2028",
        "---",
    ]
    style, lines = r.choice(STYLES), ["Chat"]
    for _ in range(r.randrange(25)):
        time = f"{r.randrange(26)}:{r.randrange(62):02}"
        line = style.format(time=time, name=r.choice(["Ann", "邵", "a b", "", "7"]), text=r.choice(texts))
        lines.append(r.choice([line, line, line, line[r.randrange(len(line)) :], r.choice(texts)]))
    return "\n".join(lines)


@pytest.mark.parametrize("name", ["a.txt", "a.log"])
def test_any_chat_keeps_its_words_and_lines(load, name):
    for seed in range(100):
        text = jumbled_chat(seed)
        blocks = load(name, text.encode("utf-8-sig")).blocks
        assert [c for block in blocks for c in block.text if c.isalnum()] == [c for c in text if c.isalnum()], seed
        assert all(block.text.split("\n")[0] in text.split("\n")[block.line - 1] for block in blocks), seed


def test_attached_secrets_are_not_read(load):
    message = letter("ops@example.com", "Access", "As asked.")
    armour = "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F\n\n"
    message.add_attachment(armour + "A" * 64, filename="key.txt")
    message.add_attachment("password: hunter2", filename="secrets.yaml")
    document = load("a.eml", bytes(message))
    assert not [block for block in document.blocks if "AAAA" in block.text or "hunter2" in block.text]
    assert len(document.notes) == 2
