"""Markdown and text notes: each paragraph, list item or table row is a message, with the headings above it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import PurePath

from ...wiki.inline import plain
from ...wiki.markdown import Block
from ...wiki.page import Page
from ...wiki.showing import commented_out
from ...wiki.text import digest, one_line
from ..redaction import names_a_secret, unwrap_keys
from .message import Message
from .times import date_in

_DATE_LINE = re.compile(r"(?i)(?:meeting )?date\s*:|(?:일시|날짜|일자)\s*:")
_ATTENDANCE = re.compile(r"(?i)attend|present\b|participants|참석")
_PREFIX = re.compile(r"([^\W\d][\w.-]{1,20}):\s+(?=\S)")
_LABELS = re.compile(
    r"(?i)link|status|notes?|question|answer|concerns?|summary|example|update|context|background|proposal|option|owner"
    r"|conclusion|consensus|decision|decided|resolved|action|todo|결론|결정|합의|담당|기한|참고|비고|안건|배경|이유"
)
_LEAD_IN = re.compile(r"(.{2,60}?)\s*(?::|--|\.\.\.|…)")
_WRAPPED_LENGTH = 60
_MOST_LEAD_INS = 10  # in a note with no blank lines, each stands above all that follow


def read_note(text: str, name: str) -> list[Message]:
    page = Page(PurePath(name).name, unwrap_keys(text).replace("\xa0", " "))  # as pasted from a web page
    messages = list(_messages(page))
    dated = [message.text for message in messages[:10] if _DATE_LINE.match(message.text)]
    time = date_in(page.front_matter.get("date", ""), *dated, PurePath(name).name, page.title)
    author, speakers = one_line(page.front_matter.get("author", "")), _speakers(messages)

    def attributed(message: Message) -> Message:
        prefix = _PREFIX.match(message.text)
        if prefix and prefix[1].lower() in speakers:
            return replace(message, speaker=prefix[1], text=message.text[prefix.end() :], time=time)
        if (lead_in := message.headings[-1].removesuffix(":")).lower() in speakers:
            return replace(message, speaker=lead_in, headings=message.headings[:-1] or message.headings, time=time)
        return replace(message, speaker=author, time=time)

    return [attributed(message) for message in messages if not _is_roll_call(message) and message.text not in dated]


def _messages(page: Page) -> Iterator[Message]:
    facts = {entry.block.first for entry in page.entries}  # the wiki must not learn from itself
    tops = [block.text for block in page.blocks if block.kind == "heading" and block.depth == 1]
    title = tops if len(tops) == 1 else []  # a lone top heading names the note, not a section
    lead_ins: list[tuple[int, str]] = []  # "Decided:" is a heading to the list under it
    hidden, words = commented_out(page), cache(lambda heading: one_line(plain(heading)))
    for block in page.current_blocks():
        lead_ins = [] if block.kind == "heading" else [lead for lead in lead_ins if lead[0] < block.depth]
        if block.kind not in ("paragraph", "row") or block.first in facts or block.first in hidden:
            continue
        above = (page.title, *(words(heading) for heading in block.headings if heading not in title))
        place = "\0".join([*above, *(f"{lead}:" for _, lead in lead_ins)])  # as `digest` would join them
        for text in _statements(block):
            if lead_in := _LEAD_IN.fullmatch(text):
                lead_ins.append((block.depth, lead_in[1]))
                place += f"\0{lead_in[1]}:"
            else:
                headings = (*above, *(f"{lead}:" for _, lead in lead_ins[-_MOST_LEAD_INS:]))
                yield Message(digest(place, text)[:10], text, headings=headings)


def _statements(block: Block) -> list[str]:
    text = re.sub(r"^\[[ xX]\] ", "", plain(block.text))
    if block.kind == "row":
        cells = zip(plain(block.label).split(" | "), text.split(" | "), strict=False)
        return [one_line(", ".join(f"{column}: {cell}" for column, cell in cells if cell))] if block.label else []
    lines: list[list[str]] = []
    wraps = False
    for line in map(one_line, text.split("\n")):
        if lines and (wraps or (block.opens_item and line[:1].islower())):
            lines[-1].append(line)
        else:
            lines.append([line])
        wraps = len(line) >= _WRAPPED_LENGTH and not line.endswith((".", "!", "?", ":"))
    return [line for line in map(" ".join, lines) if any(map(str.isalnum, line))]


def _speakers(messages: list[Message]) -> set[str]:
    """In minutes, "Mina: …" is speech and "Budget: …" is not. A speaker attended, or speaks again."""
    prefixes = Counter(prefix[1].lower() for message in messages if (prefix := _PREFIX.match(message.text)))
    attended = {word.lower() for m in messages if _is_roll_call(m) for word in re.findall(r"\w+", m.text)}
    named = (name for name, uses in prefixes.items() if uses > 2 or name in attended)
    return {name for name in named if not (_LABELS.fullmatch(name) or names_a_secret(name))}


def _is_roll_call(message: Message) -> bool:
    label = message.text.partition(":")[0] if ":" in message.text[:20] else ""
    return any(len(words) < 15 and _ATTENDANCE.match(words) for words in (*message.headings[1:], label))
