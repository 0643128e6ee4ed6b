from datetime import UTC, datetime

import pytest
from support import write

from wikimem import WikimemError
from wikimem.agent.redaction import redact
from wikimem.agent.sources.files import read_conversations

CHAT = """\
{"id": 1, "time": "2026-03-02T09:00:00+09:00", "speaker": "지우", "text": "회고는\u2028금요일"}

{"text": "네"}
"""


def messages(folder, name, content):
    (conversation,) = read_conversations(write(folder, name, content))
    return conversation.messages


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_read_as_the_clean_file(tmp_path, encoding, newline):
    text = CHAT.replace("\u2028", " ")
    saved = text.replace("\n", newline).encode(encoding)
    assert messages(tmp_path, "a.jsonl", saved) == messages(tmp_path, "b.jsonl", text)


def test_only_text_is_required_and_a_missing_id_is_a_hash(tmp_path):
    first, second = messages(tmp_path, "chat.txt", CHAT)
    assert (first.id, first.speaker, first.time) == ("1", "지우", datetime(2026, 3, 2, tzinfo=UTC))
    assert (second.text, second.speaker, second.time, len(second.id)) == ("네", "", None, 10)


def test_ids_that_pages_already_cite_stay_the_same(tmp_path):
    (said,) = messages(tmp_path, "a.jsonl", '{"time": "2026-03-02T09:00:00+09:00", "speaker": "Bo", "text": "Hi"}')
    (noted,) = messages(tmp_path, "a.md", "# Office\n\nTea is at four.\n")
    assert (said.id, noted.id) == ("19b6fa4c50", "0ddf683e3f")


@pytest.mark.parametrize("time", ['"2026-03-02T00:00:00Z"', "1772409600", '"1772409600.000200"', "1772409600000"])
def test_times_in_the_usual_spellings(tmp_path, time):
    (message,) = messages(tmp_path, "a.jsonl", f'{{"text": "x", "time": {time}}}')
    assert message.time == datetime(2026, 3, 2, tzinfo=UTC)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('{"text": "open"\n{"text": "next"}', "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"words": "x"}', 'no "text"'),
        ('{"text": ["x"]}', '"text" is not a string'),
        ('{"text": "x", "time": "01/02/2026"}', "day or the month first"),
        ('{"text": "x", "time": "last week"}', "ISO 8601"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    with pytest.raises(WikimemError, match=rf"a\.jsonl, line 2: .*{cause}"):
        messages(tmp_path, "a.jsonl", f'{{"text": "fine"}}\n{line}\n')


def test_a_note_gives_its_date_speakers_and_headings(tmp_path):
    note = "# Sync\nDate: 2026-03-02\n\nPresent: Ana, Bo\n\n"
    note += "## Launch\n- Ana: too soon\n- Budget: 5k\n- Decided:\n  - May\n"
    read = messages(tmp_path, "sync.md", note + "\n```\ncode\n```\n")
    assert [(message.speaker, message.text, message.headings) for message in read] == [
        ("Ana", "too soon", ("Sync", "Launch")),
        ("", "Budget: 5k", ("Sync", "Launch")),
        ("", "May", ("Sync", "Launch", "Decided:")),
    ]
    assert {message.time for message in read} == {datetime(2026, 3, 2, tzinfo=UTC)}


def test_pasted_colour_codes_and_no_break_spaces_are_not_content(tmp_path):
    assert messages(tmp_path, "a.md", "-\xa0Tea\xa0is \x1b[32mat four\x1b[0m\n")[0].text == "Tea is at four"


def test_a_text_note_is_read_by_the_line_unless_it_is_wrapped(tmp_path):
    wrapped = "The car is serviced every April at the garage behind the old railway\nstation."
    read = messages(tmp_path, "n.txt", f"치과는 한빛치과\n보험은 5월 갱신\n{wrapped}")
    assert [message.text for message in read] == ["치과는 한빛치과", "보험은 5월 갱신", wrapped.replace("\n", " ")]


def test_a_note_keeps_a_secret_beside_the_words_that_mark_it(tmp_path):
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + ("Ab1x" * 16 + "\n") * 3 + "Zq9=\n-----END RSA PRIVATE KEY-----"
    note = f"# Accounts\n\n- password: swordfish\n- password: hunter2\n- password: tulip99\n\n{key}\n"
    cleaned = [redact(message.text)[0] for message in messages(tmp_path, "a.md", note)]
    assert cleaned == ["password: [secret removed]"] * 3 + ["[secret removed]"]
