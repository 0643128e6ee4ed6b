"""Cut a page into passages, along its structure, that the embedder reads whole."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache

from ..wiki.facts import last_said
from ..wiki.inline import plain, without_pictures
from ..wiki.markdown import Block
from ..wiki.page import Entry, Page
from ..wiki.references import PART
from ..wiki.showing import shown_blocks
from ..wiki.text import one_line, sentence_spans, shorten, tidy
from .embedder import Embedder

# A model with a long window would otherwise make passages too coarse to cite.
_MOST_TOKENS = 256
# No tokenizer packs more into a token, so a longer run need not be counted to know that it is too long.
_MOST_CHARS_A_TOKEN = 16
# Every passage repeats its headings.
_LONGEST_TITLE = 1000


@dataclass(frozen=True)
class Passage:
    text: str
    first_line: int
    last_line: int
    headings: tuple[str, ...]
    label: str = ""  # as much of the headings as is embedded with the text
    fact: str | None = None
    speaker: str = ""
    time: datetime | None = None
    first_said: date | None = None
    ended: date | None = None  # when an outdated fact stopped being true
    doubts: tuple[str, ...] = ()  # the facts and the pages that it may conflict with

    @property
    def embedded(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


def cut(page: Page, embedder: Embedder) -> list[Passage]:
    """A fact or a paragraph is one passage, long ones are split, and short list items and table rows are joined."""
    facts = {entry.block.first: entry for entry in page.entries}
    capacity = min(embedder.capacity, _MOST_TOKENS)
    passages: list[Passage] = []
    labels: dict[tuple[str, ...], tuple[str, int]] = {}  # with the room that each leaves
    joinable, title = False, shorten(page.title, _LONGEST_TITLE)
    words = cache(lambda markdown: one_line(plain(markdown)))
    for block in _content(page):
        headings = tuple(dict.fromkeys(filter(None, [title, *map(words, block.headings)])))
        if entry := facts.get(block.first):
            passages.append(_of_fact(entry, headings))
            joinable = False
            continue
        if headings not in labels:
            label = _label(headings, embedder, capacity // 4)
            labels[headings] = label, capacity - embedder.count(label) - 2
        label, room = labels[headings]
        for piece in _pieces(block, embedder, room):
            passage = replace(piece, headings=headings, label=label)
            joined = _join(passages[-1], passage, block) if joinable else None
            if joined and _fits(joined.text, embedder, room * 2 // 3):
                passages[-1] = joined
            else:
                passages.append(
                    _with_table_header(passage, words(block.label), embedder, room) if block.label else passage
                )
            joinable = bool(block.depth) or block.kind == "row" or passage.text.endswith(":")
    # Outdated facts are kept for questions about a day in the past, where their line tells when they ended.
    ended = ((entry, _ended(entry)) for entry in page.entries if entry.fact.outdated)
    return passages + [replace(_of_fact(entry, (title,)), ended=day) for entry, day in ended if day]


def _of_fact(entry: Entry, headings: tuple[str, ...]) -> Passage:
    fact, said = entry.fact, last_said(entry.fact.sources)
    speaker, time = (said.speaker, said.time) if said else ("", None)
    first = min((source.time.date() for source in fact.sources if source.time), default=None)
    doubts = tuple(rival.fact or rival.path for rival in entry.conflicts)
    return Passage(
        fact.text, entry.block.first, entry.block.last, headings, "", fact.id, speaker, time, first, None, doubts
    )


def _ended(entry: Entry) -> date | None:
    ending = [part["ending"] for part in PART.finditer(entry.block.text) if part["ending"]]
    with suppress(ValueError):
        return date.fromisoformat(ending[0].split()[2]) if ending else None
    return None


def _content(page: Page) -> Iterator[Block]:
    """The current blocks. A heading with nothing under it is all that its section says, so it counts as one."""
    blocks = shown_blocks(page)
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        is_empty = following is None or (following.kind == "heading" and following.depth <= block.depth)
        if block.kind != "heading":
            yield block
        elif is_empty and not page.entries and not page.is_topic:
            yield replace(block, kind="paragraph", depth=0)


def _label(headings: tuple[str, ...], embedder: Embedder, room: int) -> str:
    choices = (" > ".join(headings), " > ".join(headings[:1] + headings[1:][-1:]), *headings[::-1])
    return next((label for label in choices if _fits(label, embedder, room)), "")


def _join(previous: Passage, passage: Passage, block: Block) -> Passage | None:
    continues = block.depth or block.kind == "row" or previous.text.endswith(":")
    if not continues or previous.headings != passage.headings:
        return None
    return replace(previous, text=f"{previous.text}\n{passage.text}", last_line=passage.last_line)


def _with_table_header(passage: Passage, header: str, embedder: Embedder, room: int) -> Passage:
    """A row that starts a passage means little without its column names."""
    text = f"{header[: room * _MOST_CHARS_A_TOKEN]}\n{passage.text}"
    return replace(passage, text=text) if _fits(text, embedder, room) else passage


def _pieces(block: Block, embedder: Embedder, room: int) -> Iterator[Passage]:
    text = without_pictures(block.text) if block.kind == "code" else plain(block.text)
    line, counted, opening = block.first, 0, len(text) - len(text.lstrip())
    for start, end in _fitting(text, 0, len(text), embedder, room):
        piece = text[start:end]
        if not any(map(str.isalnum, piece)):
            continue
        start += len(piece) - len(piece.lstrip())
        line, counted = line + text.count("\n", counted, start), start
        shown = tidy(piece) if block.kind == "code" else one_line(piece)
        bullet = "- " if block.opens_item and start == opening else ""
        yield Passage(bullet + shown, line, line + piece.strip().count("\n"), ())


def _fits(text: str, embedder: Embedder, room: int) -> bool:
    """Counting is most of the cost of cutting, and the length alone often tells: a token holds a byte or more."""
    return len(text.encode()) < room or (len(text) < room * _MOST_CHARS_A_TOKEN and embedder.count(text) <= room)


def _fitting(text: str, start: int, end: int, embedder: Embedder, room: int) -> Iterator[tuple[int, int]]:
    """Halve a span at the best break near its middle until every part fits."""
    if end - start <= 1 or _fits(text[start:end], embedder, room - 1):
        yield start, end
        return
    span, middle = text[start:end], (end - start) // 2
    sentence_ends = [stop for _, stop in sentence_spans(span)[:-1]]
    clause_ends = [found.end() for found in re.finditer(r"[\n;]|, ", span) if abs(found.end() - middle) < middle / 2]
    word_ends = [found.end() for found in re.finditer(r"\s", span) if abs(found.end() - middle) < middle / 2]
    at = start + min(sentence_ends or clause_ends or word_ends or [middle], key=lambda stop: abs(stop - middle))
    yield from _fitting(text, start, at, embedder, room)
    yield from _fitting(text, at, end, embedder, room)
