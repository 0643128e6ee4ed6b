"""How one page names another in a link, and back."""

import posixpath
import re
from itertools import takewhile
from urllib.parse import quote, unquote

from .inline import escape
from .text import one_line

# Hangul is left as it is, so that a link stays readable in a diff.
_UNSAFE = re.compile(r"""[\s()<>\[\]{}#?%&:|\\"'`]""")


def anchor_of(heading: str) -> str:
    """The anchor that GitHub gives a heading's words."""
    return re.sub(r"[^\w\- ]", "", one_line(heading).lower()).replace(" ", "-")


def loose_anchor(anchor: str) -> str:
    """What GitHub's, Obsidian's and the site generators' anchors for one heading have in common."""
    return "".join(filter(str.isalnum, one_line(anchor).casefold()))


def address(page: str, target: str, anchor: str = "") -> str:
    """The link from `page` to `target`. Both are paths from the wiki's root."""
    here, there = page.split("/")[:-1], target.split("/")
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(here, there[:-1], strict=False))))
    path = "/".join([".."] * (len(here) - shared) + there[shared:])
    return _quoted(path) + (f"#{_quoted(anchor)}" if anchor else "")


def locate(page: str, link: str) -> tuple[str, str]:
    """The path from the wiki's root, and the anchor, that a link on `page` names."""
    path, _, anchor = link.partition("#")
    return beside(page, unquote(path)), unquote(anchor)


def beside(page: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), relative)).lstrip("/") if relative else page


def link_text(text: str) -> str:
    """Backticks are escaped too, or one could pair with a later one and the code span could hide a "]"."""
    return "\\`".join(map(escape, text.split("`")))


def _quoted(text: str) -> str:
    return _UNSAFE.sub(lambda found: quote(found[0], safe=""), text)
