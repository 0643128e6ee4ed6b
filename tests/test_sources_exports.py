"""Slack exports, and folders and archives of any kind."""

import io
import json
import zipfile

import pytest
from support import write

from wikimem import WikimemError
from wikimem.agent.sources.files import MOST_BYTES, Selection, read_conversations, read_data

ASKED, ANSWERED = "1777852800.000100", "1777939200.000200"


def post(ts, user, text, **more):
    return {"type": "message", "ts": ts, "user": user, "text": text, **more}


SLACK = {
    "users.json": [
        {"id": "U1", "name": "jiwoo", "tz": "Asia/Seoul", "profile": {"display_name": "", "real_name": "지우"}},
        {"id": "U2", "name": "tom", "tz_offset": -25200, "profile": {"display_name": "Tom"}},
        {"id": "U3", "name": "reminders", "is_bot": True},
    ],
    "channels.json": [{"id": "C1", "name": "기획"}, {"id": "C2", "name": "ops"}, {"id": "C3", "name": "quiet"}],
    "groups.json": [{"id": "G1", "name": "leads"}],
    "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
    "integration_logs.json": [{"text": "not a message"}],
    "기획/2026-05-04.json": [
        post("1777852700.000100", "U2", "<@U2> has joined the channel", subtype="channel_join"),
        post(ASKED, "U2", "<!here> <@U1> is R&amp;D in <#C2> or <#G1>? &lt;@U1&gt;", thread_ts=ASKED),
        post("1777852900.000100", "U3", "Standup in five minutes"),
        post("1777852901.000100", "U2", "Build passed", bot_id="B1"),
        post("1777852902.000100", "U2", "", subtype="file_share"),
        post("1777852903.000100", "USLACKBOT", "This message was deleted.", subtype="tombstone"),
    ],
    "기획/2026-05-05.json": [
        post(
            ANSWERED,
            "U1",
            "<https://example.com/a?b=1&amp;c=2|문서> 보세요",
            thread_ts=ASKED,
            subtype="thread_broadcast",
        ),
        post("1777939300.000100", "W9", "<mailto:bo@example.com|bo@example.com>", user_profile={"real_name": "Guest"}),
    ],
    "ops/2026-05-04.json": [post(ASKED, "U1", "in ops")],
    "leads/2026-05-04.json": [post(ASKED, "U1", "among leads")],
    "D1/2026-05-04.json": [post(ASKED, "U1", "between us")],
    "unlisted/2026-05-04.json": [post(ASKED, "U1", "who knows")],
    "__uploads/F1/salaries.txt": "Shared in a private channel.",
}


def as_text(content):
    return content if isinstance(content, str | bytes) else json.dumps(content)


def packed(files, inside="", method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(inside + name, as_text(content))
    return data.getvalue()


def unpacked(files, folder):
    for name, content in files.items():
        write(folder, name, as_text(content))
    return folder


def origins(conversations):
    return sorted(conversation.origin for conversation in conversations)


def test_slack_gives_people_s_words_with_names_and_threads():
    (channel,) = read_data(packed(SLACK), "stdin", Selection(channels=("#기획",)))
    assert [(m.id, m.speaker, m.text, m.thread) for m in channel.messages] == [
        (ASKED, "Tom", "@here @지우 is R&D in #ops or #G1? <@U1>", None),
        (ANSWERED, "지우", "문서 (https://example.com/a?b=1&c=2) 보세요", ASKED),
        ("1777939300.000100", "Guest", "bo@example.com", None),
    ]
    times = [message.time.isoformat() for message in channel.messages[:2]]
    assert times == ["2026-05-03T17:00:00-07:00", "2026-05-05T09:00:00+09:00"]


@pytest.mark.parametrize(
    ("selection", "read"),
    [
        (Selection(), ["#ops", "#기획"]),
        (Selection(private=True), ["#leads", "#ops", "#unlisted", "#기획", "DM: 지우, Tom"]),
        (Selection(channels=("LEADS", "C2")), ["#leads", "#ops"]),
        (Selection(channels=("ops",), private=True), ["#ops"]),
        (Selection(channels=("quiet",)), []),
    ],
)
def test_private_channels_are_read_only_when_asked_for(selection, read):
    assert origins(read_data(packed(SLACK), "slack.zip", selection)) == read


def test_what_is_held_back_is_said(caplog):
    read_data(packed(SLACK), "slack.zip")
    assert "direct messages in slack.zip (3). --private reads them" in caplog.text


def test_an_unknown_channel_is_refused_and_only_public_ones_are_offered():
    with pytest.raises(WikimemError, match=r'no channel "opps"\. Give --channel one of: ops, quiet, 기획\.$'):
        read_data(packed(SLACK), "slack.zip", Selection(channels=("opps",)))


def test_an_export_reads_the_same_however_it_is_wrapped(tmp_path):
    clean = read_data(packed(SLACK), "slack.zip")
    assert read_conversations(unpacked(SLACK, tmp_path / "a/export")) == clean
    assert read_conversations(tmp_path / "a") == clean
    assert read_conversations(write(tmp_path, "b/renamed.bin", packed(SLACK, "Acme Slack export/"))) == clean
    assert read_conversations(write(tmp_path, "c/slack.zip", packed(SLACK)).parent) == clean


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_korean_names_without_the_archive_s_utf8_flag(encoding):
    raw = "기획".encode(encoding)
    stand_in = "Q" * len(raw)
    data = packed({name.replace("기획", stand_in): content for name, content in SLACK.items()})
    assert "#기획" in origins(read_data(data.replace(f"{stand_in}/".encode(), raw + b"/"), "slack.zip"))


@pytest.mark.parametrize("part", ["leads", "leads/2026-05-04.json"])
def test_part_of_an_export_gets_its_names_from_the_rest(tmp_path, part):
    (channel,) = read_conversations(unpacked(SLACK, tmp_path) / part)
    assert (channel.origin, channel.messages[0].speaker) == ("#leads", "지우")


def test_an_enterprise_export_names_its_members_once():
    files = {f"teams/acme/{name}": SLACK[name] for name in ("channels.json", "ops/2026-05-04.json")}
    (channel,) = read_data(packed(files | {"org_users.json": SLACK["users.json"]}), "slack.zip")
    assert channel.messages[0].speaker == "지우"


def test_a_lone_day_file_is_known_as_slack_s():
    (day,) = read_data(json.dumps(SLACK["기획/2026-05-05.json"]).encode(), "stdin")
    assert [message.speaker for message in day.messages] == ["U1", "Guest"]


def test_only_the_chats_of_a_chatgpt_archive_are_read():
    def chats(title):
        message = {"id": title, "author": {"role": "user"}, "content": {"parts": ["Hello"]}}
        return [{"title": title, "current_node": "a", "mapping": {"a": {"message": message}}}]

    files = {"conversations-000.json": chats("A"), "conversations-001.json": chats("B"), "chat.html": "<html>"}
    files |= {"message_feedback.json": [{"content": "{}"}], "file-1/upload.md": "Not said by anyone."}
    assert origins(read_data(packed(files), "export.zip")) == ["ChatGPT: A", "ChatGPT: B"]


def test_a_folder_s_other_files_are_left_out_with_a_note(tmp_path, caplog):
    files = {"a.md": "Tea is at four.", "b.csv": "item,price\ntea,4", "c.json": {"version": 1}, "d.png": b"\0"}
    assert origins(read_conversations(unpacked(files | {"e.zip": packed({"README.md": "Hi"})}, tmp_path))) == ["a.md"]
    assert "Left out 4" in caplog.text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (packed(SLACK)[:-40], "damaged or incomplete"),
        (packed({"a.md": "Tea"}, method=zipfile.ZIP_STORED).replace(b"Tea", b"Tee"), "damaged or incomplete"),
        (packed({"a.md": "Tea"}, method=zipfile.ZIP_BZIP2), "other than Deflate"),
        (packed({"a.txt": " " * 30_000_000}), "would expand to 30 MB"),
        (packed({"inner.zip": packed(SLACK)}), "holds nothing"),
        (packed({}), "holds nothing"),
        (packed({"[Content_Types].xml": "", "word/document.xml": ""}), "Convert it"),
        (packed(SLACK | {"ops/2026-05-04.json": "[{"}), r"ops/2026-05-04\.json, line 1: not valid JSON"),
        (packed(SLACK | {"ops/2026-05-04.json": [{"text": "x"}]}), "not a list of Slack messages"),
        (packed(SLACK | {"users.json": [1]}), "not Slack's list of members"),
        (packed(SLACK | {"groups.json": {"leads": 1}}), "not Slack's list of channels"),
        (packed(SLACK | {"channels.json": []}), "Add --private"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_that_cannot_be_read_is_refused_with_its_cause(data, cause):
    with pytest.raises(WikimemError, match=cause):
        read_data(data, "a.zip")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    for path in (tmp_path / "a.txt", tmp_path):
        with pytest.raises(WikimemError, match="the limit is 500 MB"):
            read_conversations(path)
