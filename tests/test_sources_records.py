"""CSV, JSON and ChatGPT, and the errors of every reader."""

import json
from datetime import UTC, datetime

import pytest
from test_sources_support import TIMES, clocks, messages, read, said

from wikimem import WikimemError


@pytest.mark.parametrize(
    "table",
    [
        "time,speaker,text\n2026-05-04 00:07,Ana,one\n2026-05-05 12:30,Bo,two\n",
        "Chat\nby Ana\n\nTIMESTAMP;Author;Content;\n\n2026/5/4 0:07;Ana;one;\n;;;\n2026/5/5 12:30;Bo;two;\n",
        "날짜\t시간\t보낸 사람\t내용\n2026. 5. 4.\t오전 12:07\tAna\tone\n"
        "2026년 5월 5일 (화)\t오후 12시 30분\tBo\ttwo\n",
        'Message|From|Sent At\ntwo|Bo|"5 May 2026, 12:30 pm"\none|Ana|04-May-26 12:07 AM\n',
        "created_at,user_name,body,is_bot\n04.05.2026 00:07,Ana,one,false\n,CI,x,true\n05.05.2026 12:30,Bo,two,false\n",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "stdin"])
def test_tables_as_spreadsheets_save_them(table, name):
    assert (said(table, name), clocks(table, name)) == ([("Ana", "one"), ("Bo", "two")], TIMES)


@pytest.mark.parametrize(("other", "first"), [("13/05/2026", "2026-05-04"), ("04/13/2026", "2026-04-05")])
def test_one_clear_date_settles_the_order_of_day_and_month(other, first):
    assert clocks(f"date,text\n04/05/2026,one\n{other},two\n", "a.csv")[0] == f"{first} 00:00"


@pytest.mark.parametrize(
    "time",
    ["2026-05-04 09:30 KST", "Mon, 04 May 2026 00:30:00 GMT", "May 3rd, 2026 7:30 PM -05:00", "20260504T003000Z"],
)
def test_times_with_a_zone(time):
    assert messages(f"time;text\n{time};x")[0].time == datetime(2026, 5, 4, 0, 30, tzinfo=UTC)


ONE, TWO = {"sender": "Ana", "message": "one"}, {"sender": "Bo", "message": "two"}


@pytest.mark.parametrize(
    "chat",
    [
        [ONE, TWO],
        {"data": {"messages": [ONE, {"type": "system", "event": "join"}, TWO]}},
        [{"title": "Plans", "messages": [ONE, {"sender": "Ana", "photos": [{}]}, TWO]}],
        [
            {"role": "user", "name": "Ana", "content": [{"type": "text", "text": "one"}, {"type": "image_url"}]},
            {"role": "assistant", "content": "Noted"},
            {"role": "user", "name": "Bo", "content": "two"},
        ],
        [
            {"author": {"id": 7, "name": "Ana", "isBot": False}, "content": "one"},
            {"author": {"name": "Builds", "isBot": True}, "content": "passed"},
            {"from": {"user": {"displayName": "Bo"}}, "body": {"content": "two"}},
        ],
    ],
)
def test_json_in_the_usual_shapes(chat):
    assert said(json.dumps(chat, indent=1), "export.txt") == [("Ana", "one"), ("Bo", "two")]


def test_a_channel_column_keeps_chats_apart_and_can_be_chosen_from():
    table = "channel,user,text\nops,Ana,one\npay,Bo,two\nops,Bo,three\n"
    assert [len(conversation.messages) for conversation in read(table)] == [2, 1]
    assert [chat.messages[0].text for chat in read(table, channels=("#Pay",))] == ["two"]


def node(parent, role, *parts, time=None, **metadata):
    message = {"author": {"role": role}, "create_time": time, "content": {"parts": parts}, "metadata": metadata}
    return {"parent": parent, "message": message}


@pytest.mark.parametrize("current", ["last", None])
def test_chatgpt_gives_the_person_s_words_on_the_live_branch(current):
    mapping = {
        "root": {"parent": None, "message": None},
        "hidden": node("root", "user", "Call me Ana", is_visually_hidden_from_conversation=True),
        "abandoned": node("hidden", "user", "We deploy on Tuesdays", time=1777852801.5),
        "edited": node("hidden", "user", {"asset_pointer": "file"}, "We deploy on Thursdays", time=1777852802.5),
        "reply": node("edited", "assistant", "You deploy on Thursdays", time=1777852803.5),
        "last": node("reply", "user", {"content_type": "audio_transcription", "text": "At ten"}, time=1777852804.5),
    }
    chats = [{"title": "Empty"}, {"title": "password: tulip99", "mapping": mapping, "current_node": current}]
    (chat,) = read(json.dumps(chats))
    assert [message.text for message in chat.messages] == ["We deploy on Thursdays", "At ten"]
    assert chat.messages[0].time == datetime(2026, 5, 4, 0, 0, 2, tzinfo=UTC)
    assert chat.origin == "ChatGPT: password: [secret removed]"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "date,text\n04/05/2026,one\n", "line 2: .*04/05/2026.* day or the month first"),
        ("a.csv", "date,text\n13/05/2026,one\n05/14/2026,two\n", "line 2: .* day or the month first"),
        ("a.csv", "date,text\n2026-02-30,one\n", "line 2: .*not a time"),
        ("a.csv", 'user,text\nAna,"one\nBo,two\n', "line 2: not valid CSV"),
        ("a.csv", "user,text\nAna,one\nBo,two, three\n", "line 3: the header has 2 columns"),
        ("a.csv", "text,Text\none,two\n", 'two columns are named "text"'),
        ("a.csv", "item,price\ntea,4\n", "no column of messages"),
        ("a.json", '{"name": "app", "version": "1"}', "JSON, but not chat"),
        ("a.json", '[\n{"text": "one"},\n{"text": ', "line 3: not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", json.dumps({"mapping": {"a": node("a", "user", "x")}, "current_node": "a"}), "not as ChatGPT"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> soon\nHello\n", "line 3: not a cue's timing"),
        ("a.srt", "Hello\n", "has no cues"),
        ("a.txt", "Talk_2026.5.6 10:00-1.txt\nDate Saved : 6 mai\n\nlundi\n4 mai, Ana : un\n", "Korean or English"),
        ("a.txt", "[04/05/2026 09:00] Ana: one\n", "line 1: .*day or the month first"),
        ("a.png", b"\x89PNG\0", "Convert it"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_read_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(WikimemError, match=cause):
        read(content, name)
