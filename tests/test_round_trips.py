"""Adding, confirming, replacing and forgetting a fact leave a person's bytes, and what they mean, alone."""

import json
import os
import re
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import ROOT

from wikimem import Fact, Source, WikimemError
from wikimem.wiki.editing import Edit, edit_page
from wikimem.wiki.edition import Edition
from wikimem.wiki.page import Page
from wikimem.wiki.text import split_lines, tidy
from wikimem.wiki.upkeep.repairs import erase, reinstate

SAID = Source("m1", "Odile", datetime(2026, 4, 2, 14, 5, tzinfo=UTC), "thursday", "#ops")
OLD = Fact("k3f9q2", "Deploys go out on Thursdays.", "p.md", (SAID,))
NEW = Fact("z9z9z9", "Deploys go out on Fridays.", "p.md", (SAID,))
OURS = re.compile(r"k3f9q2|z9z9z9|^## (Facts|History)\s*$|^[ \t\r\n]*$")
LINES = [
    *("# T", "## History", "## Facts", "## Mine", "text", "text  ", "===", "", "", "", " ", "\xa0", "\u3000", "***"),
    *("- item", "* item", "  - sub", "\t- sub", "1. one", "- [ ] task", "> quote", "> [!note] Callout", "    code"),
    *(
        "```\n# x\n```",
        "- item\n  ```\n  x\n  ```",
        "[^1]: note",
        "  [^2]: note",
        "[a]: b",
        "|a|\n|-|\n|b|",
        "a\u2028b",
    ),
    *("<!-- c -->", "<div>", "%%\nhidden\n%%", "![[a.png]]", "line ^id1", "$$\nx\n$$", "\u1112\u1161\u11ab\x0c"),
    *("- Tea. [^t2t2t2]", "\t- Milk. [^m3m3m3]", "> - Rice. [^r4r4r4]", "2) Soup. [^s5s5s5]"),
    "- Jam. [^j6j6j6]\n  ```\n  x\n  ```",
]
PAGES = st.builds(
    lambda opening, lines, newline, ending: ("\n".join([opening, *lines]) + ending).replace("\n", newline).encode(),
    st.sampled_from(["intro", "\ufeff# T", "---\ntitle: T # mine\n---", "---\ntype: Topic\n---\n# T"]),
    st.lists(st.sampled_from(LINES), max_size=10),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\n"]),
)
MARKUP = [
    *("---\ntitle: x\n---", "[^z9z9z9]", "[^k3f9q2]: x", "<!--", "-->", "<script>", "</div>", "```", "`", "``", "$$"),
    *("%%", "[[a|b]]", "![[a]]", "> [!note]", " ^id1", "| a |\n|---|", "\\", "~~", "<br>", "&#10;", "\t", "    ", "\n"),
    *(" Retired on 2026-01-02", " Replaced on 2026-01-02 by [^a2a2a2]", " (may conflict with [^a2a2a2])", "- [ ] "),
    *("[fact a2a2a2](b.md)", '](message:1): "', '"', "가", "a", " ", "\xa0", "\u2028", "\ufeff", "## History"),
]


def edited(data, *edits):
    return edit_page("p.md", "T", data, edits)


def add(data, fact=OLD):
    return edited(data, Edit(fact, fact.sources))


def correct(data):
    retired = Edit(replace(OLD, replaced_by=NEW.id, outdated=True), (), date(2026, 5, 1))
    return edited(data, Edit(NEW, NEW.sources), retired)


def forget(data, fact=OLD):
    edition = Edition({"p.md": data})
    erase(edition, fact.id, [], None)
    return edition.files["p.md"]


def restore(data):
    edition = Edition({"p.md": data})
    reinstate(edition, OLD.id)
    return edition.files["p.md"]


def page_of(data):
    return Page("p.md", data.decode("utf-8-sig"))


def facts_of(data):
    return [entry.fact for entry in page_of(data).entries]


def theirs(data):
    """A person's lines, byte for byte, and how they read. Only the last line may gain an ending."""
    lines = "".join(line for line in split_lines(data.decode()) if not OURS.search(line)).rstrip("\r\n")
    blocks = [(block.kind, block.text.strip()) for block in page_of(data).blocks if not OURS.search(block.label)]
    facts = [(fact.id, fact.text, fact.outdated) for fact in facts_of(data) if fact.id not in (OLD.id, NEW.id)]
    return lines, [b for b in blocks if not OURS.search(b[1]) and b[1] not in ("Facts", "History")], facts


def ours(data):
    return {fact.id: (fact.text, fact.sources) for fact in facts_of(data) if fact.id in (OLD.id, NEW.id)}


def check_round_trip(page):
    added = add(page)
    second = replace(SAID, message="m2")
    confirmed = edited(added, Edit(replace(OLD, sources=(SAID, second)), (second,)))
    corrected = correct(added)
    remaining = iter(added)
    assert all(byte in remaining for byte in page)  # blank lines too: adding only inserts
    for after in (added, confirmed, corrected, forget(added), forget(corrected), forget(forget(corrected, NEW))):
        assert theirs(after) == theirs(page)
    assert ours(added) == {OLD.id: (OLD.text, (SAID,))}
    assert ours(confirmed) == {OLD.id: (OLD.text, (SAID, second))}
    assert ours(corrected) == {fact.id: (fact.text, (SAID,)) for fact in (OLD, NEW)}
    assert {(OLD.id, True), (NEW.id, False)} <= {(fact.id, fact.outdated) for fact in facts_of(corrected)}
    assert not re.search(b"k3f9q2|z9z9z9|hursday", forget(forget(corrected), NEW))


@given(PAGES)
def test_every_edit_keeps_the_rest_of_a_generated_page(page):
    check_round_trip(page)


def test_every_edit_keeps_the_rest_of_the_commonmark_examples():
    spec = Path(os.environ.get("WIKIMEM_COMMONMARK_SPEC") or ROOT.parent / "shared/data/commonmark/spec.json")
    if not spec.exists():
        pytest.skip("set WIKIMEM_COMMONMARK_SPEC to the spec.json of the CommonMark examples")
    pages, refused = [row["markdown"].encode() for row in json.loads(spec.read_text())], 0
    for page in pages:
        try:
            add(page)
        except WikimemError:
            refused += 1
        else:
            check_round_trip(page)
    assert refused < len(pages) / 50  # those that leave a fence, a comment or front matter open


@pytest.mark.parametrize("page", [b"# T\n\nMine.\n", b"\xef\xbb\xbf# T\r\n\r\n## Mine\r\n\r\n- a\r\n\r\n[^1]: b\r\n"])
def test_adding_and_forgetting_give_the_very_same_file(page):
    assert forget(add(page)) == forget(forget(correct(add(page))), NEW) == page


@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=6).map("".join).map(tidy).filter(bool))
@example("50%% off, or 20%% ^id1")
def test_text_that_looks_like_any_markup_reads_back_through_history_and_a_restore(text):
    fact = replace(OLD, text=text, sources=(replace(SAID, quote=text),))
    added = add(b"# T\n", fact)
    assert facts_of(added) == [fact]
    assert facts_of(correct(added)) == [NEW, replace(fact, replaced_by=NEW.id, outdated=True)]
    assert facts_of(restore(correct(added))) == [NEW, fact]


@pytest.mark.parametrize("indent", ["\t", "    ", "  "])
@pytest.mark.parametrize("above", ["", "- Mine\n", "Mine:\n"])
@pytest.mark.parametrize("leave", [forget, lambda page: edited(page, Edit(OLD, (), date(2026, 5, 1)))])
def test_what_stands_under_a_fact_outlives_it(indent, above, leave):
    page = f"# T\n\n{above}- Old. [^k3f9q2]\n{indent}- Milk. [^m3m3m3]\n{indent * 2}- note\n".encode()
    assert theirs(leave(page))[1:] == theirs(page)[1:]


def test_a_persons_links_and_block_id_follow_a_fact_to_history_and_back():
    line = "Ship on **Thursdays**, see [[Calendar]] and [this](a.md). [^k3f9q2] ^ship1"
    page = add(b"# T\n").replace(b"Deploys go out on Thursdays. [^k3f9q2]", line.encode())
    assert facts_of(page)[0].text.endswith("(a.md).")
    assert b"[this](a.md).~~ [^k3f9q2] Replaced on 2026-05-01 by [^z9z9z9] ^ship1\n" in correct(page)
    assert facts_of(correct(page))[1].replaced_by == NEW.id
    assert f"- {line}\n".encode() in restore(correct(page))
