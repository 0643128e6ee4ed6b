"""Markdown as the page gets it: its lines, its links, and nothing that could run."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikimem import PageInfo, PageText
from wikimem.agent.apps.web.rendering import render, render_reply

PATHS = ("ops/a.md", "ops/On Call.md", "ops/deep/runbook.md", "결제/환불.md", "guide/README.md", "top.md")


def tree(text):
    return render(PageText("ops/a.md", "A", text, (), {}), lambda: [PageInfo(path, "", None, 0) for path in PATHS])


def elements(nodes):
    for node in nodes:
        if isinstance(node, dict):
            yield node
            yield from elements(node["children"])


def words(nodes):
    return "".join(node if isinstance(node, str) else words(node["children"]) for node in nodes)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_blocks_have_their_lines_in_the_file(ending):
    text = "---\ntitle: A\n---\n# A\n\none\ntwo\u2028more\n\n- item\n\n```\nx\ny\n```\n\n| h |\n|---|\n| cell |\n"

    found = {
        words([each]).strip(): each["lines"] for each in elements(tree(text.replace("\n", ending))) if "lines" in each
    }

    assert found == {
        **{"A": [4, 4], "one\ntwo\u2028more": [6, 7], "item": [9, 9]},
        **{"x": [12, 12], "y": [13, 13], "h": [16, 16], "cell": [18, 18]},
    }


@pytest.mark.parametrize("text", ["---\nkept\n---\n", "---\ntitle: A\n\nkept\n", "---\ntitle: *a*\n---\nkept\n"])
def test_broken_front_matter_swallows_no_text(text):
    assert words(tree(text)) == "kept"


@pytest.mark.parametrize(
    ("link", "page", "anchor"),
    [
        ("[[on call]]", "ops/On Call.md", None),
        ("[[runbook#First Steps|shown]]", "ops/deep/runbook.md", "firststeps"),
        ("![[환불]]", "결제/환불.md", None),
        ("[[#Here]]", "ops/a.md", "here"),
        ("[x](On%20Call.md#first-steps)", "ops/On Call.md", "firststeps"),
        ("[x](../결제/환불.md)", "결제/환불.md", None),
        ("[x](/top.md)", "top.md", None),
        ("[x](../guide/)", "guide/README.md", None),
        ("[x](#here)", "ops/a.md", "here"),
        ("[[salaries]]", None, None),
        ("[x](../../top.md)", None, None),
        ("[x](//other.example/a.md)", None, None),
        ("[x](obsidian://open)", None, None),
    ],
)
def test_links_lead_to_pages_or_nowhere(link, page, anchor):
    [found] = tree(link)[0]["children"]
    assert (found["tag"], found.get("page"), found.get("anchor")) == ("a" if page else "nowhere", page, anchor)


def test_html_is_text_and_an_image_is_a_link():
    nodes = tree('<script>go()</script>\n\na <b onclick="go()">b<br>c<!-- hidden --> ![plan](https://a.example/p.png)')

    assert words(nodes) == '<script>go()</script>\na <b onclick="go()">bc plan'
    assert [each["tag"] for each in elements(nodes)] == ["pre", "span", "p", "br", "a", "image"]


def test_deep_nesting_is_still_shown():
    text = "> " * 50 + "*a " * 2000 + "deep" + " a*" * 2000
    assert "deep" in json.dumps(render_reply(text))


PIECES = ["[", "]", "(", ")", "[[", "]]", "![", "[^a]", ": ", "<", ">", "javascript:go()", "data:text/html,a"]
PIECES += ["https://a.example", "top.md", "#", "|", "*", "`", "\n", "\n\n", "- ", "---\n", "<img src=a>", " ", "\\"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_gives_only_web_addresses_and_known_pages(text):
    for each in elements(tree(text)):
        assert each["tag"] not in ("img", "script")
        assert each.get("url", "https://").startswith("https://")
        assert each.get("page", "top.md") in PATHS
