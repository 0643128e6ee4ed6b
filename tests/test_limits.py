"""Beyond a limit, input is refused or named at once, and the rest of the wiki goes on working."""

import pytest
from support import ROOT, everything, snapshot, write
from test_sources_support import messages, read

from wikimem import Message, WikimemError
from wikimem.agent.sources.files import read_conversations
from wikimem.wiki import limits
from wikimem.wiki.files import list_pages
from wikimem.wiki.links import find_links
from wikimem.wiki.page import Page
from wikimem.wiki.store import Wiki
from wikimem.wiki.text import digest
from wikimem.wiki.upkeep.checking import check

FACT = "- Tea is at four. [^k3f9q2]\n"


def test_an_oversize_page_is_named_and_the_others_are_searched(memory, root):
    write(root, "a.md", "Apples.\n")
    grown = write(root, "grown.md", "Grapes.\n")
    assert len(everything(memory)) == 2
    with grown.open("ab") as file:
        file.truncate(limits.PAGE_FILE + 1)
    write(root, "long.md", FACT * (limits.PAGE_TEXT // len(FACT) + 1))
    assert [text for *_, text in everything(memory)] == ["Apples."]
    too_large, too_long = memory.status().problems
    assert too_large.startswith("grown.md is too large: the limit is 50 MB")
    assert too_long.startswith("long.md is too long")
    assert {found.path for found in check(Wiki(root)) if found.kind == "unreadable"} == {"grown.md", "long.md"}
    before = snapshot(root)
    with pytest.raises(WikimemError, match=r"long\.md is too long.*10,000,000"):
        memory.remember("Lunch is at noon.", topic="long")
    with pytest.raises(WikimemError, match=r"grown\.md is too large.*50 MB"):
        memory.remember("Lunch is at noon.", topic="grown")
    assert snapshot(root) == before
    assert memory.remember("Lunch is at noon.", topic="a").path == "a.md"


def test_a_picture_in_a_page_is_not_its_text(memory, root):
    page = f"The floor plan: ![plan](data:image/png;base64,{'iVBO' * (limits.PAGE_TEXT // 4 + 1)})\n"
    write(root, "a.md", page)
    assert [text for *_, text in everything(memory)] == ["The floor plan: plan"]
    assert [message.text for message in read(page, "a.md")[0].messages] == ["The floor plan: plan"]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.jsonl", '{"speaker": "Ana", "text": "%s"}'),
        ("a.csv", "speaker,text\nAna,%s\n"),
        ("a.log", "[2026-05-04 09:31] Ana: %s\n"),
    ],
)
def test_a_message_is_read_up_to_the_limit_and_named_beyond_it(name, layout):
    assert len(messages(layout % ("x" * limits.MESSAGE), name)[0].text) == limits.MESSAGE
    with pytest.raises(WikimemError, match=rf"{name}, message 1 by Ana.* too long.*1,000,001.*1,000,000"):
        read(layout % ("x" * (limits.MESSAGE + 1)), name)


@pytest.mark.parametrize("depth", [limits.JSON_DEPTH, 900, 100_000])
def test_json_that_is_nested_too_deeply_is_refused(depth):
    assert messages('{"text": "hi", "bot": %s}' % ("[" * 499 + "]" * 499))[0].text == "hi"
    with pytest.raises(WikimemError, match="line 1: nested too deeply"):
        read('{"text": "hi", "bot": %s}' % ("[" * depth + "]" * depth))


@pytest.mark.parametrize("deep", ["- " * 3000 + "Deep.", "> " * 3000 + "Deep.", "[^a]: " * 3000 + "x\n\nDeep."])
def test_markdown_beyond_its_depth_is_text_and_hides_nothing(deep):
    page = Page("a.md", f"{deep}\n\n# After\n\n{FACT}")
    assert any(block.text.endswith("Deep.") for block in page.blocks)
    assert (page.title, [entry.fact.id for entry in page.entries]) == ("After", ["k3f9q2"])


def test_a_long_quote_and_a_long_table_stay_whole():
    rows = 3 * limits.LAZY_QUOTE
    page = Page("a.md", "> said\n" * rows + "\n|a|\n|-|\n" + "|b|\n" * rows + "\n" + "> # a\nb\n" * rows)
    assert page.blocks[0].last == rows
    assert [block.kind for block in page.blocks[1:]] == ["row"] * (rows + 1) + ["paragraph"] * 2 * rows


def test_a_long_paragraph_above_a_rule_is_not_the_heading_of_all_below():
    page = Page("a.md", "word " * limits.HEADING + "\n---\nMore.\n")
    assert [(block.kind, block.headings) for block in page.blocks] == [("paragraph", ())] * 2


@pytest.mark.parametrize(
    ("header", "problem"),
    [
        ("a: " + "[" * 101 + "]" * 101, "nested more than 100"),
        (f"a: &a {'x' * 2000}\ntags: [{'*a, ' * 600}]", "aliases included"),
        ("a: " + "x" * limits.FRONT_MATTER, "longer than 1,000,000"),
    ],
    ids=["depth", "aliases", "length"],
)
def test_front_matter_beyond_a_limit_is_named_and_the_page_is_read(header, problem):
    page = Page("a.md", f"---\ntitle: Tea\n{header}\n---\n{FACT}")
    assert problem in page.problem
    assert (page.title, len(page.entries)) == ("Tea", 1)


def test_aliases_of_aliases_are_never_expanded():
    levels = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(30))
    page = Page("a.md", f"---\nk0: &k0 ha\ntitle: *k0\n{levels}---\n")
    assert (page.problem, set(page.front_matter), page.title) == (None, {"k0", "k1", "title"}, "ha")


def test_folders_are_read_down_to_the_limit(tmp_path):
    deepest = "d/" * limits.FOLDER_DEPTH
    write(tmp_path, f"{deepest}a.md", "Apples.\n")
    assert len(read_conversations(tmp_path)) == 1
    write(tmp_path, f"{deepest}d/b.md", "Bananas.\n")
    listing = list_pages(tmp_path, [])
    assert (list(listing.stamps), list(listing.skipped)) == ([f"{deepest}a.md"], [f"{deepest}d"])
    with pytest.raises(WikimemError, match="more than 100 folders deep"):
        read_conversations(tmp_path)


@pytest.mark.timeout(120)  # each of these once took hours at this length
@pytest.mark.parametrize("run", [" ", ", [", "<!--", "(may conflict with [", " Replaced on 2026-01-02 by [", "~"])
def test_a_long_run_of_one_mark_is_read_in_one_pass(run):
    text = f"x{run * (500_000 // len(run))}y"
    page = Page("a.md", f'- {text} [^k3f9q2]\n\n[^k3f9q2]: {text}"\n\n- [b](b.md) [^z9z9z9]\n')
    assert [link.target for link in find_links(page)] == ["b.md"]
    assert page.entries[-1].fact.id == "z9z9z9"


def test_a_note_with_no_blank_lines_gives_each_message_only_the_nearest_lead_ins():
    last = read("# T\n" + "".join(f"Room {n}:\nIt is free.\n" for n in range(50)), "a.md")[0].messages[-1]
    assert last.headings == ("T", *(f"Room {n}:" for n in range(40, 50)))
    assert last.id == digest("T", *(f"Room {n}:" for n in range(50)), "It is free.")[:10]


def test_the_docs_state_each_limit():
    stated = (ROOT / "docs/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper() and name != "MEGABYTE":
            row = next(line for line in stated.split("\n") if f"`{name}`" in line)
            assert f"{value:,}" in row or f"{value // limits.MEGABYTE:,} MB" in row, name


def test_an_oversize_message_is_refused_however_it_comes(memory):
    text = "a " * limits.MESSAGE
    for give in (memory.remember, memory.ask, lambda said: memory.learn([Message("", said)])):
        with pytest.raises(WikimemError, match="too long"):
            give(text)
    assert (memory.facts(), memory.status().pending) == ([], ())
