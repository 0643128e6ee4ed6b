"""WebVTT, SRT and "Name: text" logs."""

from datetime import UTC, datetime

import pytest
from test_sources_support import TIMES, clocks, ids, messages, read, said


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


@pytest.mark.parametrize(
    "log",
    [
        "alice: deploys go out on Tuesdays\nbob: the freeze starts in December",
        "지우: 회고는 금요일\n보라: 확인\n지우: 배포는 화요일",
    ],
)
def test_a_short_log_needs_no_small_talk(log):
    assert said(log) == [tuple(line.split(": ")) for line in log.split("\n")]


@pytest.mark.parametrize(
    ("log", "turns"),
    [
        ("Ana: how slow?\nlatency: 200 ms\nBo : ok", [("Ana", "how slow?\nlatency: 200 ms"), ("Bo", "ok")]),
        ("Team: ops\n[09:00] Ana: who is on call?\n[09:01] Bo: me", [("Ana", "who is on call?"), ("Bo", "me")]),
        ("    Ana: who is on call?\n    Bo: me", [("Ana", "who is on call?"), ("Bo", "me")]),
    ],
)
def test_an_untidy_log_credits_the_right_speaker(log, turns):
    assert said(log) == turns


def test_claude_is_a_colleague_unless_the_other_speaker_is_the_user():
    assert [len(said(f"{name}: who is on call?\nClaude: Bo is")) for name in ("Ana", "User")] == [2, 1]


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
