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


@pytest.mark.parametrize("time", ['"2026-03-02T00:00:00Z"', "1772409600", '"1772409600.000200"', "1772409600000"])
def test_times_in_the_usual_spellings(tmp_path, time):
    (message,) = messages(tmp_path, "a.jsonl", f'{{"text": "x", "time": {time}}}')
    assert message.time == datetime(2026, 3, 2, tzinfo=UTC)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"body": "x"}', 'no "text"'),
        ('{"text": ["x"]}', '"text" is not a string'),
        ('{"text": "x", "time": "01/02/2026"}', "neither ISO 8601"),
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


def test_a_json_array_is_named_as_one(tmp_path):
    with pytest.raises(WikimemError, match="JSON array"):
        messages(tmp_path, "a.json", '[\n{"text": "x"}\n]')


def test_a_text_note_is_read_by_the_line_unless_it_is_wrapped(tmp_path):
    wrapped = "The car is serviced every April at the garage behind the old railway\nstation."
    read = messages(tmp_path, "n.txt", f"치과는 한빛치과\n보험은 5월 갱신\n{wrapped}")
    assert [message.text for message in read] == ["치과는 한빛치과", "보험은 5월 갱신", wrapped.replace("\n", " ")]


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("the password is hunter2", "hunter2"),
        ("password: swordfish", "swordfish"),
        ("비밀번호는 qwer1234!입니다", "qwer1234!"),
        ("비번 Zx9!kQ27p 로 들어가세요", "Zx9!kQ27p"),
        ("the pw for the staging box is Tr0ut-River-88, enjoy", "Tr0ut-River-88"),
        ("postgres://app:s3cr3t@db.example.com/x", "s3cr3t"),
        ("use " + "ghp_" + "a1B2" * 9, "ghp_" + "a1B2" * 9),
        ("DB_PASSWORD=abc123xyz", "abc123xyz"),
        ("주민번호 900101-1234567", "900101-1234567"),
    ],
)
def test_secrets_are_removed(text, secret):
    assert redact(text) == (text.replace(secret, "[secret removed]"), 1)
    assert redact(redact(text)[0])[1] == 0


@pytest.mark.parametrize(
    "text",
    [
        "The password is rotated every 90 days.",
        "Passwords live in 1Password.",
        "비밀번호는 12자 이상이어야 합니다",
        "The token is valid for 3600 seconds.",
        "The login page is https://example.com/Login2026",
        "The API key is in OPENAI_API_KEY.",
        "We pin Python3.11-Slim in the image.",
        "The spin is 1200rpm and the bypass is closed.",
    ],
)
def test_talk_about_secrets_is_left_alone(text):
    assert redact(text) == (text, 0)
