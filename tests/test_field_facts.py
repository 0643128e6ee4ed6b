"""Faults with facts and scope that users of similar products have met, each with several inputs of its kind."""

import json
import time

import pytest
from chat_server import Reply
from support import chat_file, git, snapshot, texts, write

from wikimem import Message, WikimemError, WikiMemory


def told(memory, folder, text, when, speaker="Ana"):
    row = {"time": when, "speaker": speaker, "text": text}
    return memory.ingest(write(folder, "export.jsonl", json.dumps(row) + "\n"), "ops")


CORRECTIONS = [
    ("스탠드업은 10시", "스탠드업 11시로 변경"),
    ("주간 회의는 월요일 2시", "주간 회의 화요일 2시로 바뀜"),
    ("정산일은 매월 10일", "정산일 15일로 변경"),
    ("회의실은 3층", "회의실 5층으로 옮겼습니다"),
    ("로그 보관 기간은 30일입니다", "로그 보관 기간 90일로 늘렸어요"),
    ("점심시간은 12시부터", "점심시간 12시 반부터로 변경"),
    ("VPN 포트는 1194", "VPN 포트 443으로 변경"),
    ("스탠드업은 오전 열 시", "스탠드업 열한 시로 변경"),
    ("코드 프리즈는 12/15", "코드 프리즈 12/20로 변경"),
    ("Launch is on 3 May", "Launch slipped to 10 May"),
    ("We accept Visa", "We only accept Mastercard now"),
    ("Retro is on Fridays", "Retro moved to Mondays"),
    ("The API rate limit is 100 requests a minute", "API rate limit raised to 250 requests a minute"),
]
ADDITIONS = [
    ("Team Blue owns billing", "Team Blue also runs on-call"),
    ("Team Red owns search", "Team Red also owns checkout"),
    ("Mina owns billing", "Mina now owns search too"),
    ("We deploy to Frankfurt", "We now deploy to Seoul as well"),
    ("We accept Visa", "We accept Mastercard"),
    ("We ship to Japan", "We ship to Canada"),
    ("We have an office in Seoul", "We have an office in Busan"),
    ("카카오페이로 결제할 수 있습니다", "네이버페이로 결제할 수 있습니다"),
    ("스탠드업은 10시", "스탠드업은 4시에도 합니다"),
    ("배포는 화요일", "배포 목요일 추가"),
    ("블루팀은 결제를 담당합니다", "블루팀은 온콜도 담당합니다"),
    ("결제 담당은 민지님입니다", "정산 담당은 민지님입니다"),
    ("스탠드업은 10시", "회고는 11시로 변경"),
]


def test_a_correction_is_current_and_the_old_fact_is_history(memory):
    for team, (old, new) in enumerate(CORRECTIONS):
        memory.remember(old, f"t{team:02}")
        memory.remember(new, f"t{team:02}")
    assert texts(memory.facts()) == [new for _, new in CORRECTIONS]
    assert len(memory.facts(outdated=True)) == 2 * len(CORRECTIONS)


def test_an_addition_leaves_both_current(memory):
    for team, pair in enumerate(ADDITIONS):
        memory.learn([Message(f"m{n}", text, "Ana", None) for n, text in enumerate(pair)], f"t{team}", verbatim=True)
    assert sorted(texts(memory.facts())) == sorted(text for pair in ADDITIONS for text in pair)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("스탠드업은 10시", "스탠드업 11시로 변경"),
        ("Refunds over $500 need approval.", "Refunds over $800 need approval."),
        ("We moved deploys to Tuesdays.", "Deploys go out on Thursdays."),
    ],
)
def test_an_old_export_does_not_undo_a_newer_fact(memory, tmp_path, old, new):
    told(memory, tmp_path, new, "2026-03-02T01:00:00+00:00")
    told(memory, tmp_path, old, "2026-03-02T09:00:00+09:00")  # later by the clock's face, and an hour earlier
    told(memory, tmp_path, old, "2025-01-01T09:00:00+09:00", "Bo")
    assert new in texts(memory.facts())
    assert new in memory.ask(new).citations[0].text


def test_a_model_cannot_have_an_old_export_undo_a_newer_fact(with_model, server, tmp_path):
    new = with_model.remember("Standup is at 11.", "ops")
    edit = {"action": "replace", "fact": new.id, "text": "Standup is at 10.", "messages": ["m1"], "quote": "at 10"}
    server.distil = {"edits": [edit]}
    told(with_model, tmp_path, "standup is at 10", "2025-01-01T09:00:00+09:00")
    assert [(fact.text, fact.replaced_by) for fact in with_model.facts(outdated=True)] == [
        (new.text, None),
        (edit["text"], new.id),
    ]


@pytest.fixture
def far_west(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "PST8")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("said", "when", "meant"),
    [
        ("내일 점검", "2025-03-04T00:30:00+09:00", "2025-03-05"),
        ("내일 점검", "2025-03-04 00:30 KST", "2025-03-05"),
        ("낼 점검", "2024-02-28T23:59:00+09:00", "2024-02-29"),
        ("3일 뒤 점검", "2024-12-30T00:10:00+09:00", "2025-01-02"),
        ("글피 점검", "2025-03-04T00:30:00+09:00", "2025-03-07"),
        ("차주 화요일 점검", "2025-03-04T00:30:00+09:00", "2025-03-11"),
        ("Maintenance is tmrw", "2025-12-31T23:30:00-08:00", "2026-01-01"),
        ("The certificate will expire in 3 days", "2025-03-04T00:30:00+09:00", "2025-03-07"),
    ],
)
def test_a_relative_day_is_the_speakers_own(with_model, server, tmp_path, far_west, said, when, meant):
    server.distil = {"edits": [{"action": "add", "text": said, "messages": ["m1"], "quote": said}]}
    assert meant in told(with_model, tmp_path, said, when).facts[0].text


@pytest.mark.parametrize("model", ["", "stand-in"])
def test_twenty_answers_that_quote_the_wiki_add_no_fact(root, server, model):
    with WikiMemory.init(root, model=model) as memory:
        fact = memory.remember("Refunds over $500 need a lead's approval.", "ops")
        server.answer, before = f"{fact.text} We decided that refunds take 3 days. [1]", snapshot(root)
        with memory.chat(team="ops", learn=True, budget=1200) as chat:
            for asked in [
                "who approves refunds?",
                "환불은 누가 승인해?",
                "tell me about refunds",
                "refund approval",
            ] * 5:
                chat.say(asked)
        assert (snapshot(root), memory.facts(personal=True)) == (before, [])
        assert "take 3 days" not in "".join(server.sent("distil"))


@pytest.mark.parametrize(
    "fault",
    [
        Reply('{"summary": "Cut", "edits": []}', finish="length"),
        Reply(" \n"),
        Reply("<think>Hmm"),
        Reply("죄송하지만 도와드릴 수 없습니다."),
        Reply('{"error": {"message": "Quota exhausted"}}'),
        Reply(raw='{"error": {"message": "Quota exhausted"}}'),
        Reply(raw="<html>Sign in</html>"),
        Reply('{"summary": "", "edits": null}'),
    ],
    ids=lambda reply: reply.raw or reply.content,
)
def test_a_bad_reply_leaves_the_summary_and_keeps_the_input(with_model, server, root, fault):
    server.summary, before = {"summary": "They spoke of wombats."}, snapshot(root)
    with with_model.chat(team="ops", learn=True, budget=1200) as chat:
        while not server.sent("summary"):
            chat.say("Our staging cluster is rebuilt from scratch every night, which takes about two hours. " * 2)
        server.summary = server.distil = fault
        server.requests.clear()
        while not server.sent("summary"):
            chat.say("Our backups are kept in Frankfurt for 35 days, and a restore is tried once a quarter. " * 2)
    assert "wombats" in server.sent("answer")[-1]
    assert snapshot(root) == before
    assert with_model.status().pending


def test_a_fact_that_a_person_rewords_while_the_model_thinks_keeps_their_words(with_model, server, root, tmp_path):
    old = with_model.remember("Standup is at 10.", "ops", "meetings")

    def think(_):
        git(root, "mv", old.path, "ops/rituals.md")
        page = root / "ops/rituals.md"
        page.write_text(page.read_text().replace("- Standup is at 10.", "- Standup is at 10, in the kitchen."))
        return {"edits": [{"action": "confirm", "fact": old.id, "messages": ["m1"], "quote": "at 10"}]}

    server.distil = think
    with_model.ingest(chat_file(tmp_path, "Bo: standup stays at 10"), "ops")
    assert [(fact.path, fact.text, len(fact.sources)) for fact in with_model.facts()] == [
        ("ops/rituals.md", "Standup is at 10, in the kitchen.", 1),  # Bo said nothing of the kitchen
        ("ops/rituals.md", "Standup is at 10.", 1),
    ]


def test_users_with_like_ids_see_only_their_own_in_search_list_and_history(memory):
    users = [
        "u1",
        "u10",
        "u_0",
        "U1",
        "u%",
        "u1 ",
        "u/1",
        "민지",
        "\u1106\u1175\u11ab\u110c\u1175",
        "x" * 99,
        "x" * 100,
    ]
    views = [memory.as_user(user) for user in users]
    facts = [view.remember(f"Locker {n} is mine.", topic="lockers", personal=True) for n, view in enumerate(views)]
    for view, own in zip(views, facts, strict=True):
        assert texts(view.search("locker")) == texts(view.facts(personal=True)) == [own.text]
        assert [change.subject for change in view.history("lockers", personal=True)] == [f"Add lockers: {own.text}"]
    for attempt in (views[1].history, views[1].forget):
        for personal in (True, False):
            with pytest.raises(WikimemError):
                attempt(facts[0].id, personal=personal)
    assert memory.search("locker") == memory.facts() == []


@pytest.mark.parametrize("user", ["", " ", "\t", "\u3000", "\u200b", "\0"])
def test_forget_with_an_empty_user_is_refused(memory, root, run, user):
    fact = memory.remember("My locker is number 4.", personal=True)
    with pytest.raises(WikimemError, match="user id is empty"):
        memory.as_user(user).forget(fact.id, personal=True)
    assert "user id is empty" in run("--user", user, "forget", fact.id, "--personal", status=1)
    assert memory.facts(personal=True) == [fact]


def test_what_was_told_in_a_direct_message_is_nowhere_in_a_channel(memory, tmp_path):
    direct, asked = memory.as_user("mina"), "Which company is Mina interviewing at?"
    with direct.chat("t") as chat:
        chat.say("I'm interviewing at Quokka Labs.")
    direct.ask("Remember that Mina is interviewing at Quokka Labs.")
    assert "Quokka" in direct.ask(asked).text
    for user, members in (("mina", None), ("mina", ["mina"]), ("jun", ["jun", "mina"]), (None, None)):
        public = memory.as_user(user, channel="mina", members=members)
        shown = [public.ask(asked, thread="t"), public.recall(asked), public.search(asked), public.cards()]
        shown += [public.prepare([{"role": "user", "content": asked}]), public.threads(), public.thread("t")]
        assert "Quokka" not in repr([*shown, public.facts(personal=True), public.pages(personal=True), public.status()])
