"""Nothing of a restricted team reaches a reader outside it, by any method."""

from datetime import UTC, datetime

import pytest
from support import chat_file, git, texts, write

from wikimem import Message, WikimemError, WikiMemory

SECRET = "The zebra bonus is paid in March."
TEAMS = """
[teams."People Ops"]
restricted = true
members = ["mina", "jun"]
channels = ["C1"]

[teams.platform]
members = ["ana"]
learn_from = ["C2"]
"""


def configure(root, top=""):
    write(root, "wikimem.toml", top + TEAMS)
    git(root, "commit", "-qam", "Name the teams")


@pytest.fixture
def secret(memory, root):
    configure(root)
    memory.remember("Deploys go out on Thursdays.", team="platform", topic="deploys")
    return memory.remember(SECRET, team="People Ops", topic="zebra")


def refusal(call, *args, **options):
    with pytest.raises(WikimemError) as raised:
        call(*args, **options)
    return str(raised.value)


@pytest.mark.parametrize(
    ("user", "place", "sees"),
    [
        (None, {}, True),
        ("mina", {}, True),
        ("Mina", {}, False),
        ("min", {}, False),
        ("mina", {"channel": "C1", "members": ["mina", "jun"]}, True),
        ("mina", {"channel": "C1", "members": ["mina", "ana"]}, False),
        ("mina", {"channel": "C1"}, False),
        ("mina", {"channel": "C9", "members": ["mina"]}, False),
        ("ana", {"channel": "C1", "members": ["mina"]}, False),
        (None, {"channel": "C2"}, False),
    ],
)
def test_who_sees_a_restricted_team(memory, secret, user, place, sees):
    view = memory.as_user(user, **place)
    shown = [
        view.search("zebra bonus"),
        view.search("zebra bonus", teams="People Ops"),
        view.search("zebra bonus", folders="people-ops", as_of="2999-01-01"),
        view.ask("When is the bonus paid?"),
        view.facts(),
        view.facts("people ops", outdated=True),
        view.pages(),
    ]
    assert ["zebra" in repr(each) for each in shown] == [sees] * len(shown)
    assert [team.name for team in view.teams()] == ["People Ops"] * sees + ["platform"]
    assert (view.status().facts, view.status().pages) == (1 + sees, 1 + sees)
    assert "Deploys go out on Thursdays." in texts(view.facts())


def test_hidden_pages_do_not_use_up_the_limit(memory, root, secret):
    for number in range(12):
        write(root, f"people-ops/{number}.md", f"Deploys go out on day {number}, so deploys go out.\n")
    assert [hit.path for hit in memory.as_user("ana").search("When do deploys go out?", 1)] == ["platform/deploys.md"]


def test_what_is_closed_reads_as_if_it_were_not_there(memory, secret):
    ana = memory.as_user("ana")
    for call, there, absent in [
        (ana.page, secret.path, "people-ops/none.md"),
        (ana.history, secret.path, "people-ops/none.md"),
        (ana.history, f"platform/../{secret.path}", "platform/../people-ops/none.md"),
        (ana.history, secret.id, "z9z9z9"),
        (ana.forget, secret.id, "z9z9z9"),
        (ana.forget, "bonus", "malus"),
        (ana.restore, secret.id, "z9z9z9"),
        (lambda name: ana.merge(name, "deploys"), "zebra", "okapi"),
        (lambda name: ana.remember("No bonus.", replaces=name), secret.id, "z9z9z9"),
        (lambda name: ana.remember("No bonus.", "platform", replaces=name), secret.id, "z9z9z9"),
    ]:
        assert refusal(call, there).replace(there, absent) == refusal(call, absent)
    assert secret in memory.facts()


def test_an_outsider_cannot_write_to_a_restricted_team(memory, root, secret, tmp_path):
    ana, head = memory.as_user("ana"), git(root, "rev-parse", "HEAD")
    chat = chat_file(tmp_path, "Ana: Laptops are replaced every four years.")
    for team in ("People Ops", "people-ops", "PEOPLE  OPS"):
        assert "restricted" in refusal(ana.remember, "Bonuses double.", team)
        assert "restricted" in refusal(ana.ingest, chat, team, dry_run=True)
        assert "restricted" in refusal(ana.chat, team=team)
    assert "restricted" in refusal(ana.move, "Deploys go out on Thursdays.", "people-ops/new.md")
    assert "restricted" in refusal(ana.undo, commit=head.strip())
    assert (git(root, "rev-parse", "HEAD"), memory.status().pending) == (head, ())


def test_history_leaves_out_what_a_commit_did_to_a_closed_page(memory, root, secret):
    write(root, "platform/notes.md", "Open words.\n")
    write(root, "people-ops/notes.md", "Closed words.\n")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Note the closed words")
    (change,) = memory.as_user("ana").history("platform/notes.md")
    assert (change.subject, change.added) == ("", ("Open words.",))
    memory.move(secret.id, "platform/deploys.md")
    (change,) = memory.as_user("ana").history(secret.id)
    assert (change.subject, change.removed, len(change.added)) == ("", (), 2)
    assert len(memory.as_user("mina").history(secret.id)) == 2


def test_check_status_and_refresh_name_no_closed_page(memory, root, secret):
    write(root, "people-ops/layoffs.md", "---\ntitle: a: b\n---\n[gone](gone.md)\n")
    ana = memory.as_user("ana")
    assert "layoffs" not in repr([ana.refresh(), ana.check(), ana.status(), ana.sync()])
    assert all("layoffs" in repr(each) for each in (memory.check(), memory.status()))


def test_an_open_fact_is_not_linked_to_a_closed_page(memory, root, secret):
    for team in ("people-ops", "finance"):
        write(root, f"{team}/calendar.md", "# Calendar\n\nProduction deploys go out on Tuesdays.\n")
        memory.refresh()
        fact = memory.remember("Production deploys go out on Fridays.", team=f"{team}-news")
        assert ("calendar.md" in (root / fact.path).read_text()) == (team == "finance")


def test_proposals_are_seen_by_readers_and_decided_by_members(memory, root):
    configure(root, 'review = "branch"\n')
    closed = memory.remember(SECRET, team="People Ops")
    open_ = memory.remember("Deploys go out on Thursdays.", team="platform").proposal
    ana, mina = memory.as_user("ana"), memory.as_user("mina")
    assert [each.id for each in ana.proposals()] == list(ana.status().proposals) == [open_]
    for call in (ana.proposal, ana.approve, ana.reject):
        assert "There is no proposal" in refusal(call, closed.proposal)
    assert "There is no fact" in refusal(ana.forget, closed.id)
    assert "Only the members" in refusal(mina.approve, open_)
    assert [ana.approve(open_).outcome, mina.approve(closed.proposal).outcome] == ["merged", "merged"]


def test_a_change_of_members_holds_at_once(memory, root, secret):
    jun = memory.as_user("jun")
    assert secret in jun.facts()
    write(root, "wikimem.toml", TEAMS.replace(', "jun"', ""))
    assert secret not in jun.facts()


def test_a_direct_message_is_not_revealed_in_a_channel(memory):
    alone, channel = memory.as_user("ana"), memory.as_user("ana", channel="C2")
    alone.ask("Remember that my locker code word is walrus.", thread="t")
    assert "walrus" in alone.ask("What is my locker code word?", thread="t").text
    assert "walrus" not in repr(channel.ask("What is my locker code word?", thread="t"))
    assert (channel.facts(personal=True), channel.pages(personal=True)) == ([], [])
    assert "direct message" in refusal(channel.remember, "I like tea.", personal=True)


def test_a_channels_thread_is_shared_and_goes_to_nobodys_memory(memory):
    with memory.as_user("ana", channel="C2").chat("t") as chat:
        chat.say("The offsite is in Busan on 12 May.")
    assert "Busan" in memory.as_user("bo", channel="C2").ask("Where is the offsite?", thread="t").text
    assert "Busan" not in memory.as_user("bo", channel="C3").ask("Where is the offsite?", thread="t").text
    assert memory.as_user("ana").facts(personal=True) == []


def test_a_view_comes_from_the_owner_and_ends_with_the_wiki(root):
    with WikiMemory.init(root) as memory:
        with memory.as_user("ana", name="Ana Ruiz") as ana:
            assert ana.remember("Visitors sign in.").sources[0].speaker == "Ana Ruiz"
            assert "local owner" in refusal(ana.as_user, None)
        assert "empty" in refusal(memory.as_user, "")
        bo = memory.as_user("bo")
        assert len(bo.facts()) == 1
    assert "closed" in refusal(bo.facts)


def test_learn_tells_what_it_kept_and_that_write_can_be_undone_later(memory):
    link, time = "https://chat.example/archives/C2/p1?thread_ts=1.2&cid=C2", datetime(2026, 3, 2, tzinfo=UTC)
    said = [Message(link, "ok", "Ana", time)]
    assert memory.learn(said, "platform").facts == ()
    report = memory.learn(said, "platform", origin="#platform", verbatim=True)
    (source,) = report.facts[0].sources
    assert (source.message, source.origin, report.facts) == (link, "#platform", tuple(memory.facts()))
    assert f"]({link})" in memory.page(report.facts[0].path).text
    memory.remember("Visitors sign in.", "office")
    memory.as_user("bo").undo(commit=report.commits[0])
    assert texts(memory.facts()) == ["Visitors sign in."]
    assert "undone already" in refusal(memory.undo, commit=report.commits[0])


def test_only_a_listed_page_can_be_read(memory, root, tmp_path):
    fact = memory.remember("Visitors sign in.", "office", "Front door")
    page = memory.page("office/front-door")
    assert (page.title, page.facts) == ("Front door", (fact,))
    assert fact.text in page.text.split("\n")[page.lines[fact.id] - 1]
    assert [(each.title, each.team, each.facts) for each in memory.pages("Office")] == [("Front door", "office", 1)]
    (root / "link.md").symlink_to(write(tmp_path, "outside.md", "Outside."))
    for name in ("../outside.md", str(tmp_path / "outside.md"), "link.md", "wikimem.toml", ".git/config", "", "\0"):
        assert "There is no page" in refusal(memory.page, name)
