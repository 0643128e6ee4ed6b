"""The checks on links: those that lead nowhere, and pages that none leads to. No URL is fetched."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import PurePosixPath

from ..addresses import address, loose_anchor
from ..files import is_page
from ..inline import plain
from ..links import Link, Targets, find_links
from ..page import Page
from .findings import Finding

# Readers and forges find these by name.
_ENTRY_PAGES = re.compile(
    r"(?i)_?index|readme|home|log|summary|_sidebar|_footer|changelog|contributing|license|security|code_of_conduct"
)
_TEMPLATE_ARGUMENT = re.compile(r"""\{[%{][^{}]*?\s["']?([\w./-]*\w)/?(?:#[^\s"']*)?["']?\s*[%>]?\}""")
_OWN_ANCHOR = re.compile(r"""\b(?:id|name)=["']([^"']+)["']|\{:? ?#([^\s}]+) ?\}|\s\^([\w-]+)\s*$""", re.MULTILINE)
_FILE_SUFFIX = re.compile(r"\.(?!html?$|com$|org$|net$|gov$|edu$|io$|kr$)[A-Za-z][A-Za-z0-9]{0,7}$")
_MANY_ORPHANS = 20


def check_links(pages: Sequence[Page], targets: Targets) -> Iterator[Finding]:
    by_path, reached, anchors = {page.path: page for page in pages}, set[str](), cache(_anchors)
    for page in pages:
        for link in find_links(page):
            found = targets.resolve(page.path, link)
            if not found:
                yield _broken(page, link, targets)
                continue
            reached |= {found} - {page.path}
            if found in by_path and not _is_among(link, anchors(by_path[found])):
                message = f"{'This page' if found == page.path else found} has no heading for `#{link.anchor}`."
                yield Finding(page.path, link.line, "warning", "broken-link", message)
        # A site generator's tag, such as {% link leave/fmla.md %}, cannot be checked but does lead somewhere.
        for argument in _TEMPLATE_ARGUMENT.findall("".join(page.lines)):
            reached.update(targets.namesakes(argument))
    yield from _orphans(pages, reached)


def _broken(page: Page, link: Link, targets: Targets) -> Finding:
    shown = f"[[{link.target}]]" if link.is_wikilink else link.target
    namesakes = targets.namesakes(link.target)
    hint = f" Did you mean {address(page.path, namesakes[0])}?" if len(namesakes) == 1 else ""
    # Without a file's suffix, or from the top of a site, it may be an address that only the site knows.
    names_a_file = is_page(link.target) or (_FILE_SUFFIX.search(link.target) and not posixpath.isabs(link.target))
    if link.is_wikilink or names_a_file:
        return Finding(page.path, link.line, "error", "broken-link", f"`{shown}` leads to no file.{hint}")
    message = f"`{shown}` leads to no file, though a site built from these pages may serve it.{hint}"
    return Finding(page.path, link.line, "warning", "broken-link", message)


def _anchors(page: Page) -> set[str]:
    headings = (plain(block.text) for block in page.blocks if block.kind == "heading")
    own = ("".join(groups) for groups in _OWN_ANCHOR.findall("".join(page.lines)))
    names = ["", "top", page.title, *headings, *own]
    return {loose_anchor(form) for name in names for form in (name, name.replace("&", "and"))}


def _is_among(link: Link, anchors: set[str]) -> bool:
    anchor = link.anchor.rpartition("#")[2]  # Obsidian's [[page#heading#subheading]]
    is_position = re.fullmatch(r"L\d+(-L\d+)?|:~:.*|(user-content-)?fn(ref)?[:-]?.+", anchor)
    return bool(is_position) or not anchors.isdisjoint(map(loose_anchor, (anchor, re.sub(r"[-_]\d+$", "", anchor))))


def _orphans(pages: Sequence[Page], reached: set[str]) -> Iterator[Finding]:
    """A topic is found by search, and needs no link."""
    for page in pages:
        if page.is_topic and all(block.kind in ("heading", "footnote") for block in page.blocks):
            yield Finding(page.path, 1, "warning", "orphan", "The topic is empty. Delete it, or merge it into another.")
    own = [
        page.path
        for page in pages
        if page.blocks and not (page.is_topic or page.entries or _ENTRY_PAGES.fullmatch(PurePosixPath(page.path).stem))
    ]
    orphans = [path for path in own if path not in reached]
    if len(orphans) > max(_MANY_ORPHANS, len(own) // 2):
        message = f"No page links to {len(orphans)} of {len(own)} pages, this one first. They are not listed singly."
        yield Finding(orphans[0], 1, "warning", "orphan", message)
    else:
        yield from (Finding(path, 1, "warning", "orphan", "No other page links to it.") for path in orphans)
