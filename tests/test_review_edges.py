"""Proposals beside what people do to a wiki by hand."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from reviews import (
    BACKUPS,
    LAPTOPS,
    PAGE,
    THURSDAY,
    TUESDAY,
    commit_edit,
    flaws,
    page,
    pending,
    say,
    served,
    without_line,
)
from support import chat_file, git, write

from wikimem import WikimemError


@pytest.mark.parametrize("converted", [False, True])
def test_line_endings_stay(ana, converted):
    git(ana.root, "config", "core.autocrlf", str(converted))
    write(ana.root, PAGE, page(ana).replace("\n", "\r\n"))
    git(ana.root, "commit", "--allow-empty", "-am", "Windows")
    fact = say(ana, THURSDAY, replaces=TUESDAY)
    write(ana.root, PAGE, (ana.root / PAGE).read_bytes().replace(b"\r\n\r\n- ", b"\r\n\r\nTyped.\r\n\r\n- "))
    git(ana.root, "commit", "-am", "By hand")
    ana.approve(fact.proposal)
    data = (ana.root / PAGE).read_bytes()
    assert data.count(b"\n") == data.count(b"\r\n") and b"Typed." in data and served(ana) == [THURSDAY]
    assert not git(ana.root, "status", "--porcelain")


def test_a_page_that_was_never_committed_keeps_its_words(ana):
    write(ana.root, "ops/laptops.md", "# Laptops\n\nMy own notes.\n")
    ana.approve(say(ana, LAPTOPS, "laptops").proposal)
    assert "My own notes." in page(ana, "ops/laptops.md") and LAPTOPS in served(ana)
    assert "My own notes." not in git(ana.root, "log", "--all", "-p")


@pytest.mark.parametrize(
    "change", [lambda text: text.replace("- Deploys", "- All deploys"), lambda text: without_line(text, TUESDAY)]
)
def test_the_old_fact_may_be_reworded_or_deleted_meanwhile(ana, change):
    fact = say(ana, THURSDAY, replaces=TUESDAY)
    commit_edit(ana.root, change)
    assert [old.text for old in ana.proposal(fact.proposal).facts[0].old] == served(ana)
    ana.approve(fact.proposal)
    assert served(ana) == [THURSDAY]


def test_a_branch_that_is_checked_out_is_left_alone(ana):
    first = say(ana, LAPTOPS)
    git(ana.root, "switch", ana.proposals()[0].branch)
    head = git(ana.root, "rev-parse", "HEAD")
    assert say(ana, BACKUPS).proposal != first.proposal and git(ana.root, "rev-parse", "HEAD") == head
    with pytest.raises(WikimemError, match="git switch main"):
        ana.approve(first.proposal)
    assert not git(ana.root, "status", "--porcelain")


def test_threads_that_write_at_once_share_one_proposal(ana):
    with ThreadPoolExecutor() as pool:
        facts = list(pool.map(lambda text: say(ana, text), [LAPTOPS, BACKUPS] * 2))
    assert len({fact.proposal for fact in facts}) == 1 and pending(ana) == [LAPTOPS, BACKUPS]


def test_a_refused_source_leaves_the_fact_and_is_not_proposed_again(ana, tmp_path):
    before, chat = page(ana), chat_file(tmp_path, f"Cy: {TUESDAY}")
    (proposal,) = ana.ingest(chat, "ops").proposals
    assert [fact.action for fact in ana.proposal(proposal).facts] == ["confirm"]
    ana.reject(proposal)
    assert ana.ingest(chat, "ops", again=True).refused_before == 1 and page(ana) == before
    assert ana.ingest(chat_file(tmp_path, f"Di: {TUESDAY}", name="later.jsonl", day=9), "ops").proposed == 1


def test_a_refused_retirement_is_not_proposed_again(ana, tmp_path):
    note = write(tmp_path, "note.md", f"- {LAPTOPS}\n- {BACKUPS}\n")
    ana.approve(*ana.ingest(note, "ops").proposals)
    write(tmp_path, "note.md", f"- {LAPTOPS}\n")
    (proposal,) = ana.ingest(note, "ops").proposals
    assert [(fact.action, fact.text) for fact in ana.proposal(proposal).facts] == [("retire", BACKUPS)]
    ana.reject(proposal)
    assert ana.ingest(note, "ops").refused_before == 1 and not ana.proposals()
    assert BACKUPS in served(ana) and flaws(ana) == []
