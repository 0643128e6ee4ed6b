"""Pages and folders as people really have them."""

import os
import unicodedata
from datetime import date

import pytest
import yaml
from support import everything, git, snapshot, texts, write
from test_sources_support import read, said

from wikimem import WikimemError, WikiMemory
from wikimem.agent.sources.files import read_conversations
from wikimem.indexer.metadata import metadata
from wikimem.indexer.terms import index_terms, query_terms
from wikimem.wiki.editing import new_page
from wikimem.wiki.files import is_ignored, list_pages
from wikimem.wiki.page import Page
from wikimem.wiki.text import decode

VAULT_NOTE = """\
---
aliases: [Handbook]
---
# Office

See [[Rooms#Booking|the booking rules]] and [[Rooms#^desk1]]. ^intro

> [!warning]- Fire drill
> It is on the first Monday. %%ask #facilities first%%

%%
An unfinished thought.

- And another.
%%

![[plan.png|300]]

Tea is free, 100%% of it, and `%%code%%` stays. #perks

<script>
var hidden = 1;
</script>
"""
DRAWING = """\
---
excalidraw-plugin: parsed
---
==⚠  Switch to EXCALIDRAW VIEW in the MORE OPTIONS menu of this document. ⚠==

# Excalidraw Data

## Text Elements
Load balancer ^aB3dE5gH

%%
## Drawing
```compressed-json
N4KAkARALgngDgUwgLgAQQQDwMYEMA2AlgCYBOuA7hADTgQBuCpAzoQPYB2KqATLZMzYBXUtiRoIACyhQ4zZAHoFAc0JRJQgEYA6bGwC2CgF7N6hbEcK4O
```
%%"""


def served(memory):
    return [(path, first, text) for path, first, _, text in everything(memory)]


def test_an_obsidian_vault_is_searched_as_it_reads(memory, root):
    write(root, "Office.md", VAULT_NOTE)
    write(root, "Net.excalidraw.md", DRAWING)
    for hidden in (".trash/Old.md", ".obsidian/plugins/x/README.md", "Board.canvas", "Office.md~", "._Office.md"):
        write(root, hidden, "Hidden text.\n")
    assert served(memory) == [
        ("Net.excalidraw.md", 9, "Load balancer"),
        ("Office.md", 6, "See the booking rules and Rooms > desk1."),
        ("Office.md", 8, "Fire drill It is on the first Monday."),
        ("Office.md", 19, "Tea is free, 100%% of it, and `%%code%%` stays. #perks"),
    ]
    assert memory.status().problems == ()
    assert metadata(Page("a.md", VAULT_NOTE)).tags == ("perks",)
    memory.remember("Desks are 50%% off, or 20%% on Fridays.", topic="office")
    assert (root / "Office.md").read_text("utf-8").startswith(VAULT_NOTE)
    assert "Desks are 50%% off, or 20%% on Fridays." in texts(memory.search("desks"))


def test_marks_that_only_look_like_a_comment_hide_nothing(memory, root):
    write(root, "a.md", "%%time\n\nOne.\n\n%%bash\n\nTwo is 2 ^ 1.\n\n```\n%% x %%\n```\n")
    assert [text for *_, text in served(memory)] == ["%%time", "One.", "%%bash", "Two is 2 ^ 1.", "%% x %%"]


def test_what_is_commented_out_of_a_note_is_not_ingested_and_the_rest_keeps_its_ids():
    (note,), (clean,) = read("# T\n\n%%\nPrivate.\n\n- More.\n%%\n\nTea.\n", "a.md"), read("# T\n\nTea.\n", "a.md")
    assert note.messages == clean.messages


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ('title: "\\UFFFFFFFF"\n---', 2),
        ("title: x\n\tkey: y\n---", 3),
        ("title: x\nkey: a\x07b\n---", 3),
        ('title: "a\u2028b"\nkey: {{date}} 회의\n---', 3),
        ("tags: [a, b\n---", 2),
        ("title: x", 1),
    ],
)
def test_any_broken_header_is_named_by_line_and_its_page_is_searched_but_not_edited(memory, root, header, line):
    write(root, "a.md", f"---\n{header}\n- Apples are red.\n")
    assert "- Apples are red." in texts(memory.search("apples"))
    assert memory.status().problems[0].startswith(f"a.md, line {line}:")
    before = snapshot(root)
    with pytest.raises(WikimemError, match=rf"a\.md, line {line}:"):
        memory.remember("Tea is at four.", topic="a")
    assert snapshot(root) == before


@pytest.mark.parametrize(
    "title", ["~", "2026-05-04", "1:30", "0o7", "=", "<<", "- a", "a: b", "'", "!x", "&a", "*a", "---", "%%", "🚀"]
)
def test_more_titles_read_back_identical(title):
    page = new_page(title)
    assert next(yaml.safe_load_all(page))["title"] == Page("a.md", page).title == title


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Tea is at four.", "utf-32"),
        ("Tea is at four.", "utf-16-le"),
        ("公司的会议每个星期二上午开始，请大家准时到达会议室。", "gb2312"),
        ("会議は毎週火曜日の午前に始まります。資料を準備してください。", "euc-jp"),
        ("会議は毎週火曜日の午前に始まります。", "shift-jis"),
        ("Встреча во вторник.", "cp1251"),
    ],
)
def test_another_encoding_is_refused_and_never_misread(text, encoding):
    with pytest.raises(WikimemError, match="Save it as UTF-8"):
        decode(text.encode(encoding), "a.md")


@pytest.mark.parametrize(
    "text", ["大韓民國은 民主共和國이다. 主權은 國民에게 있다.", "좋아요ㅋㅋㅋ 네ㅎㅎ", "제一장 총칙"]
)
def test_korean_with_hanja_or_laughter_is_still_cp949(text):
    assert decode(text.encode("cp949"), "a.md") == text


def test_a_link_that_loops_or_dangles_hides_no_page(tmp_path):
    for number in range(20):
        write(tmp_path, f"p{number}.md", "Text.\n")
        (tmp_path / f"loop{number}").symlink_to(f"loop{number}")
    (tmp_path / "gone.md").symlink_to("p1.md/nowhere")
    (tmp_path / "up").symlink_to(".")
    os.mkfifo(tmp_path / "pipe.md")
    listing = list_pages(tmp_path, [])
    assert (len(listing.stamps), sorted(listing.skipped)) == (20, ["gone.md", "up"])
    assert len(read_conversations(tmp_path)) == 20


def test_two_folders_that_swap_names_are_read_again(memory, root, monkeypatch):
    monkeypatch.setattr("wikimem.wiki.files._SETTLED_NS", -(10**9))
    for _ in range(20):  # until both are written within one tick of the file system's clock
        pages = write(root, "a/p.md", "Apples.\n"), write(root, "b/p.md", "Grapes.\n")
        if len({page.stat().st_ctime_ns for page in pages}) == 1:
            break
    memory.refresh()
    for old, new in ("ac", "ba", "cb"):
        (root / old).rename(root / new)
    assert served(memory) == [("a/p.md", 1, "Grapes."), ("b/p.md", 1, "Apples.")]


def test_a_checkout_while_stopped_gives_the_index_of_a_fresh_build(root):
    with WikiMemory.init(root) as memory:
        for pages in ({"a.md": "Apples.\n", "x/b.md": "Beans.\n"}, {"a.md": "Grapes.\n", "c.md": "Corn.\n"}):
            for name, text in pages.items():
                write(root, name, text)
            git(root, "add", ".")
            git(root, "commit", "-m", "Pages")
        memory.refresh()
    git(root, "checkout", "HEAD~")
    with WikiMemory(root) as memory:
        assert served(memory) == [("a.md", 1, "Apples."), ("x/b.md", 1, "Beans.")]


@pytest.mark.parametrize(
    ("pattern", "left_out", "kept"),
    [
        *((pattern, "log/a.md", "blog/a.md") for pattern in ("log", "log/", "/log", "./log", "**/log", "log/**")),
        ("**/log", "x/y/log/a.md", "x/logistics/a.md"),
        ("./log", "log/x/a.md", "x/log/a.md"),
        ("x\\log", "x/log/a.md", "x/login.md"),
        ("[보관]", "[보관]/a.md", "보관/a.md"),
        (unicodedata.normalize("NFD", "초안"), "초안/a.md", "초안들/a.md"),
    ],
)
def test_ignore_patterns_as_people_write_them(pattern, left_out, kept):
    assert (is_ignored(left_out, [pattern]), is_ignored(kept, [pattern])) == (True, False)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("정산배치가 매일 돌았습니다", "배치"),
        ("S3버킷에 올렸어요", "s3"),
        ("S3버킷에 올렸어요", "버킷은 어디"),
        ("We run on EC2.", "EC2는"),
        ("API2개를 열었다", "api"),
        ("ＡＰＩ를 열었다", "api"),
        ("C++로 짰다", "c++"),
        (unicodedata.normalize("NFD", "회의록을 썼다"), "회의록"),
        ("회의록을 썼다", unicodedata.normalize("NFD", "회의록은")),
    ],
)
def test_more_keywords_match(text, query):
    assert set() < set(query_terms(query)) <= set(index_terms(text))


def test_a_wiki_in_a_code_repository_reads_and_commits_only_its_own_folder(tmp_path):
    git(tmp_path, "init", "code")
    code = write(tmp_path, "code/README.md", "Outside.\n").parent
    git(code, "add", ".")
    write(code, "docs/[팀] wiki/a.md", "Inside.\n")
    with WikiMemory.init(code / "docs/[팀] wiki") as memory:
        fact = memory.remember("Tea is at four.", topic="tea")
        assert [path for path, *_ in served(memory)] == ["a.md", "tea.md"]
        memory.forget(fact.id)
        assert [path for path, *_ in served(memory)] == ["a.md"]
    assert git(code, "status", "--porcelain") == 'A  README.md\n?? "docs/[팀] wiki/a.md"\n'


def test_colour_codes_around_a_line_do_not_hide_its_speaker():
    log = "\x1b[32m[2026-05-14 09:31] Ana: the cap?\x1b[0m\n[2026-05-14 09:32] \x1b[1mBo\x1b[0m: 150\n"
    assert said(log, "a.log") == [("Ana", "the cap?"), ("Bo", "150")]


@pytest.mark.parametrize(
    ("name", "of_page", "of_note"),
    [
        ("sync 2026_5_4.md", date(2026, 5, 4), date(2026, 5, 4)),
        ("2026년 5월 4일 회의.md", date(2026, 5, 4), date(2026, 5, 4)),
        ("20260504.md", date(2026, 5, 4), None),  # a note's date is part of its messages' identity
        ("2026-13-45.md", None, None),
    ],
)
def test_the_date_in_a_name(name, of_page, of_note):
    time = read("# Sync\n\nTea.\n", name)[0].messages[0].time
    assert (metadata(Page(name, "Tea.\n")).day, time and time.date()) == (of_page, of_note)
