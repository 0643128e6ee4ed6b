from datetime import date

import pytest
from support import git, write
from wikis import add, commit_all, current, files, new_wiki, read, said, state

from wikimem.wiki import page as page_module
from wikimem.wiki.dryrun import DryRun
from wikimem.wiki.references import Reference
from wikimem.wiki.upkeep.commands import forget, merge


@pytest.fixture
def wiki(root):
    return new_wiki(root)


@pytest.mark.parametrize(
    ("path", "headings", "title", "mark", "anchor"),
    [
        ("ops/calendar.md", ("Calendar", "Q4", "Freeze"), "Calendar", "[Calendar](calendar.md#freeze)", "freeze"),
        ("ops/calendar.md", ("Calendar",), "Calendar", "[Calendar](calendar.md)", ""),
        (
            "C# (old).md",
            ("배포 동결!",),
            "[공지] `a`",
            r"[\[공지\] \`a\`](../C%23%20%28old%29.md#배포-동결)",
            "배포-동결",
        ),
    ],
)
def test_a_fact_is_marked_against_a_passage_whose_page_is_not_touched(wiki, path, headings, title, mark, anchor):
    write(wiki.root, path, "By hand.\n")
    other = add(wiki, "There is no freeze.")
    for _ in range(2):
        with wiki.writing("chat.jsonl", None) as draft:
            fact = (
                draft.facts[wiki.facts()[-1].id]
                if len(draft.facts) > 1
                else draft.add("On 15.", said("15"), other.path)
            )
            draft.mark_passage_conflict(fact.id, path, headings, title)
            draft.mark_conflict(fact.id, other.id)
    assert f"- On 15. [^{fact.id}] (may conflict with {mark}, [^{other.id}])\n" in read(wiki)
    entry = wiki.page(fact.path).entries[-1]
    assert entry.fact == fact
    assert entry.conflicts == (Reference(path, None, anchor, title), Reference(other.path, other.id))
    assert (read(wiki, path), git(wiki.root, "rev-list", "--count", "HEAD")) == ("By hand.\n", "3\n")


def test_related_pages_are_listed_once_on_topics_alone_and_are_not_served(wiki):
    write(wiki.root, "guide.md", "# The [guide]\n")
    for is_first in (True, False):
        with wiki.writing("chat.jsonl", None) as draft:
            fact = draft.add(f"Fact {is_first}.", said("x"), "ops/deploys.md")
            draft.add("Own.", said("y"), "guide.md")
            if is_first:
                draft.retire(fact.id, on=date(2026, 5, 1))
            assert [draft.link(fact.path, "guide.md") for _ in range(2)] == [is_first, False]
            assert not any(
                draft.link(*pair) for pair in [("guide.md", fact.path), (fact.path,) * 2, (fact.path, "no.md")]
            )
    assert f"[^{fact.id}]\n\n## Related\n- [The \\[guide\\]](../guide.md)\n\n## History\n" in read(wiki)
    write(wiki.root, fact.path, read(wiki).replace("guide.md)\n", "guide.md)\n- Ask Kim about [it](../guide.md).\n"))
    served = [block.text for block in wiki.page(fact.path).current_blocks() if block.kind != "heading"]
    assert served == [f"Fact False. [^{fact.id}]", "Ask Kim about [it](../guide.md)."]


def test_a_fact_is_retired_with_nothing_in_its_place(wiki):
    fact = add(wiki, "Monday.")
    for _ in range(2):
        with wiki.writing("note.md", None) as draft:
            retired = draft.retire(fact.id, on=date(2026, 5, 1))
    assert f"# deploys\n\n## History\n- ~~Monday.~~ [^{fact.id}] Retired on 2026-05-01\n\n[^" in read(wiki)
    assert wiki.facts() == [retired]
    assert (retired.outdated, retired.replaced_by, retired.text) == (True, None, "Monday.")
    assert git(wiki.root, "log", "-2", "--format=%s") == "Retire ops/deploys: Monday.\nAdd ops/deploys: Monday.\n"


def test_a_successor_on_another_page_is_a_link_that_reads_back(wiki):
    old = add(wiki, "Monday.")
    new = add(wiki, "Friday.", "week.md", replaces=old)
    assert f"by [fact {new.id}](../week.md)\n" in read(wiki)
    assert wiki.facts()[0].replaced_by == new.id


def test_a_dry_run_writes_nothing_and_its_diff_is_what_a_real_run_does(wiki, tmp_path):
    write(wiki.root, "my notes.md", "# Notes\r\n\r\nNo last newline\u2028here")
    commit_all(wiki)
    old, secret = add(wiki, "Monday."), add(wiki, "A secret.", "hr/pay.md")

    def run(target):
        middle = add(target, "Tuesday.", replaces=old)
        (
            add(target, "Friday.", replaces=middle),
            add(target, "점심은 12시.", "총무/식사.md"),
            add(target, "A.", "my notes.md"),
        )
        assert target.topic_path("총무/", "식사") in [page.path for page in target.fact_pages()]
        forget(target, secret.id), merge(target, "식사", "deploys")
        with target.writing("chat.jsonl", None) as draft:
            assert draft.is_forgotten(secret.text)
        return current(target)

    before, dry = state(wiki), DryRun(wiki)
    assert dry.diff() == ""
    assert run(dry) == ["A.", "Friday.", "점심은 12시."]
    assert state(wiki) == before
    assert current(wiki) == ["A secret.", "Monday."]

    run(wiki)
    real = files(wiki)
    git(wiki.root, "reset", "--hard", before[1].strip())
    git(wiki.root, "apply", write(tmp_path, "dry.diff", dry.diff()))
    assert files(wiki) == real


def test_a_batch_parses_its_page_as_often_however_many_edits_it_holds(wiki, monkeypatch):
    parse, parses, counts = page_module.markdown.parse, [], []
    add(wiki, "Elsewhere.", "other.md"), add(wiki, "First."), add(wiki, "Second.")
    monkeypatch.setattr(page_module.markdown, "parse", lambda text: parses.append(text) or parse(text))
    for size in (2, 300):
        parses.clear()
        with wiki.writing("chat.jsonl", None) as draft:
            for number in range(size):
                old, new = (draft.add(f"{word} {number}/{size}.", said(word), "ops/deploys.md") for word in ("A", "B"))
                draft.retire(old.id, by=new.id), draft.confirm(new.id, said("yes", "m2"))
        counts.append(len(parses))
    assert counts == [3, 3]  # as it was, to edit, and to check the result
