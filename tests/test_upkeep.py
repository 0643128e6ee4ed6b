import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import pytest
from support import git, write
from wikis import add, changed_lines, commit_all, current, edit, errors, files, new_wiki, read, state

from wikimem import WikimemError
from wikimem.wiki.store import Wiki
from wikimem.wiki.upkeep.commands import forget, merge, move, restore, undo


@pytest.fixture
def wiki(root):
    return new_wiki(root)


def test_a_restored_fact_is_current_beside_its_replacement(wiki):
    old = add(wiki, "Blue owns ~billing~ *too*.")
    new = add(wiki, "Blue runs on-call.", replaces=old)
    repair = restore(wiki, old.id)
    assert wiki.facts() == [new, old]
    assert f"[^{new.id}]\n- Blue owns \\~billing\\~ \\*too\\*. [^{old.id}]\n\n[^" in read(wiki)
    assert json.loads(json.dumps(asdict(repair)))["pages"] == [old.path]
    assert f"{new.id}, which replaced it, stays current" in repair.notes[0]
    with pytest.raises(WikimemError, match="current already"):
        restore(wiki, old.id)


def test_a_fact_struck_out_by_hand_is_restored_where_it_stands(wiki):
    first, _ = add(wiki, "One."), add(wiki, "Two.")
    before = read(wiki)
    edit(wiki, "- One.", "- ~~One.~~")
    with pytest.raises(WikimemError, match="not committed yet"):
        restore(wiki, first.id)
    commit_all(wiki)
    restore(wiki, first.id)
    assert read(wiki) == before


def test_a_moved_fact_keeps_its_id_sources_history_sub_items_and_links(wiki):
    write(wiki.root, "ops/calendar.md", "# Calendar\n\n## Freeze\nFrom 20 December.\n")
    old = add(wiki, "The freeze starts on 1 December.")
    fact = add(wiki, "The freeze starts on 15 December.", replaces=old)
    rival = add(wiki, "There is no freeze.", doubts=fact)
    with wiki.writing("chat.jsonl", None) as draft:
        draft.mark_passage_conflict(fact.id, "ops/calendar.md", ("Calendar", "Freeze"), "Calendar")
    edit(wiki, "#freeze))\n", "#freeze))\n  - see [the top](#deploys) and [[calendar]] [^1]\n")
    write(wiki.root, fact.path, read(wiki) + "[^1]: My [note](calendar.md).\n")
    commit_all(wiki)
    before = {each.id: each for each in wiki.facts()}

    repair = move(wiki, fact.id, "plans/Q4 계획.md")

    path = "plans/q4-계획.md"
    assert (repair.pages, len(repair.notes)) == ((fact.path, path), 1)
    assert wiki.facts() == [rival, replace(before[fact.id], path=path), replace(before[old.id], path=path)]
    assert read(wiki, path).split("\n")[2:12] == [
        *("title: Q4 계획", "---", "# Q4 계획", ""),
        f"- The freeze starts on 15 December. [^{fact.id}] (may conflict with [Calendar](../ops/calendar.md#freeze))",
        "  - see [the top](../ops/deploys.md#deploys) and [[calendar]] [^1]",
        *("", "## History"),
        f"- ~~The freeze starts on 1 December.~~ [^{old.id}] Replaced on 2026-03-02 by [^{fact.id}]",
        "",
    ]
    assert "[^1]: My [note](../ops/calendar.md).\n" in read(wiki, path)
    assert f"(may conflict with [fact {fact.id}](../{path}))\n\n[^{rival.id}]: " in read(wiki)
    assert errors(wiki) == []

    move(wiki, rival.id, path)
    assert f"[^{rival.id}] (may conflict with [^{fact.id}])\n" in read(wiki, path)
    assert errors(wiki) == []


@pytest.mark.parametrize(
    ("topic", "path"),
    [
        ("On Call", "ops/on-call.md"),
        ("office", "ops/office.md"),
        ("office.md", "office.md"),
        ("./hall", "hall.md"),
        ("HR/leave", "hr/leave.md"),
        ("CI/CD", "ops/ci-cd-"),
        ("../../x.md", "topic-"),
    ],
)
def test_a_topic_is_in_the_facts_own_team_unless_a_path_says_otherwise(wiki, topic, path):
    add(wiki, "Two.", "office.md"), add(wiki, "Three.", "hr/pay.md")
    fact = add(wiki, "One.")
    move(wiki, fact.id, topic)
    assert next(each.path for each in wiki.facts() if each.id == fact.id).startswith(path)
    assert not (wiki.root / fact.path).exists()


REPAIRS = {
    "forget": lambda wiki, old: forget(wiki, old.id),
    "restore": lambda wiki, old: restore(wiki, old.id),
    "move": lambda wiki, old: move(wiki, old.id, "office"),
    "merge": lambda wiki, old: merge(wiki, "deploys", "office"),
    "undo": lambda wiki, old: undo(wiki),
}


def two_pages(wiki):
    add(wiki, "The office opens at 8.", "ops/office.md")
    old = add(wiki, "Deploys go out on Monday.")
    add(wiki, "Deploys go out on Friday.", replaces=old)
    return old


@pytest.mark.parametrize("repair", REPAIRS)
def test_a_repair_is_one_commit_that_leaves_out_a_persons_work(wiki, repair):
    old = two_pages(wiki)
    edit(wiki, "# office\n", "# office\n\nStaged.\n", "ops/office.md")
    git(wiki.root, "add", ".")
    edit(wiki, "# deploys\n", "# deploys\n\nUnstaged.\n")
    head = git(wiki.root, "rev-parse", "HEAD")
    REPAIRS[repair](wiki, old)
    assert git(wiki.root, "rev-parse", "HEAD^") == head
    assert "taged." not in git(wiki.root, "show")
    assert changed_lines(wiki, "diff", "--cached") == ["+Staged."]
    assert changed_lines(wiki, "diff") == ["+## deploys"] * (repair == "merge") + ["+Unstaged."]


@pytest.mark.parametrize("repair", REPAIRS)
def test_a_repair_keeps_line_endings_and_the_bom(wiki, repair):
    old = two_pages(wiki)
    for path in wiki.listing().stamps:
        write(wiki.root, path, "\ufeff" + read(wiki, path).replace("\n", "\r\n"))
    commit_all(wiki)
    REPAIRS[repair](wiki, old)
    for text in (read(wiki, path) for path in wiki.listing().stamps):
        assert text.startswith("\ufeff---\r\n") and text.count("\ufeff") == 1
        assert text.count("\n") == text.count("\r\n") == text.count("\r")


@pytest.mark.parametrize("repair", REPAIRS)
def test_a_repair_that_fails_at_the_last_step_changes_nothing(wiki, repair):
    old = two_pages(wiki)
    write(wiki.root, ".git/refs/heads/main.lock", "")
    before = state(wiki)
    with pytest.raises(WikimemError, match=r"main\.lock"):
        REPAIRS[repair](wiki, old)
    assert state(wiki) == before


@pytest.mark.parametrize("repair", ["forget", "restore", "move", "merge"])
def test_a_repair_in_a_subfolder_of_a_repository_is_undone_to_the_byte(tmp_path, repair):
    git(tmp_path, "init")
    git(tmp_path, "config", "core.autocrlf", "true")
    wiki = new_wiki(tmp_path / "docs/위키")
    old = two_pages(wiki)
    before, tree = files(wiki), git(tmp_path, "rev-parse", "HEAD^{tree}")
    REPAIRS[repair](wiki, old)
    assert files(wiki) != before
    undo(wiki)
    assert {path: data.replace(b"\r", b"") for path, data in files(wiki).items()} == before
    assert git(tmp_path, "rev-parse", "HEAD^{tree}") == tree
    assert changed_lines(wiki, "diff", "HEAD") == []


@pytest.mark.parametrize(
    ("page", "repair", "complaint"),
    [
        (b"", lambda wiki, old: move(wiki, old.id, "Deploys"), "ops/deploys.md already"),
        (b"", lambda wiki, old: move(wiki, old.id, " "), "needs a name"),
        (b"", lambda wiki, old: merge(wiki, "deploys", "ops/deploys.md"), "Name two pages"),
        (b"", lambda wiki, old: merge(wiki, "deploys", "nothing"), "^This wiki has no page `nothing`"),
        (b"", lambda wiki, old: merge(wiki, "x", "deploys"), "could be hr/x.md or ops/x.md"),
        (b"```\nopen", lambda wiki, old: move(wiki, old.id, "x"), "left open"),
        (b"```\nopen", lambda wiki, old: merge(wiki, "ops/x", "deploys"), "left open"),
        (b"---\na: b: c\n---\n", lambda wiki, old: merge(wiki, "deploys", "x"), "x.md, line 2"),
        ("회의록".encode("cp949"), lambda wiki, old: move(wiki, old.id, "x"), "x.md is not UTF-8"),
        ("회의록".encode("cp949"), lambda wiki, old: merge(wiki, "ops/x", "office"), "x.md is not UTF-8"),
        ("회의록 [[deploys]]".encode("cp949"), REPAIRS["merge"], "x.md is not UTF-8"),
        (b"\0", lambda wiki, old: move(wiki, old.id, "x"), "x.md is not"),
        (b"[r]: a.md\n", lambda wiki, old: merge(wiki, "ops/x", "hr/x"), r"define the link \[r\]"),
    ],
)
def test_what_cannot_be_done_safely_is_refused(wiki, page, repair, complaint):
    old = two_pages(wiki)
    write(wiki.root, "ops/x.md", page), write(wiki.root, "hr/x.md", "[r]: b.md\n")
    commit_all(wiki)
    before = state(wiki)
    with pytest.raises(WikimemError, match=complaint):
        repair(wiki, old)
    assert state(wiki) == before
    assert current(wiki) == ["Deploys go out on Friday.", "The office opens at 8."]


def test_repairs_and_writes_at_the_same_time_lose_nothing(wiki):
    facts = [add(wiki, f"Fact {number}.") for number in range(6)]
    with ThreadPoolExecutor(4) as pool:
        moves = [pool.submit(move, Wiki(wiki.root), fact.id, "office") for fact in facts]
        writes = [pool.submit(add, Wiki(wiki.root), f"New {number}.") for number in range(3)]
    assert len({done.result().commit for done in moves}) == 6
    assert set(wiki.facts()) == {done.result() for done in writes} | {replace(f, path="ops/office.md") for f in facts}
    assert git(wiki.root, "status", "--porcelain") == ""
