"""Keep links working when the text that holds them, or the page that they lead to, goes elsewhere."""

import posixpath
from collections.abc import Iterator

from ..addresses import address, beside, loose_anchor
from ..editing import add_related
from ..edition import Edition
from ..files import is_page
from ..layout import Layout
from ..links import Link, Targets, find_links, without_suffix
from ..markdown import Block
from ..page import Page
from ..references import Reference


def relinked(page: Page, targets: Targets, new_path: str, merged: tuple[Page, str] | None = None) -> str:
    """The page's text as it must read at `new_path`. `merged` is a page that is going, and the one that it joins."""
    text, parts, done = "".join(page.lines), [], 0
    for link in find_links(page):
        found, end = targets.resolve(page.path, link), link.middle
        if merged and found == merged[0].path:
            to_title = loose_anchor(link.anchor) == loose_anchor(merged[0].title) and link.anchor
            end = link.end if to_title else end
            written = _spelt(link, new_path, merged[1], targets) if link.target or to_title else None
        else:
            written = None if new_path == page.path else _rebased(link, page.path, new_path, found, targets)
        if written is not None:
            parts += [text[done : link.start], written]
            done = end
    return "".join([*parts, text[done:]])


def related_items(page: Page, targets: Targets) -> Iterator[tuple[Block, str | None]]:
    """Each item under Related, with the file that it leads to."""
    blocks = page.related_blocks()
    links = {link.line: link for link in find_links(page)} if blocks else {}
    for block in blocks:
        yield block, targets.resolve(page.path, links[block.first]) if block.first in links else None


def replace_related(edition: Edition, targets: Targets, path: str, instead: Reference | None) -> None:
    for page in edition.pages():
        items, layout = list(related_items(page, targets)), Layout(page)
        if stale := [block for block, found in items if found == path]:
            for block in stale:
                layout.take(block.first, block.last)
            if instead and all(found != instead.path for _, found in items):
                add_related(layout, [instead])
            edition.put(page.path, layout.text())


def _rebased(link: Link, old_path: str, new_path: str, found: str | None, targets: Targets) -> str | None:
    still_works = found and found == targets.resolve(new_path, link)
    if link.target.startswith("/") or (still_works and not link.target.startswith("../")):
        return None
    if link.is_wikilink or not link.target:
        return _spelt(link, new_path, found, targets) if found else None
    if posixpath.dirname(old_path) == posixpath.dirname(new_path):
        return None
    # A link that is broken, or is not ours to follow, goes on naming the same place.
    return address(new_path, beside(old_path, link.target)) + "/" * link.target.endswith("/")


def _spelt(link: Link, page: str, path: str, targets: Targets) -> str:
    """A link to `path` in the manner of the one that it replaces."""
    if link.is_wikilink:
        whole = path if is_page(link.target) else without_suffix(path)
        name = posixpath.basename(whole)
        return name if "/" not in link.target and targets.namesakes(name) == [path] else whole
    if link.target and not is_page(link.target):  # a site's address for the page
        path = without_suffix(path) + next((end for end in ("/", ".html") if link.target.endswith(end)), "")
    return targets.from_top(link.target, path) if link.target.startswith("/") else address(page, path)
