import os
import unicodedata
from datetime import date

import pytest
from support import git, write
from wikis import add, commit_all, edit, new_wiki, read, said, state

from wikimem import WikimemError
from wikimem.wiki.upkeep.checking import check
from wikimem.wiki.upkeep.commands import forget

TODAY = date(2026, 6, 1)


@pytest.fixture
def wiki(root):
    return new_wiki(root)


def found(wiki, **options):
    findings = check(wiki, **{"today": TODAY, **options})
    return [(finding.path, finding.line, finding.severity, finding.kind) for finding in findings]


def test_a_wiki_that_wikimem_wrote_has_nothing_to_report(wiki):
    old = add(wiki, "See [[x]], [y](z.md) and <a href='q.md'>.")
    add(wiki, "Monday.", doubts=old), add(wiki, "Friday.", replaces=old), add(wiki, "Friday.", "결제/정산.md")
    with wiki.writing("chat.jsonl", None) as draft:
        draft.link("결제/정산.md", old.path)
    before = state(wiki)
    assert found(wiki) == []
    assert state(wiki) == before


def test_conflicts_are_warnings_until_they_are_settled(wiki):
    write(wiki.root, "calendar.md", "# Calendar\n\n## Freeze\nFrom the 20th.\n")
    first = add(wiki, "From the 1st.")
    second = add(wiki, "From the 15th.", doubts=first)
    with wiki.writing("chat.jsonl", None) as draft:
        draft.mark_passage_conflict(first.id, "calendar.md", ("Calendar", "Freeze"), "Calendar")
    assert found(wiki) == [("ops/deploys.md", line, "warning", "conflict") for line in (7, 8)]
    passage, fact = (finding.message for finding in check(wiki, 0))
    assert "calendar.md#freeze" in passage
    assert f'{second.id}, "From the 15th.", may conflict with {first.id} in ops/deploys.md, line 7' in fact
    edit(wiki, "- From the 1st.", "- ~~From the 1st.~~")
    assert found(wiki) == []


def test_damage_to_facts_is_named_by_line(wiki):
    first, second = add(wiki, "One."), add(wiki, "Two.")
    add(wiki, "Three.", doubts=second), add(wiki, "one", "ops/more.md")
    for deleted in (second, add(wiki, "Four.")):
        edit(wiki, f"- {deleted.text} [^{deleted.id}]\n", "")
    write(wiki.root, "copy.md", f"Text.\n\n- Copied. [^{first.id}]\n- Sourceless. [^z9z9z9]\n")
    assert found(wiki) == [
        ("copy.md", 4, "warning", "source"),
        ("ops/deploys.md", 7, "error", "duplicate"),
        ("ops/deploys.md", 8, "warning", "broken-link"),
        ("ops/deploys.md", 13, "warning", "source"),
    ]
    (wiki.root / "copy.md").unlink()
    assert ("ops/more.md", 7, "warning", "duplicate") in found(wiki)


def test_a_forgotten_fact_that_another_branch_brings_back_is_reported(wiki):
    fact = add(wiki, "A secret.")
    page = read(wiki)
    forget(wiki, fact.id)
    write(wiki.root, "back.md", page)
    assert found(wiki) == [("back.md", 7, "warning", "forgotten")]


@pytest.mark.parametrize(
    ("content", "line", "kind"),
    [
        ("---\na: 1\ntitle: 배포: 2단계\n---\nText.", 3, "front-matter"),
        ("---\ntitle: x\n\nText.", 1, "front-matter"),
        (b"caf\xe9 \xff", 1, "unreadable"),
        ("```\n<<<<<<< a\n>>>>>>> b\n```\n\n<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> x\n", 6, "merge-conflict"),
    ],
)
def test_a_damaged_file_is_an_error(wiki, content, line, kind):
    write(wiki.root, "index.md", content)
    assert found(wiki) == [("index.md", line, "error", kind)]


WORKING = [
    *("[a](guide.md#set-up)", "[a](guide#Set%20up)", "[a](./guide.html#set-up-1)", "[a](/docs/guide.md 'T')"),
    *("[a](../docs/)", "[a](<회의 록.md>)", "[a](회의%20록.md)", "![a](../img/a%20(1).png)", "[a](#own)", "[a](#mine)"),
    *("[[Guide]]", "[[guide#Set up|how]]", "[[docs/guide.md]]", "![[a (1).png]]", "[[guide#^b1]]", "[[회의 록]]"),
    *("|a|\n|-|\n|[[guide\\|g]]|", "[a](../../code.py#L3)", "[a](../.github/ci.yml)", "[a](../drafts/x.md?raw=1)"),
    *("[a](https://example.com/x.md)", "[a](mailto:a@example.com)", "[a]({{site.url}}/x.md)", "[a]: guide.md"),
    *(
        "`[a](no.md)` ``[[no]] ` ``",
        "```\n[[no]]\n```",
        "    [[no]]",
        "<!-- [a](no.md)\n-->",
        "\\[a\\](no.md)",
        "%%[[no]]%%",
    ),
]
BROKEN = {
    **dict.fromkeys(
        ["[a](no.md)", "[[No]]", "![a](no.png)", "[a]: no.md", "<img src='no.png'>", "[a](Guide.md)"], "error"
    ),
    **dict.fromkeys(["[[other/guide]]", "[a](../guide.md)", "[a](/no.md)", "[a\\]](../../no.py)"], "error"),
    **dict.fromkeys(
        ["[a](guide.md#no)", "[[guide#No]]", "[a](#no)", "[a](/pricing/)", "[a](/static/a.png)"], "warning"
    ),
}


def test_links_are_followed_as_a_forge_obsidian_or_a_site_would(tmp_path):
    git(tmp_path, "init")
    wiki = new_wiki(tmp_path / "wiki")
    edit(wiki, "ignore = []", 'ignore = ["drafts"]', "wikimem.toml")
    decomposed = unicodedata.normalize("NFD", "docs/회의 록.md")
    for path in (decomposed, "img/a (1).png", "../code.py", ".github/ci.yml", "drafts/x.md"):
        write(wiki.root, path, "x")
    write(wiki.root, "docs/guide.md", "# Guide\n\n## Set **up**\nText. ^b1\n")
    head = "\r\n\r\n".join(["# Own", '<a id="mine"></a>', *WORKING, ""])
    write(wiki.root, "docs/index.md", head + "\r\n\r\n".join(BROKEN))
    first = head.count("\n") + 1
    expected = [("docs/index.md", first + 2 * n, severity, "broken-link") for n, severity in enumerate(BROKEN.values())]
    assert found(wiki) == expected
    assert "Did you mean guide.md?" in check(wiki, 0)[5].message


def test_an_obsidian_vault_may_link_by_name_alone(wiki):
    write(wiki.root, "Home.md", "[a](Note.md)\n"), write(wiki.root, "deep/Note.md", "Text.\n")
    assert ("Home.md", 1, "error", "broken-link") in found(wiki)
    (wiki.root / ".obsidian").mkdir()
    assert found(wiki) == []


def test_orphans_are_a_persons_pages_that_nothing_links_to(wiki):
    write(wiki.root, "README.md", '[[a]] [b]({% link dir/b.md %}) [c]({{< ref "c" >}})\n')
    for name in ("a", "dir/b", "c", "lost"):
        write(wiki.root, f"{name}.md", "[[lost]] " * (name == "lost") + "Text.\n")
    write(wiki.root, "empty.md", "---\ntype: Topic\n---\n# Empty\n")
    assert found(wiki) == [(path, 1, "warning", "orphan") for path in ("empty.md", "lost.md")]
    for number in range(30):
        write(wiki.root, f"diary/{number}.md", "Text.\n")
    assert check(wiki, 0)[0].message.startswith("No page links to 31 of 34 pages")


def test_a_copy_of_a_page_is_a_duplicate(wiki):
    for name in ("a", "a 1"):
        write(wiki.root, f"{name}.md", f"# {name}\n\n[[a]] [[a 1]] " + "Words. " * 40)
    assert found(wiki) == [("a.md", 1, "warning", "duplicate")]


def test_stale_is_read_from_facts_and_git_and_never_from_the_files_own_time(wiki):
    write(wiki.root, "index.md", "[[옛 문서]] [[fresh]]\n"), write(wiki.root, "옛 문서.md", "Old.\n")
    commit_all(wiki, "--date=2020-01-01T12:00:00Z")
    edit(wiki, "]]\n", "]] edited\n", "index.md")
    os.utime(write(wiki.root, "fresh.md", "New.\n"), (0, 0))
    git(wiki.root, "add", "fresh.md")
    git(wiki.root, "commit", "-m", "Fresh", "--date=2026-05-30T12:00:00Z")
    fact = add(wiki, "Monday.")
    assert found(wiki) == [("옛 문서.md", 1, "warning", "stale")]
    assert [finding.message[:39] for finding in check(wiki, 80, TODAY)] == [
        "Its newest fact was said on 2026-03-02.",
        "It was last changed on 2020-01-01. See ",
    ]
    with wiki.writing("chat.jsonl", None) as draft:
        draft.confirm(fact.id, said("still Monday", "m9", day=30))
    assert len(found(wiki, stale_days=80)) == 1
    assert found(wiki, stale_days=0) == []
    with pytest.raises(WikimemError, match="0 for never"):
        check(wiki, -1)
