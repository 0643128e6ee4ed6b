"""The links and [[wikilinks]] on a page, and the files that they lead to."""

import html
import os
import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

from .addresses import address, beside
from .files import PAGE_SUFFIXES, is_page, is_passed_over
from .inline import unescape
from .limits import FOLDER_DEPTH
from .names import name_key
from .page import Page
from .text import tidy

_TITLE = r"""(?:\s+(?:"[^"]*"|'[^']*'))?"""
_LINK = re.compile(
    r"\\.|(?P<ticks>`+)(?:(?!`).*?(?<!`)(?P=ticks)(?!`))?|<!--(?s:(?!<!--).)*?-->"
    r"|%%(?s:.*?)%%|\$\$(?s:.*?)\$\$"
    r"|\[\[(?P<wiki>[^\[\]|\n]+?)(?:\\?\|[^\[\]\n]*)?\]\](?!\()"
    rf"|\]\(\s*(?:<(?P<angled>[^<>\n]*)>|(?P<inline>(?:\\.|[^\s()\\]|\([^\s()]*\))+)){_TITLE}\s*\)"
    r"|^ {0,3}\[(?!\^)[^\]\n]+\]:[ \t]*(?P<defined>[^\s<]+)"
    r"""|<(?:a|img)\s(?:[^<>]*?\s)?(?:href|src)=["'](?P<html>[^"'<>\n]+)["']""",
    re.MULTILINE,
)
# A URL, a bare domain or address, or a template that a site generator fills in.
_ELSEWHERE = re.compile(r"(?i)^(?:[a-z][a-z0-9+.-]*:|//|www\.|[\w.+-]+@[\w-]+\.(?!md$)[a-z.]+$)|\{[{%]")
FRONT_PAGES = ("index.md", "_index.md", "README.md")


@dataclass(frozen=True)
class Link:
    line: int
    target: str  # empty for a place on the same page
    anchor: str
    is_wikilink: bool
    start: int  # where the target is written in the page's text,
    middle: int  # where what follows it (its anchor) begins,
    end: int  # and where that ends


def find_links(page: Page) -> list[Link]:
    """Those that name something local. Code, comments and the links of sources are passed over."""
    lines, in_blocks = list(page.lines), set[int]()
    for block in page.blocks:
        in_blocks.update(range(block.first, block.last + 1))
        if block.kind == "code" or (block.kind == "footnote" and block.label in page.sources):
            for at in range(block.first - 1, block.last):
                lines[at] = " " * (len(lines[at]) - 1) + "\n"
    starts, links = list(accumulate(map(len, lines))), []
    for found in _LINK.finditer("".join(lines).replace("\r", "\n")):
        kind = found.lastgroup
        if kind is None or kind == "ticks":
            continue
        (start, end), written, is_wikilink = found.span(kind), found[kind], kind == "wiki"
        line = bisect_right(starts, start) + 1
        if (kind == "defined" and line in in_blocks) or (not is_wikilink and _ELSEWHERE.search(written)):
            continue
        path = re.split("#" if is_wikilink else r"\\?[#?]", written, maxsplit=1)[0]
        parts = [path, written.partition("#")[2]]
        target, anchor = (tidy(part if is_wikilink else unquote(html.unescape(unescape(part)))) for part in parts)
        links.append(Link(line, target, anchor, is_wikilink, start, start + len(path), end))
    return links


def without_suffix(path: str) -> str:
    return posixpath.splitext(path)[0] if is_page(path) else path


class Targets:
    """Every file that a link could name: pages, ignored ones too, and attachments."""

    def __init__(self, root: Path, prefix: str) -> None:
        self._root, self._prefix = root, prefix
        self._is_vault = (root / ".obsidian").is_dir()
        self._paths: dict[str, str] = {}  # by the composed form, which is how a link is typed
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for folder, folders, files in os.walk(root):
            is_deepest = len(Path(folder).parts) - len(root.parts) >= FOLDER_DEPTH
            folders[:] = [] if is_deepest else sorted(name for name in folders if not is_passed_over(name))
            for name in sorted(files):
                path = (Path(folder) / name).relative_to(root).as_posix()
                self._paths[tidy(path)] = path
                for key in {name_key(name), name_key(without_suffix(name))}:
                    self._by_name[key].append(path)

    def resolve(self, page: str, link: Link) -> str | None:
        if not link.target:
            return page
        if link.is_wikilink:
            return self.by_name(page, link.target)
        places = self._places(page, link.target)
        exact = (self._paths.get(tidy(path)) for place in places for path in _spellings(place))
        if found := next(filter(None, exact), None):
            return found
        # Obsidian also writes ordinary links with no more of the path than tells the file from the others.
        if self._is_vault and (found := self.by_name(page, link.target)):
            return found
        # Where the file system ignores letter case, a link that is broken for everyone else would seem to work.
        if any(name_key(path) == name_key(places[0]) for path in self.namesakes(link.target)):
            return None
        return next((place for place in places if os.path.lexists(self._root / place)), None)

    def by_name(self, page: str, name: str) -> str | None:
        """As Obsidian reads a wikilink: any case, with or without the suffix and the folders, the nearest first."""
        near, wanted = name_key(beside(page, name)), name_key(name.lstrip("/"))

        def distance(path: str) -> int | None:
            keys = (name_key(path), name_key(without_suffix(path)))
            ends = any(key.endswith(f"/{wanted}") for key in keys)
            return 0 if wanted in keys else 1 if near in keys else 2 + path.count("/") if ends else None

        ranked = [(rank, path) for path in self.namesakes(name) if (rank := distance(path)) is not None]
        return min(ranked)[1] if ranked else None

    def namesakes(self, target: str) -> list[str]:
        return self._by_name.get(name_key(posixpath.basename(target.rstrip("/"))), [])

    def from_top(self, manner: str, path: str) -> str:
        """A link to `path` that starts with a slash, and from the same top as the link `manner`."""
        return "/" + address("", self._prefix * manner.startswith(f"/{self._prefix}") + path)

    def _places(self, page: str, target: str) -> list[str]:
        if target.startswith("/"):  # from the repository's root on a forge, and from the wiki's on a site
            from_top = posixpath.relpath(target, f"/{self._prefix}")
            return [from_top, posixpath.normpath(target.lstrip("/"))]
        if posixpath.splitext(target)[1]:
            return [beside(page, target)]
        return [beside(page, target), beside(f"{without_suffix(page)}/", target)]  # a site serves a/b.md as a/b/


def _spellings(place: str) -> list[str]:
    bare = place.removesuffix(".html")
    fronts = (posixpath.normpath(f"{place}/{name}") for name in FRONT_PAGES)
    return [place, *(bare + suffix for suffix in PAGE_SUFFIXES), *fronts]
