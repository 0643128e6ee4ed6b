"""The budget: what one request holds of the instructions, passages, summary, recent turns and question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...indexer.hit import Hit
from ...wiki.text import shorten
from ..model import too_small
from ..prompts import prompt
from ..tokens import MESSAGE_OVERHEAD, ChatMessage, clip, count_tokens, request_tokens
from .threads import Thread, Turn
from .wording import wording_for

# Of what the instructions leave. Passages get the rest, and whatever these do not use.
_QUESTION_SHARE = 0.5
_SUMMARY_SHARE = 0.2
_RECENT_SHARE = 0.3
_LEAST_ROOM = 40


@dataclass(frozen=True)
class Context:
    question: str
    passages: list[Hit]
    summary: str
    recent: list[Turn]
    messages: list[ChatMessage]
    tokens: dict[str, int]


@dataclass(frozen=True)
class Budget:
    total: int

    def __post_init__(self) -> None:
        if self._room < _LEAST_ROOM:
            raise too_small(self.total, self.total - self._room + _LEAST_ROOM)

    @property
    def summary(self) -> int:
        return int(self._room * _SUMMARY_SHARE) - count_tokens(_tagged("summary", " "))

    def overflow(self, thread: Thread) -> tuple[Turn, ...]:
        """The oldest turns, once the recent ones outgrow their share. Half goes, so this is not needed every turn."""
        share = int(self._room * _RECENT_SHARE)
        if len(_latest(thread.turns, share)) == len(thread.turns):
            return ()
        return thread.turns[: len(thread.turns) - len(_latest(thread.turns, share // 2))]

    def fit(self, hits: Sequence[Hit], thread: Thread, question: str) -> Context:
        instructions = _instructions(question)
        # A long question may use more than its share, up to what the others need.
        needed = count_tokens(_wiki(hits) + thread.summary) + request_tokens(_exchanges(thread.turns))
        question = clip(question, max(int(self._room * _QUESTION_SHARE), self._room - needed))
        left = self._room - count_tokens(question)
        summary = clip(thread.summary, min(self.summary, left // 3))
        left -= count_tokens(_tagged("summary", summary))
        answered = [turn for turn in thread.turns if turn.reply]
        reserved = request_tokens(_exchanges(_latest(answered, min(int(self._room * _RECENT_SHARE), left // 2))))
        passages = _best(hits, left - reserved)
        recent = _latest(answered, left - count_tokens(_wiki(passages)))
        parts = {"passages": _wiki(passages), "summary": _tagged("summary", summary), "question": question}
        tokens = {
            "instructions": request_tokens([instructions]),
            **{name: count_tokens(text) for name, text in parts.items()},
            "recent": request_tokens(_exchanges(recent)),
        }
        tokens["question"] += MESSAGE_OVERHEAD
        messages = [instructions, *_exchanges(recent), ChatMessage("user", "".join(parts.values()))]
        return Context(question, passages, summary, recent, messages, tokens)

    @cached_property
    def _room(self) -> int:
        return self.total - max(request_tokens([_instructions(sample)]) for sample in ("a", "가")) - MESSAGE_OVERHEAD


def _instructions(question: str) -> ChatMessage:
    return ChatMessage("system", prompt("answer").format(not_covered=wording_for(question).not_covered))


def _exchanges(turns: Sequence[Turn]) -> list[ChatMessage]:
    return [m for turn in turns for m in (ChatMessage("user", turn.said), ChatMessage("assistant", turn.reply))]


def _latest(turns: Sequence[Turn], room: int) -> list[Turn]:
    kept: list[Turn] = []
    for turn in reversed(turns):
        room -= request_tokens(_exchanges([turn]))
        if room < 0:
            break
        kept.insert(0, turn)
    return kept


def _best(hits: Sequence[Hit], room: int) -> list[Hit]:
    """The best passages that fit. The very best is clipped rather than left out."""
    if hits and count_tokens(_wiki(hits[:1])) > room:
        text = clip(hits[0].text, room - count_tokens(_wiki([replace(hits[0], text="")])) - 2)
        hits = [replace(hits[0], text=text)] if text else []
    kept: list[Hit] = []
    for hit in hits:
        if count_tokens(_wiki([*kept, hit])) <= room:
            kept.append(hit)
    return kept


def _wiki(hits: Sequence[Hit]) -> str:
    lines = []
    for number, hit in enumerate(hits, 1):
        about = [
            shorten(" > ".join(hit.headings), 80),
            shorten(hit.speaker, 30),
            str(hit.time.date()) if hit.time else "",
        ]
        lines.append(f"[{number}] ({', '.join(filter(None, about))}) {hit.text}")
    return _tagged("wiki", "\n".join(lines))


def _tagged(tag: str, text: str) -> str:
    """Data between tags that it cannot close."""
    return f"<{tag}>\n{re.sub(r'(?i)<(?=/?(?:wiki|summary))', '(', text)}\n</{tag}>\n" if text else ""
