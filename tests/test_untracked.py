"""Files that git does not hold: never committed, ignored, or another repository's."""

import re
import shutil
import subprocess

import pytest
from crashing import KILLED, assert_sound, killed_at
from reviews import THURSDAY, TUESDAY, pending, say
from support import ROOT, chat_file, git, snapshot, texts, write
from wikis import add, commit_all, current, new_wiki, state

from wikimem import WikimemError, WikiMemory
from wikimem.agent.adapters.langgraph import WikiStore
from wikimem.wiki.store import Wiki
from wikimem.wiki.upkeep.commands import forget, move

NOTE, OVEN = b"# Kitchen\r\n\r\nMy only copy.\r\n", "The oven is a Bosch."


@pytest.fixture
def wiki(root):
    return new_wiki(root)


def kept(root):
    return git(root, "for-each-ref", "--format=%(refname)", "refs/wikimem/kept").split()


def recovered(root, path, caplog):
    """What the command in the one warning brings back, after the worst has happened."""
    (warning,) = (message for message in caplog.messages if "is now tracked" in message)
    assert warning.startswith(path)
    git(root, "restore", ".")
    git(root, "reflog", "expire", "--expire=now", "--all")
    git(root, "gc", "--prune=now")
    assert b"only copy" not in (root / path).read_bytes()
    assert "only copy" not in git(root, "log", "-p", "--all")
    subprocess.run(["sh", "-ec", warning.partition("this write: ")[2]], cwd=root.parent, check=True)
    assert_sound(root)
    return (root / f"{path}.kept").read_bytes()


@pytest.mark.parametrize("path", ["Kitchen.md", "집/Ana's [$HOME] *.md"])
@pytest.mark.parametrize("folder", ["", "docs/"])
def test_a_note_that_a_write_makes_tracked_can_be_had_back(root, caplog, folder, path):
    git(root.parent, "init", root)
    git(root, "config", "core.autocrlf", "input")
    wiki = new_wiki(root / folder)
    write(wiki.root, path, NOTE)
    add(wiki, OVEN, path), add(wiki, "The hob is gas.", path), add(wiki, TUESDAY)
    assert len(kept(root)) == 1
    assert recovered(root, folder + path, caplog) == NOTE


def test_a_repair_keeps_the_note_too(wiki, root, caplog):
    write(root, "Kitchen.md", NOTE)
    move(wiki, add(wiki, OVEN, "house.md").id, "Kitchen")
    assert recovered(root, "Kitchen.md", caplog) == NOTE


def test_a_card_keeps_the_note_too(memory, root, caplog):
    write(root, "Kitchen.md", NOTE)
    memory.save_card("Kitchen", kind="project")
    assert recovered(root, "Kitchen.md", caplog) == NOTE


@pytest.mark.parametrize("step", ["/index /", "os.remove {}/.git/wikimem/landing/journal.json"])
def test_a_write_that_is_finished_after_a_crash_keeps_the_note_as_it_was(wiki, root, caplog, step):
    write(root, "Kitchen.md", NOTE)
    assert killed_at(step.format(root), lambda: add(wiki, OVEN, "Kitchen.md")) == KILLED
    assert current(Wiki(root)) == [OVEN]
    assert recovered(root, "Kitchen.md", caplog) == NOTE


@pytest.mark.parametrize("how", ["approve", "sync"])
def test_a_page_that_arrives_on_a_note_keeps_it_and_no_push_carries_it(clones, caplog, how):
    remote, note = clones.bare(), b"# kitchen\n\nMy only copy.\n"
    ana = clones.start("branch" if how == "approve" else "direct", remote)
    if how == "sync":
        say(ben := clones.clone(remote, "ben"), OVEN, "kitchen")
        ben.sync()
    write(ana.root, "ops/kitchen.md", note)
    if how == "approve":
        ana.approve(say(ana, OVEN, "kitchen").proposal)
    ana.sync()
    assert re.search("(?s)only copy.*Bosch|Bosch.*only copy", (ana.root / "ops/kitchen.md").read_text())
    assert ("only copy" in git(remote, "log", "-p", "--all"), kept(remote)) == (False, [])
    assert recovered(ana.root, "ops/kitchen.md", caplog) == note


@pytest.mark.skipif(not shutil.which("perl"), reason="the recipe needs perl")
def test_the_documented_purge_reaches_a_kept_note(wiki, root, monkeypatch):
    write(root, "Kitchen.md", "My only copy.\n\nMina is interviewing at Zorblax.\n")
    add(wiki, OVEN, "Kitchen.md")
    forget(wiki, (fact := add(wiki, "Mina is interviewing at Zorblax.")).id)
    commit_all(wiki)
    recipe = (ROOT / "docs/upkeep.md").read_text().split("```sh\n")[1].split("```")[0].replace("k3f9q2", fact.id)
    monkeypatch.setenv("FILTER_BRANCH_SQUELCH_WARNING", "1")
    subprocess.run(["sh", "-ec", recipe], cwd=root, check=True, capture_output=True)
    assert b"Zorblax" not in subprocess.check_output(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=root)
    assert kept(root) == []


def ignore(root):
    write(root, ".gitignore", "# Mine\nprivate/\n")
    write(root, "private/kitchen.md", NOTE)


def embed(root):
    write(root, "private/kitchen.md", NOTE)
    for command in (["init"], ["add", "."], ["commit", "-m", "Theirs"]):
        git(root / "private", *command)


def link(root):
    """A submodule that is not checked out."""
    (root / "private").mkdir()
    git(root, "update-index", "--add", "--cacheinfo", f"160000,{git(root, 'rev-parse', 'HEAD').strip()},private")
    git(root, "commit", "-m", "Mine")


BARRIERS = {ignore: r"ignores.*`private/` in \.gitignore, line 2", embed: "submodule", link: "submodule"}


@pytest.mark.parametrize("review", ["direct", "branch"])
@pytest.mark.parametrize("barrier", BARRIERS)
def test_no_write_enters_what_is_ignored_or_another_repository(clones, barrier, review):
    ana = clones.start(review)
    barrier(ana.root)
    before = snapshot(ana.root), git(ana.root, "for-each-ref")
    chat = chat_file(clones.folder, "Ana: We decided that refunds over $500 need a lead's approval.")
    for attempt in (
        lambda: ana.remember(OVEN, "private", "kitchen"),
        lambda: ana.move(TUESDAY, "private/kitchen.md"),
        lambda: ana.save_card("Mina", "private"),
        lambda: ana.ingest([chat], "private"),
    ):
        with pytest.raises(WikimemError, match=BARRIERS[barrier]):
            attempt()
    assert (snapshot(ana.root), git(ana.root, "for-each-ref")) == before
    assert "chat.jsonl: 1 message" in ana.status().pending


@pytest.mark.parametrize("barrier", BARRIERS)
def test_nor_does_a_proposal_that_was_made_earlier(ana, barrier):
    proposal = ana.remember(OVEN, "private", "kitchen").proposal
    barrier(ana.root)
    before = snapshot(ana.root)
    with pytest.raises(WikimemError, match=BARRIERS[barrier]):
        ana.approve(proposal)
    assert (snapshot(ana.root), pending(ana)) == (before, [OVEN])


@pytest.mark.parametrize("barrier", BARRIERS)
def test_nor_does_a_page_that_sync_brings(clones, barrier):
    ana = clones.start("direct", remote := clones.bare())
    (ben := clones.clone(remote, "ben")).remember(OVEN, "private", "kitchen")
    ben.sync()
    barrier(ana.root)
    before = snapshot(ana.root)
    with pytest.raises(WikimemError, match=BARRIERS[barrier]):
        ana.sync()
    assert snapshot(ana.root) == before


def test_a_page_that_is_tracked_or_excepted_is_written_despite_a_rule(wiki, root):
    add(wiki, TUESDAY)
    write(root, ".gitignore", "*.md\n!Kitchen.md\n")
    add(wiki, THURSDAY), add(wiki, OVEN, "Kitchen.md")
    assert (len(current(wiki)), git(root, "status", "--porcelain")) == (3, "?? .gitignore\n")
    git(root, "rm", "--cached", "ops/deploys.md")
    before = state(wiki)
    for path in ("ops/deploys.md", ":(top)[a].md"):
        with pytest.raises(WikimemError, match="git ignores"):
            add(wiki, "Never written.", path)
    assert state(wiki) == before


def test_wikimems_own_files_are_committed_under_the_broadest_rule(clones, tmp_path, monkeypatch):
    rules = write(tmp_path, "ignored", ".*\n*.toml\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write(tmp_path, "config", f"[core]\nexcludesFile = {rules}\n")))
    ana = clones.start("direct")
    rules.write_text("*\n")
    WikiMemory.init(ana.root, workflow=True).close()
    ana.forget(TUESDAY)
    assert {name.split("/")[0] for name in git(ana.root, "ls-files").split()} == {
        ".forgotten",
        ".github",
        "wikimem.toml",
    }
    ana.remember(OVEN, personal=True)
    assert texts(ana.facts(personal=True)) == [OVEN]
    with pytest.raises(WikimemError, match="`\\*` in git's global ignore file"):
        ana.remember(OVEN)
    with WikiStore(tmp_path / "records") as store:
        store.put(("tmp",), "oven", {"text": OVEN})
    assert OVEN in git(tmp_path / "records", "show")
