from dataclasses import replace

import pytest
from support import git, write
from wikis import add, changed_lines, commit_all, edit, errors, new_wiki, read, state

from wikimem import WikimemError
from wikimem.wiki.repository import Repository
from wikimem.wiki.upkeep.commands import merge, undo


@pytest.fixture
def wiki(root):
    return new_wiki(root)


HAND_WRITTEN = """\
Ask [Odile](people/odile.md) first.[^1] See [below](#rollback).

## Rollback
| step | command |
|--|--|
| 1 | `[x](people/odile.md)` |

```
## not a heading [[ship]]
```
"""


def test_a_merge_keeps_facts_history_and_hand_written_text_and_the_links_to_them(wiki):
    old = add(wiki, "We ship on Monday.", "dev/ship.md")
    new = add(wiki, "We ship on Friday.", "dev/ship.md", replaces=old)
    add(wiki, "Deploys need a review.", doubts=new), add(wiki, "Pagers rotate.", "ops/pager.md")
    with wiki.writing("chat.jsonl", None) as draft:
        for pair in ("dev/ship ops/pager", "dev/ship ops/deploys", "ops/deploys dev/ship", "ops/pager dev/ship"):
            assert draft.link(*(f"{name}.md" for name in pair.split()))
    edit(wiki, "---\n# ship\n", f"tags: [release]\n---\n# ship\n\n{HAND_WRITTEN}\n## Facts\n", "dev/ship.md")
    edit(
        wiki,
        f"by [^{new.id}]\n",
        f"by [^{new.id}]\n\n| once |\n|-|\n| shipped daily |\n\n[^1]: Or Kim.\n",
        "dev/ship.md",
    )
    write(wiki.root, "ops/deploys.md", read(wiki).replace("# deploys\n", "# deploys\n\nOwn.[^1]\n") + "[^1]: Ours.\n")
    write(
        wiki.root, "dev/people/odile.md", "[a](../ship.md#rollback) [b](<../ship.md#ship>) [c][r]\n\n[r]: /dev/ship\n"
    )
    write(wiki.root, "index.md", "[[ship]] [[Ship#Rollback|undo]] ![[dev/ship.md]] `[[ship]]`\r\n")
    commit_all(wiki)
    before = {fact.id: replace(fact, path="") for fact in wiki.facts()}

    merge(wiki, "ship", "deploys")

    assert {fact.id: replace(fact, path="") for fact in wiki.facts()} == before
    text = read(wiki)
    kept = HAND_WRITTEN.replace("(people/odile.md) first.[^1]", "(../dev/people/odile.md) first.[^1-ship]")
    assert kept.replace("## Rollback", "### Rollback") + "\n## Related\n- [pager](pager.md)\n\n## History\n" in text
    assert f"(may conflict with [^{new.id}])\n- We ship on Friday. [^{new.id}]\n\n## ship\n" in text
    assert all(
        line in text
        for line in ("tags: [release]\n", "[^1]: Ours.\n", "[^1-ship]: Or Kim.\n", "|-|\n| shipped daily |\n")
    )
    assert not any("daily" in block.text for block in wiki.page("ops/deploys.md").current_blocks())
    assert "## Related\n- [deploys](deploys.md)\n\n[^" in read(wiki, "ops/pager.md")
    assert read(wiki, "index.md") == "[[deploys]] [[deploys#Rollback|undo]] ![[ops/deploys.md]] `[[ship]]`\r\n"
    assert read(wiki, "dev/people/odile.md") == (
        "[a](../../ops/deploys.md#rollback) [b](<../../ops/deploys.md>) [c][r]\n\n[r]: /ops/deploys\n"
    )
    assert errors(wiki) == []
    assert git(wiki.root, "status", "--porcelain") == ""


def test_a_persons_own_history_is_still_searched_after_a_merge_into_a_topic(wiki):
    add(wiki, "Deploys need a review.")
    write(wiki.root, "ops/Firm.md", "The Firm\n===\n\nHistory\n---\nFounded in 2010.")
    commit_all(wiki)
    merge(wiki, "firm", "ops/deploys")
    served = wiki.page("ops/deploys.md").current_blocks()[-1]
    assert (served.headings, served.text) == (("deploys", "The Firm", "History of The Firm"), "Founded in 2010.")


def test_a_title_and_a_heading_are_kept_when_they_are_all_that_a_page_says(wiki):
    add(wiki, "Deploys need a review.")
    write(wiki.root, "ops/ask.md", "---\ntitle: Who to ask\n---\n# Ask *Kim*\n")
    commit_all(wiki)
    merge(wiki, "ask", "deploys")
    assert "\n\n## Ask *Kim*\n\n<!-- Front matter of ops/ask.md:\ntitle: Who to ask\n-->\n\n[^" in read(wiki)


def test_a_page_saved_during_a_merge_is_merged_as_saved(wiki, monkeypatch):
    add(wiki, "Monday."), add(wiki, "We open at 8.", "ops/office.md")
    commit_object = Repository.loose_commit

    def save_meanwhile(*args):
        edit(wiki, "# deploys\n", "# deploys\n\nTyped just now.\n")
        return commit_object(*args)

    monkeypatch.setattr(Repository, "loose_commit", save_meanwhile)
    merge(wiki, "deploys", "office")
    assert changed_lines(wiki, "diff") == ["+## deploys", "+Typed just now."]


@pytest.mark.parametrize("is_edited", [True, False])
def test_undoing_a_merge_says_where_the_uncommitted_lines_stayed(wiki, is_edited):
    add(wiki, "Monday."), add(wiki, "We open at 8.", "ops/office.md")
    committed = read(wiki)
    if is_edited:
        edit(wiki, "# deploys\n", "# deploys\n\nNot committed.\n")
    merge(wiki, "deploys", "office")
    told = " ".join(undo(wiki).notes)
    assert (read(wiki), "Not committed." in read(wiki, "ops/office.md")) == (committed, is_edited)
    assert (told.startswith("ops/deploys.md comes back"), "look in ops/office.md," in told) == (is_edited, is_edited)


def test_a_page_that_was_never_committed_is_not_merged_away(wiki):
    add(wiki, "Monday.")
    edit(wiki, "# deploys\n", "# deploys\n\nSee [[garden]].\n")
    commit_all(wiki)
    write(wiki.root, "ops/garden.md", "# Garden\n\nMy only copy.\n")
    before = state(wiki)
    with pytest.raises(WikimemError, match=r"garden\.md is in no commit.*Commit it first"):
        merge(wiki, "garden", "deploys")
    assert state(wiki) == before
