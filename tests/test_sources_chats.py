"""KakaoTalk, transcripts, logs, CSV, JSON and ChatGPT."""

import json
from datetime import UTC, datetime

import pytest

from wikimem import WikimemError
from wikimem.agent.sources.files import Selection, read_data

SAID = [("지우", "회고는 금요일 : 오후 4시\n\n장소는 3층"), ("Tom Reyes (QA)", "Is R&D <b2> coming?")]
TIMES = ["2026-05-04 00:07", "2026-05-05 12:30"]
KAKAO = {
    "windows": """\
기획팀 님과 카카오톡 대화
저장한 날짜 : 2026-05-06 10:00:00

--------------- 2026년 5월 4일 월요일 ---------------
지우님이 Tom님, 보라님을 초대하였습니다.
[지우] [오전 12:07] 회고는 금요일 : 오후 4시

장소는 3층
보라님이 나갔습니다.
[지우] [오전 12:08] 사진 3장
[오픈채팅봇] [오전 12:08] 환영합니다
--------------- 2026년 5월 5일 화요일 ---------------
[Tom Reyes (QA)] [오후 12:30] Is R&D <b2> coming?
[지우] [오후 12:31] 파일: 회고 양식.xlsx
""",
    "windows in English": """\
기획팀 with KakaoTalk Chats
Date Saved : 2026-05-06 10:00:00

--------------- Monday, May 4, 2026 ---------------
[지우] [12:07 AM] 회고는 금요일 : 오후 4시

장소는 3층
Bora Kim joined this chatroom.
--------------- Tuesday, May 5, 2026 ---------------
[Tom Reyes (QA)] [12:30 PM] Is R&D <b2> coming?
지우 invited Bora Kim and Sol.
[지우] [12:31 PM] Emoticons
""",
    "android": """\
기획팀 4 님과 카카오톡 대화
저장한 날짜 : 2026년 5월 6일 오전 10:00


2026년 5월 4일 오전 12:07
2026년 5월 4일 오전 12:07, 지우 : 회고는 금요일 : 오후 4시

장소는 3층

2026년 5월 5일 오후 12:30
2026년 5월 5일 오후 12:30, 보라님이 들어왔습니다.
운영정책을 위반한 메시지로 신고 접수 시 카카오톡 이용에 제한이 있을 수 있습니다.
2026년 5월 5일 오후 12:30, Tom Reyes (QA) : Is R&D <b2> coming?
2026년 5월 5일 오후 12:31, 지우 : 삭제된 메시지입니다.
""",
    "ios with a 24-hour clock": """\
Talk_2026.5.6 10:00-1.txt
저장한 날짜 : 2026. 5. 6. 10:00


2026년 5월 4일 월요일
2026. 5. 4. 00:07, 지우 : 회고는 금요일 : 오후 4시

장소는 3층
2026년 5월 5일 화요일
2026. 5. 5. 12:30: 보라님이 들어왔습니다.
2026. 5. 5. 12:30, Tom Reyes (QA) : Is R&D <b2> coming?
메시지가 삭제되었습니다.
""",
    "ios in English": """\
Talk_2026.5.6 10:00-1.txt
Date Saved : May 6, 2026 at 10:00\u202fAM

Monday, May 4, 2026
May 4, 2026 at 12:07\u202fAM, 지우 : 회고는 금요일 : 오후 4시

장소는 3층

Tuesday, May 5, 2026
May 5, 2026 at 12:30\u202fPM, Tom Reyes (QA) : Is R&D <b2> coming?
May 5, 2026 at 12:31\u202fPM, 지우 : Photo
""",
    "macos": """\
Date,User,Message
2026-05-04 00:07:00,"지우","회고는 금요일 : 오후 4시

장소는 3층"
2026-05-04 00:08:00,"보라","보라님이 들어왔습니다."
2026-05-05 12:30:00,"Tom Reyes (QA)","Is R&D <b2> coming?"
2026-05-05 12:31:00,"지우","동영상"
,,메시지가 삭제되었습니다.
""",
}


def read(content, name="stdin", **selection):
    data = content.encode() if isinstance(content, str) else content
    return read_data(data, name, Selection(**selection))


def messages(content, name="stdin"):
    (conversation,) = read(content, name)
    assert conversation.kind == "chat"
    return conversation.messages


def said(content, name="stdin"):
    return [(message.speaker, message.text) for message in messages(content, name)]


def ids(content, name="stdin"):
    return [message.id for message in messages(content, name)]


def clocks(content, name="stdin"):
    return [f"{message.time:%Y-%m-%d %H:%M}" for message in messages(content, name)]


@pytest.mark.parametrize("device", KAKAO)
def test_kakaotalk_from_each_device(device):
    assert (said(KAKAO[device]), clocks(KAKAO[device])) == (SAID, TIMES)


@pytest.mark.parametrize("device", ["windows", "android", "macos"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_kakaotalk_as_windows_saves_it(device, encoding):
    assert read(KAKAO[device].replace("\n", "\r\n").encode(encoding)) == read(KAKAO[device])


def test_spaces_at_line_ends_change_nothing():
    assert read(KAKAO["android"].replace("\n", "  \n")) == read(KAKAO["android"])


def test_a_longer_export_keeps_its_ids_and_another_room_has_its_own():
    longer = KAKAO["android"].replace("기획팀 4", "기획팀 5") + "2026년 5월 6일 오전 9:00, 보라 : 네\n"
    assert ids(longer, "later.txt")[:2] == ids(KAKAO["android"], "first.txt") == ids(KAKAO["windows"])
    assert not set(ids(KAKAO["android"].replace("기획팀", "영업팀"))) & set(ids(KAKAO["android"]))


def test_a_typed_date_and_a_pasted_line_stay_in_their_message():
    typed = "워크숍 날짜\n[보라] [오후 3:00] 이 날 어때요\n2026년 6월 12일 금요일"
    chat = f"2026년 5월 4일 오전 9:00, 지우 : {typed}\n2026년 5월 4일 오전 9:01, 보라 : 사진 올릴게요\n"
    assert said(chat) == [("지우", typed), ("보라", "사진 올릴게요")]


def test_an_id_tells_nothing_of_a_secret():
    assert ids("[지우] [오전 9:00] 비번은 tulip99") == ids("[지우] [오전 9:00] 비번은 daisy42")


def test_webvtt_joins_a_sentence_that_spans_cues():
    transcript = """\
WEBVTT - Weekly sync

NOTE recorded on Monday
by the room's laptop

intro
00:01.000 --> 00:03.000 align:start
<v.loud Ana Ruiz>We're moving the <i>R&amp;D</i> review to</v>

00:03.100 --> 00:04.000
<v Ana Ruiz>Thursday.</v>

00:04.100 --> 00:06.000
<v Ana Ruiz>Note: bring
your laptop.</v> <v Bo>Fine.</v>

00:07.000 --> 00:08.000
[Laughter]
"""
    assert said(transcript) == [
        ("Ana Ruiz", "We're moving the R&D review to Thursday."),
        ("Ana Ruiz", "Note: bring your laptop."),
        ("Bo", "Fine."),
    ]


def test_srt_names_its_speakers_in_the_text():
    cues = [
        "지우: 배포는 매주",
        "지우: 목요일입니다.",
        "Bo: <font color='red'>The limit is</font>",
        "30",
        "- Ana: Why?\n- Bo: Cost.",
    ]
    transcript = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n\n" for n, cue in enumerate(cues, 1))
    assert said(transcript) == [
        ("지우", "배포는 매주 목요일입니다."),
        ("Bo", "The limit is 30"),
        ("Ana", "Why?"),
        ("Bo", "Cost."),
    ]


def test_a_colon_in_a_transcript_without_speakers_names_nobody():
    cues = ["Welcome, everyone.", "The rule is: no deploys on Friday.", "Postgres: version 16 from May."]
    transcript = "".join(f"00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n\n" for n, cue in enumerate(cues))
    assert said(transcript) == [("", cue) for cue in cues]


def test_a_transcript_is_dated_by_its_name():
    transcript = "WEBVTT\n\n00:01.000 --> 00:02.000\nAna: Hello.\n"
    assert messages(transcript, "GMT20260504-013000_Recording.vtt")[0].time == datetime(2026, 5, 4, 1, 30, tzinfo=UTC)
    assert messages(transcript, "sync 2026-05-04.vtt")[0].time == datetime(2026, 5, 4, tzinfo=UTC)
    assert messages(transcript, "sync.vtt")[0].time is None


@pytest.mark.parametrize(
    "layout",
    [
        "{name}: {text}",
        "{name} : {text}",
        "**{name}:** {text}",
        "[09:3{n}] {name}: {text}",
        "[09:3{n}] <{name}> {text}",
        "{name} (9:3{n} AM): {text}",
        "2026-05-04 09:3{n}:00 {name}: {text}",
        "5/14/26, 9:3{n} AM - {name}: {text}",
        "09:3{n}:00 From {name} to Everyone:\n\t{text}",
    ],
)
def test_logs_in_the_usual_layouts(layout):
    turns = [("Ana", "what's the hotel cap?"), ("지우", "$150 a night\nNote: breakfast included"), ("Ana", "thanks")]
    lines = [layout.format(n=n, name=name, text=text) for n, (name, text) in enumerate([*turns, ("CI Bot", "passed")])]
    assert said("\n".join(["Travel chat", "", *lines[:2], "Cy has joined the channel", *lines[2:]])) == turns


def test_a_log_takes_its_days_from_its_dividers():
    log = "--- 2026-05-04 ---\n[00:07] Ana: who is on call?\n\n2026년 5월 5일\n[12:30] Bo: I am\n"
    assert clocks(log) == TIMES


def test_an_assistant_s_long_reply_is_not_what_people_said():
    log = "User: Our refund window is 14 days.\nAssistant: Noted.\n\n## Summary\n- 14 days\n- no fee\nUser: Right."
    assert said(log) == [("User", "Our refund window is 14 days."), ("User", "Right.")]


def test_a_password_line_in_a_log_is_not_a_speaker():
    assert said("Ana: can you log in?\nBo: yes, with\npassword: swordfish")[1] == (
        "Bo",
        "yes, with\npassword: swordfish",
    )


def test_one_answer_to_two_questions_has_two_ids():
    first, second = "Ana: log retention?\nBo: 30 days\n", "Ana: payment terms?\nBo: 30 days\n"
    assert ids(first)[1] != ids(second)[1]
    assert ids(first + "Ana: thanks\n")[:2] == ids(first)


@pytest.mark.parametrize(
    "note",
    [
        "Ana: can we ship in May?\nBo: yes, if QA signs off\nAna: fine by me\nDecision: we ship in May",
        "일시: 2026-05-04\n참석: 지우, 보라\n지우: 5월에 낼까요?\n보라: 네\n지우: 좋아요",
        "# Sync\n\nAna: can we ship in May?\nBo: yes\nAna: fine by me",
        "Dentist: Hanbit Clinic\nInsurance: renews in May\nGarage: level B2",
        "치과: 한빛치과\n보험: 5월 갱신",
        "Supplier: Acme\nLead: Ana\n\nSupplier: Globex\nLead: Bo",
        "Q: Who approves refunds?\nA: A lead does.\nQ: And above $500?\nA: Finance.",
        "09:00 Welcome: coffee and badges\n09:30 Roadmap: the next two quarters",
        "[공지] 5월 4일은 휴무입니다.",
        "| Date | Name | Comment |\n|---|---|---|\n| 2026-05-04 | Ana | Tea is at four |",
        "We agreed on the cap in chat.\n\n[지우] [오전 9:00] 숙박은 15만원까지",
    ],
)
def test_notes_that_look_like_chat_are_still_notes(note):
    assert [conversation.kind for conversation in read(note, "a.txt")] == ["note"]


@pytest.mark.parametrize(
    "table",
    [
        "time,speaker,text\n2026-05-04 00:07,Ana,one\n2026-05-05 12:30,Bo,two\n",
        "Chat export\nSaved by Ana\n\nTIMESTAMP;Author;Content;\n\n2026/5/4 0:07;Ana;one;\n;;;\n2026/5/5 12:30;Bo;two;\n",
        "날짜\t시간\t보낸 사람\t내용\n2026. 5. 4.\t오전 12:07\tAna\tone\n2026년 5월 5일 (화)\t오후 12시 30분\tBo\ttwo\n",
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
