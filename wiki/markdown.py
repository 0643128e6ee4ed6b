"""A markdown file as front matter and a flat list of blocks, each with its headings and lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from .text import split_lines

_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": 100})
    .enable("table")
    .use(footnote_plugin, move_to_end=False)
    .disable(["inline", "text_join"])
)
_YAML_KEY = re.compile(r"([\w-]+):(?:\s+(.*))?$")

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
    lines = split_lines(text)
    front_matter, length, problem = _front_matter([line.rstrip() for line in lines])
    tokens = _PARSER.parse("\n" * length + "".join(lines[length:]))
    return Document(lines, front_matter, problem, list(_blocks(tokens, lines)))


def _front_matter(lines: list[str]) -> tuple[dict[str, str], int, str | None]:
    """The text values, how many lines they take, and what is wrong with them."""
    if not lines or lines[0] != "---":
        return {}, 0, None
    end = next((n for n in range(1, len(lines)) if lines[n] in ("---", "...")), None)
    problem = "line 1: the front matter is never closed with ---"
    if end is not None:
        try:
            # BaseLoader leaves every value a string, so the title `no` is not False.
            values = yaml.load("\n".join(lines[1:end]), yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            reason = getattr(error, "problem", None) or "unreadable"
            problem = f"line {mark.line + 2 if mark else 1}: the front matter is not valid YAML ({reason})"
        else:
            if isinstance(values, dict):
                return _as_texts(values), end + 1, None
            if not any(lines[1:end]):
                return {}, end + 1, None
            return {}, 0, None  # text between two rules
    # Only what looks like YAML is hidden, so that a forgotten --- cannot swallow the page.
    length = next(
        (n for n in range(1, len(lines)) if not (_YAML_KEY.match(lines[n]) or lines[n].startswith((" ", "- ")))),
        len(lines),
    )
    return {key[1]: key[2] or "" for line in lines[1:length] if (key := _YAML_KEY.match(line))}, length, problem


def _as_texts(values: dict[str, Any]) -> dict[str, str]:
    """A list, such as the tags, reads as if it had been written with commas."""
    lists = {key: value if isinstance(value, list) else [value] for key, value in values.items()}
    return {key: ", ".join(items) for key, items in lists.items() if all(isinstance(item, str) for item in items)}


def _blocks(tokens: Sequence[Token], lines: list[str]) -> Iterator[Block]:
    trail: list[tuple[int, str]] = []
    item_ends: list[int] = []
    header, footnotes_open = "", 0
    for at, token in enumerate(tokens):
        first, last = (token.map[0] + 1, min(token.map[1], len(lines))) if token.map else (0, 0)
        while last > first and not lines[last - 1].strip():
            last -= 1
        headings = tuple(heading for _, heading in trail)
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
            case "heading_open" if token.level == 0:
                level, text = int(token.tag[1]), tokens[at + 1].content
                trail = [*(heading for heading in trail if heading[0] < level), (level, text)]
                yield Block("heading", text, first, last, tuple(heading for _, heading in trail), level)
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
