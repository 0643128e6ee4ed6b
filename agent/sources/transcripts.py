"""WebVTT and SRT transcripts. Cues are cut to fit a screen, so those that split a sentence are joined again."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import PurePath

from ...wiki.errors import WikimemError
from ...wiki.text import one_line
from .message import Message, identified
from .speakers import could_be_name, is_bot
from .times import date_in

_OFFSET = r"(?:\d{1,4}:)?\d\d?:\d\d?(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"({_OFFSET}) *--> *({_OFFSET})(?:\s.*)?")
_OPENING = re.compile(rf"\s*+(?:WEBVTT(?![^\s])|(?:\d++\s*+)?{_OFFSET} *--> *{_OFFSET})")
_VOICE = re.compile(r"<v(?:\.[^\s<>]++)?\s([^<>]*+)>")
_TAG = re.compile(rf"</?(?:[cibuv]|ruby|rt|lang|font)(?:[.\s][^<>]*+)?>|<{_OFFSET}>|\{{\\[^{{}}]*+\}}", re.I)
_NEW_VOICE = re.compile(r"(?:>>+ ?|- )")
_NAMED = re.compile(r"\[(?P<bracketed>[^\[\]]{1,60})\]:?\s+(?=\S)|(?P<name>[^:：]{1,60}?) ?(?::(?:\s+|$)|：)")
_SOUND = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|[♪♫].*")
_FINISHED = re.compile(r"(?:[.!?。…]|[요다까죠네])[\"'”’)]*$")
_DANGLING = re.compile(
    r"(?:[,은는이가을를에로와과의고서면]|\b(?:an?|the|to|of|on|in|at|for|by|and|or|but|is|are|with|every))$"
)
_PAUSE = 2.0
_LONGEST_JOINED = 400


@dataclass(frozen=True)
class _Line:
    start: float
    end: float
    speaker: str
    text: str
    opens_turn: bool = False


def is_transcript(text: str) -> bool:
    return bool(_OPENING.match(text))


def read_transcript(text: str, name: str) -> tuple[Message, ...]:
    lines = list(_lines(text, name))
    if "</c>" in text:  # automatic captions scroll: each line is shown again above the next
        lines = [line for at, line in enumerate(lines) if not at or line.text != lines[at - 1].text]
    turns: list[_Line] = []
    for line in _with_speakers(lines):
        last = turns[-1] if turns else None
        if last and (joint := _joint(last, line)):
            turns[-1] = replace(last, end=line.end, text=f"{last.text}{joint}{line.text}".strip())
        else:
            turns.append(line)
    time = _meeting_time(PurePath(name).name)
    return identified(Message("", t.text, t.speaker, time) for t in turns if t.text and not is_bot(t.speaker))


def _lines(text: str, name: str) -> Iterator[_Line]:
    rows = [row.strip() for row in text.split("\n")]
    cue: _Line | None = None
    for at, row in enumerate(rows):
        after_blank, before_timing = not at or not rows[at - 1], "-->" in "".join(rows[at + 1 : at + 2])
        if timing := _TIMING.fullmatch(row):
            cue = _Line(_seconds(timing[1]), _seconds(timing[2]), "", "")
        elif "-->" in row and re.match(r"\d+:", row):
            raise WikimemError(
                f"{name}, line {at + 1}: not a cue's timing. Write it like 00:01:02.000 --> 00:01:05.000."
            )
        elif after_blank and re.match(r"(?:NOTE|STYLE|REGION)(?:\s|$)", row):
            cue = None
        elif cue and row and not (before_timing and (after_blank or row.isdigit())):
            for number, part in enumerate(_VOICE.split(row)):
                if number % 2:
                    cue = replace(cue, speaker=one_line(_unescape(part)))
                elif words := one_line(_unescape(_TAG.sub("", part))):
                    yield replace(cue, text=words)


def _with_speakers(lines: list[_Line]) -> Iterator[_Line]:
    """ "Mina: …" names a speaker if most cues open so, or if Mina speaks again."""
    has_voices = any(line.speaker for line in lines)
    openers = {line.start: line for line in reversed(lines)}
    opening = Counter(name for line in openers.values() if (name := _split(line.text)[0]))
    is_usual = 2 * opening.total() >= len(openers)
    speakers = (
        set() if has_voices else {name for name, uses in opening.items() if is_usual or uses > 1 or name.isupper()}
    )
    for line in lines:
        name, words = _split(line.text)
        is_marked = bool(_NEW_VOICE.match(line.text)) and not line.speaker
        if name in speakers or (name and is_marked):
            yield replace(line, speaker=name, text="" if _SOUND.fullmatch(words) else words, opens_turn=not words)
        elif not _SOUND.fullmatch(line.text):
            yield replace(line, text=_NEW_VOICE.sub("", line.text, 1), opens_turn=True) if is_marked else line


def _split(text: str) -> tuple[str, str]:
    marker = _NEW_VOICE.match(text)
    found = _NAMED.match(text, marker.end() if marker else 0)
    name = (found["name"] or found["bracketed"]) if found else ""
    # Zoom shows a name as it was typed, which may be in lower case.
    is_name = could_be_name(name.title() if name.islower() and name.count(" ") < 2 else name)
    return (name, text[found.end() :]) if found and is_name else ("", text)


def _joint(last: _Line, line: _Line) -> str:
    """What joins a line to the turn before it; empty if it starts a new one."""
    if line.opens_turn or line.speaker not in ("", last.speaker):
        return ""
    is_open = not _FINISHED.search(last.text[-8:])
    runs_on = is_open and (line.text[:1].islower() or bool(_DANGLING.search(last.text[-8:])))
    if line.end == last.end and len(last.text) < 10 * _LONGEST_JOINED:
        return " " if runs_on else "\n"
    is_near = line.start - last.end <= _PAUSE and len(last.text) < _LONGEST_JOINED
    return " " if is_near and (runs_on or (is_open and line.text.endswith((".", "?", "!")))) else ""


def _meeting_time(file_name: str) -> datetime | None:
    """Cues have only offsets, but Zoom puts the start in the file's name, and people the date."""
    if zoom := re.match(r"GMT(\d{8}-\d{6})", file_name):
        with suppress(ValueError):
            return datetime.strptime(zoom[1], "%Y%m%d-%H%M%S").replace(tzinfo=UTC).astimezone()
    return date_in(file_name)


def _seconds(offset: str) -> float:
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(offset.replace(",", ".").split(":"))))


def _unescape(text: str) -> str:
    # Left to itself, html.unescape also rewrites the "&copy=1" in a link.
    return re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text)
