"""A markdown file as front matter and a flat list of blocks, each with its headings and lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from . import limits
from .front_matter import read_front_matter
from .text import is_blank, split_lines


def _too_deep(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Read on as plain text. At its own limit, the parser would drop the rest of the page without a word."""
    return state.level >= limits.MARKDOWN_DEPTH and paragraph(state, first, end, silent)


def _ends_long_quote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The parser looks ahead from each quote to the next blank line, which is quadratic on a page that has none."""
    return silent and state.parentType == "blockquote" and line - state.line > limits.LAZY_QUOTE


_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": limits.MARKDOWN_DEPTH + 2})
    .enable("table")
    .use(footnote_plugin, move_to_end=False)
    .disable(["inline", "text_join"])
)
_PARSER.block.ruler.before("table", "too_deep", _too_deep)
_PARSER.block.ruler.push("ends_long_quote", _ends_long_quote, {"alt": ["blockquote"]})

_LONG = 10_000  # shorter pages are quick to parse, and would push the long ones out of the cache

Kind = Literal["heading", "paragraph", "code", "html", "row", "footnote"]


@dataclass(frozen=True)
class Block:
    kind: Kind
    text: str  # markdown without its containers' marks; line n of it is line `first + n` of the file
    first: int  # lines count from 1, and `last` is included
    last: int
    headings: tuple[str, ...]
    depth: int = 0  # how many lists it stands in; for a heading, its level
    opens_item: bool = False
    item_last: int = 0  # where the outermost list item around it ends
    label: str = ""  # a footnote's label, or the header of a row's table


@dataclass(frozen=True)
class Document:
    lines: list[str]
    front_matter: dict[str, str]
    problem: str | None  # what is wrong with the front matter, as "line N: …"
    blocks: list[Block]


def parse(text: str) -> Document:
    """A write, its check and the index each read the same text. They share the result, so none may change it."""
    return _parse_long(text) if len(text) > _LONG else _parse(text)


@lru_cache(maxsize=4)
def _parse_long(text: str) -> Document:
    return _parse(text)


def _parse(text: str) -> Document:
    lines = split_lines(text)
    header = read_front_matter(lines)
    tokens = _PARSER.parse("\n" * header.length + "".join(lines[header.length :]))
    return Document(lines, header.values, header.problem, list(_blocks(tokens, lines)))


def _blocks(tokens: Sequence[Token], lines: list[str]) -> Iterator[Block]:
    trail: list[tuple[int, str]] = []
    item_ends: list[int] = []
    headings: tuple[str, ...] = ()
    header, footnotes_open = "", 0
    for at, token in enumerate(tokens):
        if token.type in ("inline", "paragraph_close"):
            continue
        first, last = (token.map[0] + 1, min(token.map[1], len(lines))) if token.map else (0, 0)
        while last > first and is_blank(lines[last - 1]):
            last -= 1
        place = (first, last, headings, len(item_ends))
        opens_item = at > 0 and tokens[at - 1].type == "list_item_open"
        item_last = item_ends[0] if item_ends else 0
        match token.type:
            case "footnote_reference_open":
                footnotes_open += 1
                text = tokens[at + 2].content if tokens[at + 1].type == "paragraph_open" else ""
                yield Block("footnote", text, *place, label=token.meta["label"])
            case "footnote_reference_close":
                footnotes_open -= 1
            case _ if footnotes_open:
                pass
            case "list_item_open":
                item_ends.append(last)
            case "list_item_close":
                item_ends.pop()
            case "heading_open" if token.level == 0 and len(tokens[at + 1].content) <= limits.HEADING:
                level, text = int(token.tag[1]), tokens[at + 1].content
                trail = [*(heading for heading in trail if heading[0] < level), (level, text)]
                headings = tuple(heading for _, heading in trail)
                yield Block("heading", text, first, last, headings, level)
            case "paragraph_open" | "heading_open":
                yield Block("paragraph", tokens[at + 1].content, *place, opens_item, item_last)
            case "fence":
                yield Block("code", "\n" + token.content, *place, opens_item, item_last)
            case "code_block":
                yield Block("code", token.content, *place, opens_item, item_last)
            case "html_block":
                yield Block("html", token.content, *place, opens_item, item_last)
            case "tr_open":
                row, is_header = _row(tokens, at), tokens[at - 1].type == "thead_open"
                header = row if is_header else header
                yield Block("row", row, *place, label="" if is_header else header)


def _row(tokens: Sequence[Token], at: int) -> str:
    cells = []
    while tokens[at].type != "tr_close":
        if tokens[at].type == "inline":
            cells.append(tokens[at].content)
        at += 1
    return " | ".join(cells)
