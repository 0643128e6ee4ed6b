from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import ROOT

from wikimem import Fact, Source, WikimemError
from wikimem.wiki.editing import Edit, edit_page
from wikimem.wiki.inline import escape
from wikimem.wiki.page import Page
from wikimem.wiki.text import one_line, split_lines, tidy

SAID = Source("m1", "Odile", datetime(2026, 4, 2, 14, 5, 40, tzinfo=timezone(timedelta(hours=9))), "thursday", "#ops")
FACT = Fact("k3f9q2", "Deploys go out on Thursdays.", "p.md", (SAID,))
FOOTNOTE = '[^k3f9q2]: Odile, 2026-04-02 14:05:40 +0900, [\\#ops](message:m1): "thursday"'
PIECES = [*"\\`*_[]<>~#-+&!()\"':,.|\n 가a1\u2028", "[^k3f9q2]", "~~", "---", "<br>", "&amp;", "1. ", "2026-01-02"]
TRICKY = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).map(tidy)


def add(data, fact=FACT, title="Deploys"):
    return edit_page("p.md", title, data, [Edit(fact, fact.sources)])


def facts_of(data):
    return [entry.fact for entry in Page("p.md", data.decode("utf-8-sig")).entries]


def correct(data):
    new = replace(FACT, id="z9z9z9", text="Deploys go out on Fridays.")
    retired = Edit(replace(FACT, replaced_by=new.id, outdated=True), (), date(2026, 5, 1))
    return edit_page("p.md", "Deploys", data, [Edit(new, new.sources), retired])


def keeps_every_line(before, after):
    remaining = (line.rstrip("\r\n") for line in split_lines(after))
    return all(line.rstrip("\r\n") in remaining for line in split_lines(before))


def test_a_new_page_has_the_documented_form():
    assert add(None).decode().split("\n") == [
        *("---", "type: Topic", "title: Deploys", "---", "# Deploys", ""),
        *("- Deploys go out on Thursdays. [^k3f9q2]", "", FOOTNOTE, ""),
    ]


def test_a_correction_takes_the_old_line_and_the_old_fact_goes_to_history():
    assert correct(add(None)).decode().split("\n")[6:11] == [
        *("- Deploys go out on Fridays. [^z9z9z9]", "", "## History"),
        *("- ~~Deploys go out on Thursdays.~~ [^k3f9q2] Replaced on 2026-05-01 by [^z9z9z9]", ""),
    ]


def test_a_further_source_is_a_further_footnote_and_an_edit_applies_once():
    second = replace(SAID, message="m2")
    edit = Edit(replace(FACT, sources=(SAID, second)), (second,))
    page = edit_page("p.md", "", add(None), [edit])
    assert b"Thursdays. [^k3f9q2] [^k3f9q2-2]\n" in page
    assert facts_of(page) == [edit.fact]
    assert edit_page("p.md", "", page, [edit]) == page


def test_the_example_in_the_docs_reads_as_described():
    text = (ROOT / "docs/page-format.md").read_text().split("```markdown\n")[1].split("```")[0]
    facts = facts_of(text.encode())
    assert [(fact.id, len(fact.sources), fact.replaced_by) for fact in facts] == [
        ("k3f9q2", 1, None),
        ("p7m2xe", 2, None),
        ("t5w8nb", 1, None),
        ("a8dc7d", 1, "k3f9q2"),
    ]
    assert facts[2].text == "Database backups are kept for 60 days."


@given(text=TRICKY.filter(bool), speaker=TRICKY.map(one_line), origin=TRICKY.map(one_line), message=TRICKY)
@example(text="x", speaker="2026-01-02", origin="", message="a b%20")
@example(text="`a` [^k3f9q2] (may conflict with x)", speaker="Oh, Serin", origin="[공지]", message="1")
def test_text_that_looks_like_markdown_reads_back_the_same(text, speaker, origin, message):
    for time in (None, SAID.time, datetime(2026, 1, 2, tzinfo=UTC)):
        fact = replace(FACT, text=text, sources=(Source(message, speaker, time, text, origin),))
        assert facts_of(add(None, fact)) == [fact]
    assert facts_of(correct(add(None, fact)))[-1] == replace(fact, replaced_by="z9z9z9", outdated=True)


@given(TRICKY.filter(lambda text: text and "`" not in text and "\n" not in text))
def test_an_independent_renderer_shows_escaped_text_literally(text):
    tokens = MarkdownIt("commonmark").enable("strikethrough").parse(escape(text))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert [(child.type, child.content) for child in tokens[1].children] == [("text", text)]


@pytest.mark.parametrize("title", ["Q3: plan #2", "[공지] 휴무", "no", "010", "@ops", "History", "1e3", "null"])
def test_a_title_reads_back_identical(title):
    page = add(None, title=title)
    assert yaml.safe_load(page.split(b"---\n")[1])["title"] == Page("p.md", page.decode()).title == title
    assert [fact.outdated for fact in facts_of(correct(page))] == [False, True]


def test_a_hand_made_page_keeps_every_byte():
    page = "\ufeff# Ops\r\n\r\n<!-- mine -->\r\n| a | b |\r\n|--|--|\r\n| 1\u2028 | 2 |\r\n\r\n```\r\n## History\r\n```"
    after = correct(add(page.encode()))
    assert after.startswith(page.encode() + b"\r\n\r\n- Deploys go out on Fridays. [^z9z9z9]\r\n\r\n## History\r\n")
    assert b"\n" not in after.replace(b"\r\n", b"")


def test_facts_do_not_join_a_persons_last_section_or_their_history():
    page = add(b"# Firm\n\n## Staff\nFive.\n\n## History\nFounded in 2010.\n").decode()
    assert "Five.\n\n## Facts\n\n- Deploys go out on Thursdays. [^k3f9q2]\n\n## History\nFounded" in page


def test_a_fact_reworded_and_wrapped_by_hand_keeps_its_id_and_its_sub_items():
    page = add(None).replace(b"- Deploys go out on Thursdays.", b"* We ship\n  on Thursdays.")
    page = page.replace(b"[^k3f9q2]\n", b"[^k3f9q2]\n  * ask Odile first\n")
    assert facts_of(page) == [replace(FACT, text="We ship on Thursdays.")]
    assert b"* Deploys go out on Fridays. [^z9z9z9]\n  * ask Odile first\n" in correct(page)


def test_a_persons_own_footnote_makes_no_fact():
    assert facts_of(b"- Tea is best. [^smith1]\n\n[^smith1]: Smith, On Tea.\n") == []


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("---\ntitle: 배포: 2단계\n---\n".encode(), r"p\.md, line 2: the front matter"),
        (b"---\ntitle: x\n\ntext\n", r"p\.md, line 1: .* never closed"),
        (b"# T\n```\nopen\n", "left open"),
        ("# 회의록".encode("cp949"), "not UTF-8"),
    ],
)
def test_a_page_that_cannot_be_edited_safely_is_refused(page, complaint):
    with pytest.raises(WikimemError, match=complaint):
        add(page)


BLOCKS = ["# T", "## History", "## Mine", "text", "- item", "  - sub", "1. one", "> quote", "", "", "***", "    code"]


@given(st.lists(st.sampled_from([*BLOCKS, "```\n# x\n```", "[^1]: note", "|a|\n|-|\n|b|"])), st.sampled_from("\n\r"))
def test_adding_and_replacing_keep_every_line_of_a_generated_page(blocks, newline):
    page = "\n".join(["intro", *blocks]).replace("\n", newline)
    after = correct(add(page.encode()))
    assert keeps_every_line(page, after.decode())
    assert {fact.id: fact.outdated for fact in facts_of(after)} == {"z9z9z9": False, "k3f9q2": True}
