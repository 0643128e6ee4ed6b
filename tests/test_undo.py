import random

import pytest
from support import git, write
from wikis import add, commit_all, current, edit, files, new_wiki, read, said, state

from wikimem import WikimemError
from wikimem.wiki.store import Wiki
from wikimem.wiki.upkeep.checking import check
from wikimem.wiki.upkeep.commands import forget, merge, move, restore, undo


@pytest.fixture
def wiki(root):
    return new_wiki(root)


def amend(wiki):
    git(wiki.root, "add", ".")
    git(wiki.root, "commit", "--amend", "--no-edit")


def refuses(wiki, complaint, author=None):
    before = state(wiki)
    with pytest.raises(WikimemError, match=complaint):
        undo(wiki, author)
    return state(wiki) == before


def test_repeated_undo_steps_back_and_stops_at_init_and_at_a_persons_commits(wiki):
    write(wiki.root, "mine.md", "Mine.\n")
    commit_all(wiki)
    start = files(wiki)
    old = add(wiki, "Monday.")
    first = files(wiki)
    add(wiki, "Friday.", replaces=old)
    assert undo(wiki).summary == "Undo: Update ops/deploys: Friday."
    assert files(wiki) == first
    add(wiki, "Friday.", replaces=old)  # the very same write again
    undo(wiki), undo(wiki)
    assert files(wiki) == start
    assert refuses(wiki, "no write of wikimem's left")


@pytest.mark.parametrize("committed", [True, False])
def test_later_hand_edits_stay_even_on_the_next_line(wiki, committed):
    other, old = add(wiki, "Reviews take a day."), add(wiki, "Monday.")
    before = read(wiki)
    new = add(wiki, "Friday.", replaces=old)
    edit(wiki, f"Friday. [^{new.id}]\n", f"Friday. [^{new.id}]\n- Typed.\n")
    edit(wiki, f"a day. [^{other.id}]", f"two days. [^{other.id}]")
    if committed:
        commit_all(wiki)
    undo(wiki)
    assert read(wiki) == before.replace("a day. [^", "two days. [^").replace(
        f"[^{old.id}]\n", f"[^{old.id}]\n- Typed.\n"
    )
    assert git(wiki.root, "status", "--porcelain") == ("" if committed else " M ops/deploys.md\n")


def test_a_page_or_a_section_that_a_person_has_added_to_keeps_its_heading(wiki):
    old = add(wiki, "Monday.")
    new = add(wiki, "Friday.", replaces=old)
    edit(wiki, f"by [^{new.id}]\n", f"by [^{new.id}]\n- It was once daily.\n")
    undo(wiki)
    assert f"Monday. [^{old.id}]\n\n## History\n- It was once daily.\n\n[^" in read(wiki)
    undo(wiki)
    assert read(wiki) == "---\ntype: Topic\ntitle: deploys\n---\n# deploys\n\n## History\n- It was once daily.\n"
    assert git(wiki.root, "ls-files") == "wikimem.toml\n"


def test_a_page_that_was_never_committed_gets_its_own_text_back(wiki):
    write(wiki.root, "ops/deploys.md", "# deploys\n\nMy draft.\n")
    add(wiki, "Monday.")
    undo(wiki)
    assert read(wiki) == "# deploys\n\nMy draft.\n"


@pytest.mark.parametrize(
    ("meddle", "complaint"),
    [
        (
            lambda wiki, fact: edit(wiki, "- Two.", "- Too."),
            r"its line `- Two\. .*` in ops/deploys\.md has been changed",
        ),
        (lambda wiki, fact: edit(wiki, "- Two.", "\n## History\n- Two."), "rearranged"),
        (lambda wiki, fact: (wiki.root / fact.path).unlink(), "deleted or renamed"),
        (lambda wiki, fact: write(wiki.root, "a.md", f"As [^{fact.id}] says."), r"a\.md has come to refer"),
        (lambda wiki, fact: (write(wiki.root, "a.md", "Mine."), amend(wiki)), "amended"),
        (lambda wiki, fact: (git(wiki.root, "checkout", "HEAD^", "."), commit_all(wiki)), "already taken it back"),
    ],
)
def test_undo_refuses_where_it_would_take_a_persons_work_with_it(wiki, meddle, complaint):
    add(wiki, "One.")
    meddle(wiki, add(wiki, "Two."))
    assert refuses(wiki, f'Cannot undo "Add ops/deploys: Two.".*{complaint}')


def test_a_write_that_git_has_reverted_is_passed_over(wiki):
    add(wiki, "One."), add(wiki, "Two."), add(wiki, "Three.")
    git(wiki.root, "revert", "--no-edit", "HEAD")
    undo(wiki)
    assert current(wiki) == ["One."]


def test_a_user_undoes_only_their_own_writes(wiki):
    add(wiki, "Hers.", author="Oh <민지>."), add(wiki, "His.", author="Bo")
    assert refuses(wiki, "no write made for bo", "bo")
    undo(wiki, "Oh <민지>.")
    assert current(wiki) == ["His."]


def test_undo_goes_on_after_a_rebase_and_says_what_a_shallow_clone_lacks(wiki, tmp_path):
    git(tmp_path, "clone", wiki.root, "clone")
    clone = Wiki(tmp_path / "clone")
    add(wiki, "Theirs.", "hr/pay.md"), add(clone, "One."), add(clone, "Two."), undo(clone)
    git(clone.root, "pull", "--rebase")
    undo(clone)
    assert current(clone) == ["Theirs."]
    git(tmp_path, "clone", "--depth=1", wiki.root.as_uri(), "shallow")
    assert refuses(Wiki(tmp_path / "shallow"), "unshallow")


def random_write(wiki, chance, number):
    facts, pages = wiki.facts(), sorted(wiki.listing().stamps)
    live, page = [fact for fact in facts if not fact.outdated], chance.choice(["a.md", "ops/b.md", "ops/다.md"])
    outdated, other = [fact for fact in facts if fact.outdated], chance.choice(live) if live else None
    match chance.choice(["add", "add", "add", "forget", "restore", "move", "merge"]):
        case "forget" if facts:
            return forget(wiki, chance.choice(facts).id)
        case "restore" if outdated:
            return restore(wiki, chance.choice(outdated).id)
        case "move" if movable := [fact for fact in facts if fact.path != page]:
            return move(wiki, chance.choice(movable).id, f"./{page}")
        case "merge" if len(pages) > 1:
            return merge(wiki, *chance.sample(pages, 2))
    with wiki.writing("chat.jsonl", None) as draft:
        fact = draft.add(f"Fact *{number}*.", said(f"fact {number}", f"m{number}"), page)
        if other:
            draft.link(page, other.path)
            chance.choice([draft.mark_conflict, lambda new, old: draft.retire(old, new)])(fact.id, other.id)
    return fact


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_writes_leaves_a_sound_wiki_and_is_undone_to_the_byte(wiki, seed):
    chance, states = random.Random(seed), []
    for number in range(16):
        states.append(files(wiki))
        random_write(wiki, chance, number)
        assert [found for found in check(wiki, stale_days=0) if found.kind != "conflict"] == []
    for before in reversed(states):
        undo(wiki)
        assert files(wiki) == before
    assert git(wiki.root, "status", "--porcelain") == ""
