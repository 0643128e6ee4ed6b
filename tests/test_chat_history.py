"""The kinds of history, the summary with no chat model, and stored threads. Every conversation is invented."""

import re
import runpy
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime

import pytest
from support import ROOT, git, texts, write

from wikimem import WikimemError
from wikimem.agent import local
from wikimem.agent.chat import threads
from wikimem.agent.chat.summary import with_changes
from wikimem.agent.chat.threads import ThreadStore, Turn

BENCH = runpy.run_path(str(ROOT / "bench/history.py"))
TUNED, present, last_history = BENCH["CONVERSATIONS"]["tuned"], BENCH["present"], BENCH["last_history"]
MODES = [("buffer", {}), ("window", {"k": 3}), ("tokens", {"history_tokens": 200}), ("summary", {})]


@pytest.fixture
def quiet(memory):
    """A channel distils nothing unasked, which keeps these tests quick."""
    return memory.as_user("ana", channel="C1")


def test_in_300_tokens_a_window_loses_the_trip_plan_and_the_summary_keeps_it(memory):
    plan, wanted = TUNED["gangneung"]["turns"], ["2박 3일", "아이 둘"]
    assert len(plan) == 10
    assert present(wanted, last_history(memory, "w", plan, history="tokens", history_tokens=300)) == []
    assert present(wanted, last_history(memory, "s", plan, history_tokens=300)) == wanted
    answer = memory.ask("지금까지 말한 여행 조건을 정리해 줘", "s", history_tokens=300)
    assert present([*wanted, "100만원", "80만원"], answer.text) == [*wanted, "100만원"]
    assert answer.tokens["summary"] + answer.tokens["recent"] <= 300


@pytest.mark.parametrize("name", TUNED)
def test_the_summary_keeps_agreements_exclusions_and_the_latest_changes(memory, name):
    each = TUNED[name]
    text = last_history(memory, name, each["turns"], history_tokens=300)
    wanted = [phrase for phrase in each["keep"] if phrase not in each.get("no_room_for", [])]
    assert (present(wanted, text), present(each["gone"], text)) == (wanted, [])


@pytest.mark.parametrize(
    ("old", "new", "now"),
    [
        ("아이 둘과 2박 3일로 가요.", "3박 4일로 바꿀게요.", ["아이 둘과 [3박 4일]로 가요."]),
        ("예산은 [90만원]이에요.", "90만원에서 70만원으로 줄일게요.", ["예산은 [70만원]이에요."]),
        ("The budget is $900.", "The budget is $700.", ["The budget is $700."]),
        ("We go by car.", "We take the train instead of the car.", ["We take the train instead of the car."]),
        ("숙소 예산은 20만원이에요.", "식비 예산은 10만원으로 바꿀게요.", None),
        ("1일차 숙소는 10만원이에요.", "2일차 숙소는 15만원으로 바꿀게요.", None),
        ("Room 2 costs $50.", "Room 3 costs $60.", None),
        ("첫째는 7살이에요.", "둘째는 5살이에요.", None),
        ("We meet on Monday.", "We also meet on Friday now.", None),
        ("The standup is at 10am.", "Today the standup moved to 11am.", None),
    ],
)
def test_a_change_replaces_only_what_it_is_about(old, new, now):
    assert [words for _, words in with_changes([("", old)], ("", new))] == (now or [old, new])


def test_a_recap_is_of_the_conversation_unless_it_names_a_subject(memory):
    memory.remember("Refunds over $500 need a lead's approval.")
    for said in ("Hello!", "No museums, please.", "Those photos look amazing.", "We have two kids."):
        memory.ask(said, "t")
    assert (
        memory.ask("Can you summarize our plan so far?", "t").text
        == "So far:\n- No museums, please.\n- We have two kids."
    )
    assert memory.ask("Summarize the refund approval rules", "t").citations


def test_an_answer_never_quotes_an_amount_that_a_later_turn_changed(quiet):
    for said in ("Our budget is $2,000.", "Actually, make it $2,600."):
        quiet.ask(said, "t")
    assert quiet.ask("What is our budget?", "t").text == "ana said earlier: “Our budget is [$2,600].”"


@pytest.mark.parametrize(("history", "size"), MODES)
def test_no_mode_exceeds_the_budget_or_shortens_the_thread_and_each_writes_back(with_model, server, history, size):
    chat = with_model.chat(history=history, budget=1100, **size)
    answers = [chat.say(f"{n}번째 배포는 목요일에 나갑니다. " * (90 if n == 20 else 1)) for n in range(25)]
    assert max(sum(answer.tokens.values()) for answer in answers) <= 1100
    assert "The question was clipped." in answers[20].left_out
    assert "of 24 earlier turns" in answers[-1].left_out[-1]
    assert bool(server.sent("summary")) == (history == "summary")
    assert "0번째" in "".join(server.sent("distil"))  # before the chat is closed
    assert len(with_model.thread("default")) == 25
    if history == "window":
        assert len([r for r in server.requests if r.get("stream")][-1]["messages"]) == 1 + 2 * 3 + 1


@pytest.mark.parametrize(("history", "size"), MODES)
def test_the_database_does_no_more_work_for_a_turn_of_a_longer_thread(memory, monkeypatch, history, size):
    folder, steps = memory._reader.shared.wiki.local_dir, []

    @contextmanager
    def metered(folder):
        with local.local_state(folder) as db:
            db.set_progress_handler(lambda: steps.append(1), 10)
            yield db

    work = []
    for name, length in (("short", 100), ("long", 5000)):
        with local.local_state(folder) as db:
            row = "INSERT INTO turns VALUES (NULL, '', ?, '2026-03-02', 'why?', 'So.', NULL, NULL, '', '[]', ?)"
            db.executemany(row, [(name, n + 1) for n in range(length)])
            db.execute("INSERT INTO threads SELECT '', ?, '', max(number) FROM turns", (name,))
        with monkeypatch.context() as patched:
            patched.setattr(threads, "local_state", metered)
            steps.clear()
            for _ in range(11):
                memory.ask("why?", name, 600, history=history, **size)
        work.append(len(steps))
    assert 0 < work[1] <= 1.1 * work[0]


def test_a_thread_that_had_no_summary_catches_up(memory):
    store = ThreadStore(memory._reader.shared.wiki.local_dir, "", "t")
    for said in ["The offsite must be in Busan.", *["why?"] * 130]:
        store.append(Turn(said, "So.", datetime.now(UTC)))
    assert not memory.ask("Where is the offsite?", "t", 600, history="buffer").found
    assert "Busan" in memory.ask("Where is the offsite?", "t", 600).text


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"history": "all"}, "no history mode `all`"),
        ({"k": 3}, "size of a window"),
        ({"history": "buffer", "history_tokens": 9}, "takes no size"),
        ({"history": "window", "k": -1}, "negative"),
    ],
)
def test_a_size_that_would_be_ignored_is_refused(memory, options, complaint):
    with pytest.raises(WikimemError, match=complaint):
        memory.chat(**options)


def test_in_a_channel_each_sentence_stays_with_who_said_it(memory):
    ana, bo = (memory.as_user(name.lower(), name=name, channel="C1") for name in ("Ana", "Bo"))
    ana.chat("t", learn=True).say("My desk must stay on floor 4.")
    bo.ask("My desk must stay on floor 9.", "t")
    ana.chat("t", learn=True).say("Our invoices are always paid within 30 days.")
    for rolled in (False, True):
        answer = bo.ask("When are invoices paid?", "t", 700, teams="none")
        assert answer.text.startswith("Ana said earlier: “Our invoices")
        assert (answer.tokens["summary"] > 0) == rolled
        for _ in range(9):
            bo.ask("why is the sky blue?", "t", 700)
    summary = ThreadStore(memory._reader.shared.wiki.local_dir, "\x01C1", "t").load(700).summary
    assert ("@Ana: My desk must stay on floor 4" in summary, "@Bo: My desk must stay on floor 9" in summary) == (
        True,
        True,
    )
    bo.chat("t").close()
    assert {source.speaker for fact in memory.facts() for source in fact.sources} == {"Ana"}
    assert [turn.speaker for turn in bo.thread("t")[:3]] == ["Ana", "Bo", "Ana"]


def test_threads_are_listed_reopened_and_deleted_by_their_owner_alone(memory, root):
    memory.remember("Refunds over $500 need a lead's approval.", "pay")
    ana, other = memory.as_user("ana"), memory.as_user("Ana")
    answer = ana.ask("who approves refunds?", "one")
    ana.ask("왜요?", "둘")
    ana.ask("thanks", "one")
    listed = [(each.name, each.title, each.turns) for each in ana.threads()]
    assert listed == [("one", "who approves refunds?", 2), ("둘", "왜요?", 1)]
    assert (ana.thread("one")[0].reply, ana.thread("one")[0].citations) == (answer.text, answer.citations)
    assert (other.threads(), other.thread("one")) == ([], [])
    with pytest.raises(WikimemError, match="no thread `one`"):
        other.delete_thread("one")
    write(root, "wikimem.toml", "[teams.pay]\nrestricted = true\n")
    git(root, "commit", "-qam", "Restrict pay")
    assert (ana.thread("one")[0].citations, "[1]" in ana.thread("one")[0].reply) == ([], False)
    ana.delete_thread("one")
    assert [each.name for each in ana.threads()] == ["둘"]
    assert b"who approves" not in (root / ".git/wikimem/root/local.sqlite").read_bytes()


def test_threads_of_format_1_open_whole(memory):
    folder = memory._reader.shared.wiki.local_dir
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "local.sqlite").unlink(missing_ok=True)
    with closing(sqlite3.connect(folder / "local.sqlite")) as db, db:
        db.executescript(local._MIGRATIONS[0] + "; PRAGMA user_version = 1")
        row = "INSERT INTO turns VALUES (NULL, '', ?, '2026-03-02T09:00:00+09:00', ?, 'Noted.', ?, NULL)"
        db.executemany(row, [("a", "one", None), ("b", "two", None), ("a", "I'm allergic to shellfish.", "personal")])
        db.execute("INSERT INTO threads VALUES ('', 'a', 'The offsite is in Busan.', 1)")
    assert [(each.name, each.title, each.turns) for each in memory.threads()] == [("a", "one", 2), ("b", "two", 1)]
    with memory.chat("a") as chat:
        assert "Busan" in chat.say("Where is the offsite?").text
    assert (memory.threads()[0].turns, texts(memory.facts(personal=True))) == (3, ["I'm allergic to shellfish."])


def test_the_commands_show_each_part_and_what_was_left_out(run):
    run("init")
    shown = run("chat", "--history", "window", "-k", 1, stdin="/context\nwhy?\nhow?\nwhen?\n/context\n")
    assert "1 of 2 earlier turns did not go in." in shown
    rows = [line.split() for line in run("ask", "why " * 900, "--budget", 400, "--explain").splitlines()]
    tokens = {row[0]: int(row[1]) for row in rows if len(row) == 2}
    assert ["total", str(sum(tokens.values())), "of", "400"] in rows
    assert {"instructions", "profile", "cards", "passages", "summary", "recent", "question"} == set(tokens)
    assert rows[-1] == ["The", "question", "was", "clipped."]
    assert "no history mode" in run("chat", "--history", "all", status=1)


@pytest.mark.parametrize(
    ("name", "shown", "absent"),
    [
        ("trimming", "2 of 3 earlier turns did not go in.\n  system: You plan trips.\n  user: 방은", "Error"),
        ("histories", r"(?s)없는 내용입니다.*summary:.*2박 3일.*아이 둘.*90만원", "70만원"),
        ("own_model", "when the wifi failed.\n</wiki>\n<profile>", "fern"),
    ],
    ids=["trimming", "histories", "own_model"],
)
def test_the_examples_run(capsys, name, shown, absent):
    runpy.run_path(str(ROOT / f"examples/context/{name}.py"))
    printed = capsys.readouterr().out
    assert re.search(shown, printed)
    assert absent not in printed
