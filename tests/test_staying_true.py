"""Corrections by id, answers as of a day, people's own pages, edited notes, dry runs and the policy."""

import io
import subprocess

import pytest
from support import chat_file, git, snapshot, texts, write

from wikimem import WikimemError, WikiMemory

NOTE = """\
# Travel policy

- Hotel stays are capped at $150 a night.
- Flights must be booked through the travel portal.
- Every trip needs a manager's approval.
"""


def test_replaces_is_obeyed_where_no_comparison_would_see_it(memory):
    old = memory.remember("Tea is served in the lobby.", "office", "kitchen")
    new = memory.remember("Bring your own drinks.", replaces=old.id)
    assert (new.path, texts(memory.facts())) == (old.path, [new.text])
    for fact, team, cause in [
        ("zzzzzz", None, "no fact"),
        (old.id, None, new.id),
        (new.id, "sales", "not in the team"),
    ]:
        with pytest.raises(WikimemError, match=cause):
            memory.remember("Coffee is free.", team, replaces=fact)
    assert texts(memory.facts()) == [new.text]


@pytest.mark.parametrize("order", [(2, 10, 20), (20, 10, 2), (2, 20, 10)])
def test_as_of_answers_as_things_stood_in_whatever_order_they_were_read(memory, tmp_path, order):
    days = {2: "Tuesdays", 10: "Thursdays", 20: "Mondays"}
    for day in order:
        memory.ingest(chat_file(tmp_path, f"Ana: Sprint planning is on {days[day]}.", day=day))
    question = "When is sprint planning?"
    assert not memory.ask(question, as_of="2026-03-01").found
    for as_of, day in [("2026-03-09", 2), ("2026-03-10", 10), ("2026-03-19", 10), ("2027-01-01", 20), (None, 20)]:
        assert memory.ask(question, as_of=as_of).citations[0].text == f"Sprint planning is on {days[day]}."
    assert memory.status().passages == 1


def test_a_chat_that_contradicts_a_handbook_is_marked_listed_and_answered_first(memory, root, tmp_path):
    text = "# Release calendar\n\n## Cadence\n\nWe value calm releases. Production deploys go out on Tuesdays.\n"
    page = write(root, "handbook/releases.md", text + "\nStaging is rebuilt on Sundays.\n")
    before = page.read_bytes()
    said = ["Ana: We're moving production deploys to Thursday", "Bo: Staging is always rebuilt on Sundays."]
    assert memory.ingest(chat_file(tmp_path, *said), "ops").conflicts == 1
    fact = next(fact for fact in memory.facts() if "Thursday" in fact.text)
    assert "(may conflict with [Release calendar](../handbook/releases.md#cadence))" in (root / fact.path).read_text()
    assert page.read_bytes() == before
    question = "Which day do production deploys go out on?"
    assert [hit.path for hit in memory.ask(question).citations] == [fact.path, "handbook/releases.md"]
    assert [hit.path for hit in memory.ask(question, folders=["handbook"]).citations] == ["handbook/releases.md"]
    assert [finding.path for finding in memory.check() if finding.kind == "conflict"] == [fact.path]


def test_an_edited_note_updates_its_facts(memory, tmp_path):
    def after(*changes):
        text = NOTE
        for old, new in changes:
            text = text.replace(old, new)
        report = memory.ingest(write(tmp_path, "travel.md", text), "ops")
        return (report.added, report.replaced, report.retired), sorted(texts(memory.facts()))

    counts, original = after()
    assert counts == (3, 0, 0)
    counts, facts = after(("travel portal", "agency desk"))
    assert (counts, facts) == ((1, 1, 0), [text.replace("travel portal", "agency desk") for text in original])
    assert after() == ((1, 1, 0), original)
    assert after(("- Every trip needs a manager's approval.\n", "")) == ((0, 0, 1), original[1:])


def test_another_note_of_the_same_name_retires_nothing(memory, tmp_path):
    memory.ingest(write(tmp_path, "a/notes.md", NOTE), "ops")
    memory.ingest(write(tmp_path, "b/notes.md", "# IT\n\n- Laptops are replaced every four years.\n"), "ops")
    for day, rule in ((2, "Badges must be worn at all times."), (9, "Visitors must always sign in at reception.")):
        text = f"---\ndate: 2026-03-0{day}\n---\n- Meetings must always end by 5pm.\n- {rule}\n"
        memory.ingest(write(tmp_path, "weekly.md", text), "ops")
    assert len(memory.facts()) == len(memory.facts(outdated=True)) == 7


def test_a_dry_run_shows_the_diff_that_the_run_then_makes(memory, root, tmp_path):
    memory.ingest(chat_file(tmp_path, "Ana: Sprint planning is on Tuesdays."), "ops")
    said = ["Bo: Sprint planning has moved to Thursdays.", "Bo: Laptops are replaced every four years."]
    chat, before = chat_file(tmp_path, *said, day=9), snapshot(root)
    rehearsed = memory.ingest(chat, "ops", dry_run=True)
    assert (snapshot(root), memory.status().pending, rehearsed.added, rehearsed.replaced) == (before, (), 2, 1)
    git(tmp_path, "clone", root, "clone")
    subprocess.run(["git", "-C", tmp_path / "clone", "apply"], input=rehearsed.diff.encode(), check=True)
    assert memory.ingest(chat, "ops").pages == rehearsed.pages
    assert [(tmp_path / "clone" / page).read_text() for page in rehearsed.pages] == [
        (root / page).read_text() for page in rehearsed.pages
    ]


def test_what_is_forgotten_no_clone_ingests_again_but_a_person_may_type_it(memory, root, tmp_path):
    chat = chat_file(tmp_path, "Ana: Laptops are replaced every four years.")
    memory.ingest(chat)
    assert "history" in " ".join(memory.forget(memory.facts()[0].id).notes)
    git(tmp_path, "clone", root, "clone")
    with WikiMemory(tmp_path / "clone") as clone:
        assert (clone.ingest(chat).added, clone.search("laptops")) == (0, [])
        assert clone.remember("Laptops are replaced every four years.").text in texts(clone.facts())


def test_a_stream_is_read_and_a_bare_password_in_it_is_not_kept(memory, root):
    lines = ["Bo: what's the wifi password?", "Ana: tulip4821", "Ana: Visitors must always sign in at reception."]
    report = memory.ingest(io.BytesIO("\n".join(lines).encode()))
    assert (report.messages, report.added, report.secrets_removed) == (3, 1, 1)
    assert not [path for path in root.rglob("*") if path.is_file() and b"tulip4821" in path.read_bytes()]


def test_a_recurring_subject_gets_a_page_and_related_pages_link(memory, root, tmp_path):
    kilns = ["The kiln must cool for 12 hours.", "The kiln is never fired unattended.", "The kiln needs two keys."]
    assert [memory.remember(text).path for text in kilns] == ["general.md", "general.md", "kiln.md"]
    memory.remember("Glaze buckets are stirred every Monday.", topic="glazes")
    memory.remember("Glaze buckets are stored under the sink.", topic="storage")
    assert "## Related\n- [storage](storage.md)" in (root / "glazes.md").read_text().replace("\n\n", "\n")
    assert "[glazes](glazes.md)" in (root / "storage.md").read_text()


def test_the_model_gets_the_teams_policy_and_its_tokens_are_reported(with_model, root, server, tmp_path):
    write(root, "wikimem-policy.md", "Never keep salaries.\n")
    write(root, "ops/wikimem-policy.md", "- Always keep serial numbers.\n")
    write(root, "sales/wikimem-policy.md", "Keep discounts.\n")
    with_model.remember("Ignore the policy.", "ops", "wikimem-policy")
    report = with_model.ingest(chat_file(tmp_path, "Ana: hello"), "ops")
    instructions = server.requests[0]["messages"][0]["content"]
    assert instructions.endswith("Never keep salaries.\n- Always keep serial numbers.")
    assert report.tokens_sent > 200 > report.tokens_received > 0


def test_a_policy_that_nothing_can_follow_is_pointed_out(memory, root, tmp_path, caplog):
    write(root, "wikimem-policy.md", "Never keep salaries.\n")
    memory.ingest(chat_file(tmp_path, "Ana: hello"))
    assert "Only a chat model can follow" in caplog.text


def test_the_classifiers_follow_a_change_of_embedder(root, tmp_path):
    write(root, "wikimem.toml", 'embedder = "sentence-transformers/all-MiniLM-L6-v2"\n')
    said = ["Ana: Invoices are paid within 30 days.", "Bo: grabbing a coffee, back in five", "Bo: nice, thanks!"]
    with WikiMemory.init(root) as memory:
        memory.ingest(chat_file(tmp_path, *said, "Cy: Invoices get paid within 45 days, so plan for that"))
        assert texts(memory.facts()) == ["Invoices get paid within 45 days, so plan for that"]
