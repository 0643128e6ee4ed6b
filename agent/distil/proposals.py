"""Facts with a chat model. It proposes typed edits, a window of messages at a time, and each is checked here."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from ...indexer.terms import content_words
from ...wiki.facts import Fact
from ...wiki.text import one_line, shorten
from ..model import ChatModel, structured_tokens, too_small
from ..prompts import prompt
from ..redaction import redact
from ..sources.message import Conversation, Message
from ..tokens import ChatMessage, Count, split
from . import cues
from .candidate import Batch, Candidate
from .dates import resolved

_LEAST_ROOM = 250
_MESSAGES_SHARE = 0.6
_MOST_MESSAGES = 40  # a model asked about more at once overlooks some, and its reply grows too long
_FACT_LENGTH = 600
_LONG_QUOTE = 12  # bytes: about two English words, or four Korean syllables


class ProposedEdit(BaseModel):
    action: Literal["add", "replace", "confirm"]
    fact: str | None = ""
    text: str = ""
    topic: str | None = ""
    messages: list[str] = []
    quote: str = ""


class Proposal(BaseModel):
    edits: list[ProposedEdit]


@dataclass(frozen=True)
class Nearby:
    """What the wiki already holds around a window, nearest first."""

    topics: list[str]
    facts: list[Fact]


@dataclass(frozen=True)
class _Line:
    """A message, or one part of a long one, as the model sees it."""

    position: int
    label: str
    shown: str
    ends_message: bool


def propose(
    conversation: Conversation,
    positions: Sequence[int],
    model: ChatModel,
    budget: int,
    policy: str,
    nearby: Callable[[list[str]], Nearby],
) -> Iterator[Batch]:
    count = model.count
    fixed = structured_tokens(_request(policy, [], [], []), Proposal, count)
    if budget - fixed < _LEAST_ROOM:
        raise too_small(budget, fixed + _LEAST_ROOM)
    room = max(_LEAST_ROOM, budget - fixed - model.usage.excess)
    for window in _windows(conversation.messages, positions, int(room * _MESSAGES_SHARE), count):
        # The messages just before are shown again, since the window may open on the answer to one.
        before = range(max(0, window[0].position - 2), window[0].position)
        context = [line for at in before for line in _lines(conversation.messages[at], at, room // 8, count)[-1:]]
        lines = (
            context[len(context) - len(_fitting([line.shown for line in context[::-1]], room // 8, count)) :] + window
        )
        near = nearby([conversation.messages[line.position].text for line in window])
        left = room - sum(count(line.shown) for line in lines)
        topics = _fitting([_json(topic) for topic in near.topics], left // 4, count)
        facts = _fitting([_json([fact.id, fact.text]) for fact in near.facts], left - left // 4, count)
        shown = [line.shown for line in lines]
        # A tokenizer's count of joined lines is not the sum of its counts.
        while structured_tokens(_request(policy, topics, facts, shown), Proposal, count) > budget and (facts or topics):
            (facts or topics).pop()
        proposal = model.structured(_request(policy, topics, facts, shown), Proposal, budget)
        messages = {line.label: conversation.messages[line.position] for line in lines}
        shown_facts = {fact.id: fact.text for fact in near.facts[: len(facts)]}
        checked = [_check(edit, messages, shown_facts, conversation.origin) for edit in proposal.edits]
        yield Batch(
            [result for result in checked if isinstance(result, Candidate)],
            [line.position for line in window if line.ends_message],
            tuple(result for result in checked if isinstance(result, str)),
            shown_facts,
        )


def _check(edit: ProposedEdit, messages: dict[str, Message], facts: dict[str, str], origin: str) -> Candidate | str:
    """The candidate, or why the edit is refused."""
    text, quote = redact(one_line(edit.text))[0], one_line(edit.quote).strip('"“”')
    cited = [messages[label] for label in dict.fromkeys(edit.messages) if label in messages]
    saying = [message for message in cited if quote and quote.casefold() in one_line(message.text).casefold()]
    quoted = [message for message in saying if _is_evidence(quote.casefold(), one_line(message.text).casefold())]
    if not cited or not set(edit.messages) <= messages.keys():
        reason = "it does not cite messages that were shown"
    elif saying and not quoted:
        reason = f'"{shorten(quote, 60)}" is too little to be a quotation'
    elif not quoted:
        reason = f'no cited message says "{shorten(quote, 60)}"' if quote else "it quotes nothing"
    elif edit.action != "add" and edit.fact not in facts:
        reason = f"the fact `{shorten(edit.fact or '', 20)}` was not shown"
    elif edit.action != "confirm" and not 0 < len(text) <= _FACT_LENGTH:
        reason = "its text is empty or too long"
    else:
        sources = (quoted[0].source(origin, quote), *(m.source(origin) for m in cited if m is not quoted[0]))
        confirms, replaces = (edit.fact if edit.action == action else None for action in ("confirm", "replace"))
        return Candidate(
            resolved(text or quote, quoted[0].time),
            sources,
            shorten(edit.topic or "", 60) or None,
            False,
            confirms,
            replaces,
            shown=facts.get(confirms or replaces or ""),
        )
    return f'{origin}: refused to {edit.action} "{shorten(text, 80)}": {reason}.'


def _is_evidence(quote: str, said: str) -> bool:
    """Nearly any message holds "." or "e" or "the", so a short quote must be whole words that tell something."""
    letters = re.sub(r"\W", "", quote)
    if quote == said or (letters and letters == re.sub(r"\W", "", said)) or len(letters.encode()) >= _LONG_QUOTE:
        return True
    if not (content_words(quote) or cues.AGREEMENT.match(quote) or cues.NEGATION.search(quote)):
        return False
    # A Korean word may be quoted without its ending: "35일" of "35일입니다".
    end = r"(?![a-z\d])" if len(letters) > 1 else r"(?![.'’-]?\w)"
    return bool(re.search(rf"(?<!\w)(?<!\w[.'’]){re.escape(quote)}{end}", said))


def _windows(messages: Sequence[Message], positions: Sequence[int], room: int, count: Count) -> Iterator[list[_Line]]:
    window: list[_Line] = []
    used = 0
    for line in (line for at in positions for line in _lines(messages[at], at, room, count)):
        size = count(line.shown)
        if window and (used + size > room or len(window) == _MOST_MESSAGES):
            yield window
            window, used = [], 0
        window.append(line)
        used += size
    if window:
        yield window


def _lines(message: Message, position: int, room: int, count: Count) -> list[_Line]:
    label = f"m{position + 1}"
    when = f"{message.time:%Y-%m-%d %a}" if message.time else ""
    about = " > ".join(message.headings[-2:]) or (f"thread {message.thread}" if message.thread else "")
    lead = split(", ".join(filter(None, [when, one_line(message.speaker), one_line(about)])) or "-", room // 3, count)[
        0
    ]
    # One line each, so that no message can pass for another.
    parts = split(one_line(message.text), max(1, room - count(f"{label} ({lead}): \n") - 2), count)
    return [_Line(position, label, f"{label} ({lead}): {part}\n", n == len(parts)) for n, part in enumerate(parts, 1)]


def _request(policy: str, topics: list[str], facts: list[str], lines: list[str]) -> list[ChatMessage]:
    data = f"TOPICS\n{''.join(topics)}\nFACTS\n{''.join(facts)}\nMESSAGES\n{''.join(lines)}"
    rules = f"\n\n{prompt('policy')}\n{policy}" if policy else ""
    return [ChatMessage("system", prompt("distil") + rules), ChatMessage("user", data)]


def _fitting(lines: list[str], room: int, count: Count) -> list[str]:
    for number, line in enumerate(lines):
        room -= count(line)
        if room < 0:
            return lines[:number]
    return lines


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) + "\n"
