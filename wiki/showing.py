"""What a reader of a page sees of its blocks: no comments, scripts, block ids, callout marks or pictures."""

import re
from collections.abc import Iterator
from dataclasses import replace

from .inline import CODE_SPAN
from .markdown import Block
from .page import Page
from .references import BLOCK_ID

_COMMENT_MARK = re.compile(rf"\\.|{CODE_SPAN}|(?P<mark>%%)")
_UNSEEN_HTML = re.compile(r"(?is)\s*(?:<!--.*?-->|<(script|style)\b.*?</\1>)")
_CALLOUT = re.compile(r"\A\[![\w-]+(?:\|[^\]\n]*)?\](?![(\[])[+-]?[ \t]*")
_WIKILINK = re.compile(rf"\\.|{CODE_SPAN}|(?P<embed>!)?\[\[(?P<target>[^\[\]|\n]++)(?P<alias>\|[^\[\]\n]*+)?\]\]")
_PICTURE_OR_SOUND = re.compile(r"(?i)\.(?:png|jpe?g|gif|svg|webp|bmp|avif|mp[34]|m4a|wav|webm|mov)\Z")
_DRAWING_FRAME = re.compile(r"==⚠ +Switch to EXCALIDRAW VIEW|(?:Excalidraw Data|Text Elements)\Z")


def shown_blocks(page: Page) -> list[Block]:
    """The current blocks, with each line still on its line. A fact is always shown, and as it stands."""
    facts, blocks = {entry.block.first for entry in page.entries}, []
    for block in _without_comments(page):
        text = block.text
        if block.kind == "html" and (unseen := _UNSEEN_HTML.match(text)):
            text = _blank(unseen[0]) + text[unseen.end() :]
        elif block.kind == "paragraph" and block.first not in facts:
            text = BLOCK_ID.sub("", _CALLOUT.sub("", text))
            text = _WIKILINK.sub(_named, text) if "[[" in text else text
        if not ("excalidraw-plugin" in page.front_matter and _DRAWING_FRAME.match(text)):
            blocks.append(block if text == block.text else replace(block, text=text))
    return blocks


def commented_out(page: Page) -> set[int]:
    """The first lines of the blocks that stand wholly inside a comment."""
    return {block.first for block in page.current_blocks()} - {block.first for block in _without_comments(page)}


def _without_comments(page: Page) -> list[Block]:
    """The current blocks less Obsidian's %%comments%%, which may span several. One that is never closed is text."""
    blocks, facts = page.current_blocks(), {entry.block.first for entry in page.entries}
    hidden: dict[int, list[tuple[int, int]]] = {}
    for (first, start), (last, end) in _comments(blocks, facts):
        for at in range(first, last + 1):
            if blocks[at].first not in facts:
                span = (start if at == first else 0, end if at == last else len(blocks[at].text))
                hidden.setdefault(at, []).append(span)
    kept = (_without(block, hidden[at]) if at in hidden else block for at, block in enumerate(blocks))
    return [block for at, block in enumerate(kept) if at not in hidden or block.text.strip()]


def _comments(blocks: list[Block], facts: set[int]) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Where each starts and ends: a block's number, and a place in its text."""
    opened = None
    for at, block in enumerate(blocks):
        text = block.text
        if "%%" not in text or block.kind == "code" or block.first in facts:
            continue
        for start, end in (found.span() for found in _COMMENT_MARK.finditer(text) if found["mark"]):
            before, after = text[start - 1 : start], text[end : end + 1]
            # Outside Obsidian, "100%%" and Jupyter's "%%time" are text, and must not hide all up to the next one.
            if opened and (opened[0] == at or not after.isalnum()):
                yield opened, (at, end)
                opened = None
            elif not before.isdigit():
                opened = (at, start)


def _named(link: re.Match[str]) -> str:
    """An embedded page is searched where it stands, so here it is only a link. A picture's name says nothing."""
    if not (target := link["target"]):
        return link[0]
    if link["embed"] and _PICTURE_OR_SOUND.search(target):
        return re.sub(r"\|\d+(?:x\d+)?$", "", link["alias"] or "").lstrip("|")
    return "[[" + re.sub(r"#\^?", " > ", target).removeprefix(" > ") + (link["alias"] or "") + "]]"


def _without(block: Block, spans: list[tuple[int, int]]) -> Block:
    parts, done = [], 0
    for start, end in spans:
        parts += [block.text[done:start], _blank(block.text[start:end])]
        done = end
    return replace(block, text="".join(parts) + block.text[done:])


def _blank(text: str) -> str:
    return "\n" * text.count("\n")
