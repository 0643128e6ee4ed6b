"""Damaged input gives a result or a WikimemError, never another exception. WIKIMEM_FUZZ=20000 makes the runs longer."""

import io
import json
import os
import random
import zipfile
from contextlib import suppress

import pytest
from support import ROOT

from wikimem import WikimemError
from wikimem.agent.redaction import redact
from wikimem.agent.sources.files import read_data
from wikimem.indexer.metadata import metadata
from wikimem.indexer.terms import index_terms, query_terms
from wikimem.wiki.forgotten import Markers, marker_names
from wikimem.wiki.inline import plain
from wikimem.wiki.links import Targets, find_links
from wikimem.wiki.page import Page
from wikimem.wiki.showing import shown_blocks
from wikimem.wiki.upkeep.checking_facts import check_facts
from wikimem.wiki.upkeep.checking_links import check_links

RUNS = int(os.environ.get("WIKIMEM_FUZZ", "150"))
PIECES = [
    *"\n\r\t []{}()<>\"'`\\|:,.-#%&*^~=/\0\x85\xa0\u2028\ufeff가²٣İſK0",
    *("\n\n", "---\n", "[^", "[[", "]]", "](", "%%", "%00", "%ff", "<!--", "-->", "> ", "- ", "[^1]:", "&#0;", "../"),
    *("\\ud800", "\\UFFFFFFFF", "&a ", "*a", "!!x ", "? ", "9" * 20, "9" * 5000, "0000", "+99:99", "1e999", "a" * 300),
    *("password: ", "비번은 ", "&#xD800;", "&#9999999;", "오후 ", "13/13/", " 24:00"),
]
VALUES = [
    None,
    True,
    0,
    -1,
    1e300,
    10**30,
    "",
    "x",
    "\ud800",
    "\0",
    "../x",
    "9" * 5000,
    [],
    [[]],
    [None],
    {},
    {"id": []},
]
PAGE = (ROOT / "docs/page-format.md").read_text("utf-8").split("```markdown\n")[1].split("```")[0]
TEXTS = {
    "a.md": '---\ndate: "2026-05-04"\ntags: [a, b]\n---\n# Sync\n- Ana: [[b#c|d]] %%e%%\n\n|a|\n|-|\n|b|\n',
    "a.csv": 'Date,User,Message\n2026-05-04 09:31:00,Ana,"a, b"\n13/05/2026 2:05 PM,보라,네\n',
    "a.log": "May 4, 2026\n[09:31] Ana: the cap?\n4 Sep 2026 09:32 +09:00 <bo> 150, thanks\n",
    "a.vtt": "WEBVTT\n\n1\n00:01.000 --> 00:02.000\n<v Ana>We &amp; they\n\n00:02.000 --> 00:03.000\nBo: go.\n",
    "pc.txt": "방 님과 카카오톡 대화\n저장한 날짜 : 2026-05-04\n\n--- 2026년 5월 4일 ---\n[보라] [오후 2:05] 네\n",
    "phone.txt": "2026년 5월 4일 오후 2:05, 보라 : 네\n\n2026년 5월 5일 화요일\n2026. 5. 5. 14:05, 민 : 좋아요\n",
}
POST = {"type": "message", "ts": "1777880000.1", "user": "U1", "text": "<@U1> <#C1>", "user_profile": {"name": "a"}}
SAYING = {"id": "m", "author": {"role": "user", "name": "a"}, "content": {"parts": ["hi"]}, "create_time": 1777880000}
JSONS = [
    {"id": 1, "time": "2026-05-04T09:31:00+09:00", "speaker": "Ana", "text": "hi", "thread": 1, "channel": "c"},
    {"name": "c", "messages": [{"author": {"name": "a", "bot": False}, "content": [{"text": "a"}], "ts": 1777880000}]},
    [POST],
    [{"title": "t", "current_node": "a", "mapping": {"a": {"parent": None, "message": SAYING}}}],
]
SLACK = {
    "users.json": [{"id": "U1", "name": "ana", "tz": "Asia/Seoul", "tz_offset": 1, "profile": {"display_name": "A"}}],
    "channels.json": [{"id": "C1", "name": "ops", "members": ["U1"]}],
    "ops/2026-05-04.json": [POST],
}


def damaged_text(text, chance):
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice([*PIECES, *[""] * 9]) + text[at + chance.choice([0, 0, 1, 1, 9]) :]
    return text


def damaged_value(value, chance):
    if isinstance(value, list | dict) and value and chance.random() < 0.9:
        copy, key = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy[key] = damaged_value(value[key], chance)
        return copy
    return damaged_text(value, chance) if isinstance(value, str) and chance.random() < 0.4 else chance.choice(VALUES)


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in files.items():
            archive.writestr(zipfile.ZipInfo(name), json.dumps(value), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def is_read(data, name):
    """What is read must also be fit to store."""
    with suppress(WikimemError):
        for conversation in read_data(data, name):
            for said in conversation.messages:
                words = [conversation.origin, said.id, said.speaker, said.thread or "", *said.headings]
                assert "".join([*words, redact(said.text)[0]]).encode()
                assert not said.time or isinstance(said.time.timestamp(), float)
        return True
    return False


def test_damaged_pages(tmp_path):
    chance, targets, facts = random.Random(0), Targets(tmp_path, ""), 0
    for _ in range(2 * RUNS):
        text = damaged_text(chance.choice([PAGE, TEXTS["a.md"]]), chance)
        page = Page("a.md", text)
        assert "".join(page.lines) == text
        assert all(1 <= block.first <= block.last <= len(page.lines) for block in page.blocks)
        assert all(link.start <= link.middle <= link.end <= len(text) for link in find_links(page))
        for block in shown_blocks(page):
            assert plain(block.text).count("\n") == block.text.count("\n")
        about = metadata(page)
        assert " ".join([page.title, page.problem or "", *about.tags, *index_terms(about.names + text)]).encode()
        assert all(query_terms(page.title))
        markers = Markers(name for entry in page.entries[:1] for name in marker_names(entry.fact, []))
        assert all(found.line > 0 for found in [*check_facts([page], markers), *check_links([page], targets)])
        facts += len(page.entries)
    assert facts > RUNS


@pytest.mark.parametrize("name", TEXTS)
def test_damaged_texts(name):
    chance = random.Random(name)
    assert sum(is_read(damaged_text(TEXTS[name], chance).encode(), name) for _ in range(RUNS)) > RUNS / 20


@pytest.mark.parametrize("value", JSONS)
def test_json_with_values_of_the_wrong_kind(value):
    chance = random.Random(0)
    assert sum(is_read(json.dumps(damaged_value(value, chance)).encode(), "a.json") for _ in range(RUNS)) > RUNS / 20


def test_damaged_archives():
    chance, read = random.Random(0), 0
    for _ in range(RUNS):
        data = bytearray(zipped(SLACK))
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(4, len(data))] = chance.choice([0, 1, 0x80, 0xFF, chance.randrange(256)])
        name = chance.choice(list(SLACK))
        read += is_read(bytes(data), "a.zip") + is_read(
            zipped(SLACK | {name: damaged_value(SLACK[name], chance)}), "a.zip"
        )
    assert read > RUNS / 20
