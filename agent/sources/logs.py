"""Plain logs of "Name: text" lines, with or without times, and how to tell one from a note that has labels."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePath
from textwrap import dedent

from ...wiki.errors import WikimemError
from ...wiki.text import one_line, tidy
from ..redaction import unwrap_keys
from .message import Message, identified
from .speakers import could_be_name, is_assistant, is_bot, is_minutes_label, is_notice
from .times import CLOCK, DATE, DATE_AND_CLOCK, Calendar, date_in, is_clock

_WHEN = rf"{DATE_AND_CLOCK}|{DATE}|{CLOCK}"
_STAMP = re.compile(rf"[\[(]?(?P<when>{_WHEN})[\])]?(?:\s?[-–|,:])?\s+")
_SAID = re.compile(
    r"<[@+]?(?P<nick>[^\s<>]{1,40})>\s+|From\s{1,2}(?P<sender>[^:]{1,40}?)(?:\s{1,2}[Tt]o\s[^:]{1,60}?)?\s?:(?:\s+|$)"
    rf"|(?:\*\*)?(?P<name>[^:：*]{{1,50}}?)(?:\*\*)?(?:\s?[\[(](?P<when>{_WHEN})[\])])?(?P<gap> ?)"
    r"(?::(?:\*\*)?(?:\s+|$|(?=[가-힣]))|：)"
)
_DAY = re.compile(rf"[-=\[\s]{{0,40}}(?P<day>{DATE})[-=\]\s]{{0,40}}")
_MARKDOWN = re.compile(r"#{1,6} |```|\|.*\||={3,}$")
_TALK = re.compile(
    r"(?i)\?$|\b(?:i|i'm|i'll|thanks|thank you|lol)\b|^(?:ok(?:ay)?|yes|yep|yeah|sure|hi|hey|hello|got it|noted|will do"
    r"|sounds good|good to know|agreed|great|cool|nice)\b|^(?:네|넵|응|아뇨|ㅇㅇ|ㅇㅋ)(?![가-힣])|ㅋㅋ|ㅎㅎ|감사"
    r"|알겠|[어아에예해네게세]요\W*$"
)
# With a subject of its own, a line does not need its label to make sense.
_CLAUSE = re.compile(
    r"[A-Z]\S*(?: \S+){3,}[.!]$|\S+ .{0,80}?\b(?:is|are|was|were|will|must|should|has|have|needs?|go(?:es)?|starts?) "
    r"|.{1,40}[은는] \S|\S+ .+니다[.!]?$"
)
_TITLE_LINES, _TITLE_LENGTH = 3, 60


@dataclass(frozen=True)
class _Turn:
    when: str
    speaker: str
    text: str
    is_spaced: bool  # before the colon


def read_log(text: str, name: str) -> tuple[Message, ...] | None:
    """None if the text is not a log."""
    lines = [line.replace("\u200e", "").rstrip() for line in dedent(unwrap_keys(text)).split("\n")]
    turns = _turns(lines)
    if not _is_log(lines, turns):
        return None
    is_stamped = sum(bool(turn.when) for turn in turns.values()) > len(turns) / 2
    said: list[tuple[int, str, str, list[str]]] = []
    day, is_open = "", False
    for at, line in enumerate(lines):
        if turn := turns.get(at):
            when = f"{day} {turn.when}".strip() if not turn.when or is_clock(turn.when) else turn.when
            said.append((at + 1, when, turn.speaker, [turn.text]))
            is_open = True
        elif (divider := _DAY.fullmatch(line)) and (not is_open or not lines[at - 1] or divider["day"] != line):
            day, is_open = divider["day"], False
        elif is_notice(line) or (is_stamped and (stamp := _STAMP.match(line)) and _is_event(line, stamp)):
            is_open = False
        elif is_open:
            said[-1][3].append(line.removeprefix("\t"))
    return identified(_messages(said, name))


def _messages(said: list[tuple[int, str, str, list[str]]], name: str) -> list[Message]:
    calendar, named_day, messages = Calendar(when for _, when, _, _ in said), date_in(PurePath(name).name), []
    bots = _bots({speaker for _, _, speaker, _ in said})
    for line, when, speaker, lines in said:
        text = tidy("\n".join(lines))
        if text and speaker not in bots and not (text.startswith((speaker, "<", "This ")) and is_notice(text)):
            try:
                messages.append(Message("", text, speaker, calendar.read(when) or named_day))
            except ValueError as error:
                raise WikimemError(f"{name}, line {line}: {error}.") from None
    return messages


def _bots(speakers: set[str]) -> set[str]:
    """Claude may be a colleague, but not where the other speaker is "User"."""
    models = {"Claude", "Gemini"} if speakers & {"User", "Human", "You", "사용자"} else set()
    return {speaker for speaker in speakers if is_bot(speaker) or speaker in models}


def _is_event(line: str, stamp: re.Match[str]) -> bool:
    """ "10:00 coffee" may be part of a message, but nobody types a line with the log's own stamp."""
    return line[0] == "[" or bool(re.fullmatch(DATE_AND_CLOCK, stamp["when"])) or is_notice(line[stamp.end() :])


def _turns(lines: list[str]) -> dict[int, _Turn]:
    """The lines that open a message. A lone "latency: 200 ms" that is unlike the others continues one instead."""
    turns = {at: turn for at, line in enumerate(lines) if (turn := _turn(line))}
    uses = Counter(turn.speaker for turn in turns.values())
    stamped = [turn.speaker for turn in turns.values() if turn.when]
    if 2 * len(stamped) >= len(turns):
        speakers = set(stamped)
    else:
        first = next(iter(turns.values()))
        speakers = {turn.speaker for turn in turns.values() if uses[turn.speaker] > 1 or _is_like(turn, first)}
    return {at: turn for at, turn in turns.items() if turn.speaker in speakers}


def _is_like(turn: _Turn, first: _Turn) -> bool:
    is_lower_case = turn.speaker.islower() and not first.speaker.islower() and first.speaker.isascii()
    return not is_lower_case and (turn.is_spaced == first.is_spaced or " " not in turn.speaker)


def _turn(line: str) -> _Turn | None:
    stamp = _STAMP.match(line)
    said = _SAID.match(line, stamp.end() if stamp else 0)
    if not said or line[0].isspace():
        return None
    speaker, when = one_line(said["nick"] or said["sender"] or said["name"]), stamp["when"] if stamp else said["when"]
    # After a time, a name can only be a name, even in lower case.
    if not (could_be_name(speaker.title() if when else speaker) and (when or not said["sender"])):
        return None
    return _Turn(when or "", speaker, line[said.end() :], bool(said["gap"]))


def _is_log(lines: list[str], turns: dict[int, _Turn]) -> bool:
    if not turns:
        return False
    rest = {at: line for at, line in enumerate(lines) if line and at not in turns and not _is_furniture(line)}
    first = min(turns)
    title = [line for at, line in rest.items() if at < first]
    if len(title) > _TITLE_LINES or any(len(line) > _TITLE_LENGTH or line.endswith(".") for line in title):
        return False
    speakers = Counter(turn.speaker for turn in turns.values())
    is_dated = all(turn.when and not is_clock(turn.when) and ":" in turn.when for turn in turns.values())
    is_with_assistant = len(speakers) > 1 and any(map(is_assistant, speakers))
    if not any(map(_marks_a_note, title)) and (is_dated or is_with_assistant):
        return True
    if any(map(_marks_a_note, rest.values())):
        return False
    texts = [turn.text or "".join(lines[at + 1 : at + 2]).strip() for at, turn in turns.items()]
    is_talk = any(map(_TALK.search, texts))
    if len(speakers) == len(turns):  # nobody speaks twice, as in a list of labelled facts
        spare = len(rest) - len(title)
        is_prose = not spare and all(map(_CLAUSE.match, texts))
        return len(turns) > 1 and ((is_talk and spare < len(turns)) or is_prose)
    is_wordy = sum(len(text.split()) for text in texts) >= 3 * len(texts) or any(map(_CLAUSE.match, texts))
    return (is_talk or is_wordy) and len(rest) - len(title) <= (4 if is_talk and len(speakers) > 1 else 1) * len(turns)


def _is_furniture(line: str) -> bool:
    stamp = _STAMP.match(line)
    return bool(_DAY.fullmatch(line) or is_notice(line) or (stamp and _is_event(line, stamp)))


def _marks_a_note(line: str) -> bool:
    label = line[:40].replace("：", ":").partition(":")[0].strip("-*•[] ")
    return line == "---" or bool(_MARKDOWN.match(line)) or is_minutes_label(label)
