"""The budget: what one request holds of the instructions, memory, summary, recent turns and question."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...indexer.hit import Hit
from ..model import too_small
from ..prompts import prompt
from ..tokens import MESSAGE_OVERHEAD, ChatMessage, Count, clip, count_tokens, request_tokens
from ..trimming import last_fitting
from .given import steps
from .history import History, latest, messages_of, shrunk
from .packing import Found, pack, sizes, tagged
from .threads import Thread, Turn, attributed
from .wording import wording_for

# Of what the instructions leave. Memory gets the rest, and what memory leaves goes to recent turns.
_QUESTION_SHARE = 0.5
_SUMMARY_SHARE = 0.2
_RECENT_SHARE = 0.3
_SYSTEM_SHARE = 0.3
_SUMMARY_SHARE_OF_HISTORY = 0.7  # where the history has a size of its own
_LEAST_ROOM = 40


@dataclass(frozen=True)
class Request:
    """All that could be sent. The instructions and the schemas go whole, and the rest as far as it fits."""

    instructions: str
    question: ChatMessage
    found: Found = field(default_factory=Found)
    thread: Thread = field(default_factory=Thread)
    since: tuple[ChatMessage, ...] = ()  # tool calls and their results, after the question
    schemas: Mapping[str, str] = field(default_factory=dict)  # as JSON, by part
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True)
class Context:
    question: str
    numbered: list[Hit]  # [1] is the first
    passages: list[Hit]  # those of them that were found for this question, best first
    summary: str
    recent: list[Turn]
    messages: list[ChatMessage]
    tokens: dict[str, int]
    left_out: tuple[str, ...]


@dataclass(frozen=True)
class Budget:
    total: int
    count: Count = count_tokens
    history: History = field(default_factory=History)

    def require_room_to_answer(self) -> None:
        if self._room < _LEAST_ROOM:
            raise too_small(self.total, self.total - self._room + _LEAST_ROOM)

    def less(self, tokens: int) -> "Budget":
        """Smaller, but never too small for the instructions."""
        return replace(self, total=self.total - min(tokens, self._room - _LEAST_ROOM)) if tokens else self

    @property
    def summary(self) -> int:
        """The most tokens in a summary."""
        share = self._room * _SUMMARY_SHARE
        if self.history.tokens is not None:
            share = min(self.history.tokens, self._room // 2) * _SUMMARY_SHARE_OF_HISTORY
        return max(0, int(share) - self.count(tagged("summary", " ")))

    def overflow(self, thread: Thread) -> Turn | None:
        """The last turn to summarise, once the others outgrow their share. Half goes, so it is not every turn."""
        share = int(self._room * _RECENT_SHARE)
        if self.history.tokens is not None:
            share = min(self.history.tokens, self._room // 2) - self.count(tagged("summary", thread.summary))
        waiting = [turn for turn in thread.turns if turn.number > thread.summarised]
        if self.history.mode != "summary" or len(latest(waiting, share, self.count)) == len(waiting):
            return None
        return waiting[-len(latest(waiting, share // 2, self.count)) - 1] if waiting else None

    def to_answer(self, question: str, found: Found, thread: Thread, system: str = "", speaker: str = "") -> Context:
        """A request under wikimem's own instructions. A caller's `system` text follows them, within a share."""
        kept = clip(system, int(min(self._room * _SYSTEM_SHARE, self._room - _LEAST_ROOM - 4)), self.count)
        instructions = "\n\n".join(filter(None, [_instructions(question), prompt("channel") * bool(speaker), kept]))
        asked = ChatMessage("user", attributed(speaker, question))
        notes = ("The system message was clipped.",) * (kept != system)
        context = self.fit(Request(instructions, asked, found, thread, left_out=notes))
        return replace(context, question=context.question.removeprefix(attributed(speaker, "")))

    def fit(self, request: Request) -> Context:
        """A tokenizer's count of joined texts is not the sum of its counts, so the whole is checked and shrunk."""
        system = [ChatMessage("system", request.instructions)] * bool(request.instructions)
        fixed = {"instructions": request_tokens(system, self.count)}
        fixed |= {part: self.count(schema) for part, schema in request.schemas.items()}
        room = self.total - sum(fixed.values()) - request_tokens([replace(request.question, content="")], self.count)
        if room < _LEAST_ROOM:
            raise too_small(self.total, self.total - room + _LEAST_ROOM)
        while True:
            context = self._within(room, request)
            tokens = fixed | context.tokens
            if (excess := sum(tokens.values()) - self.total) <= 0:
                return replace(context, messages=[*system, *context.messages], tokens=tokens)
            room -= excess

    def _within(self, room: int, request: Request) -> Context:
        count, history, thread, notes = self.count, self.history, request.thread, list(request.left_out)
        answered = [turn for turn in history.window(thread.turns) if turn.reply or turn.given]
        whole_summary = thread.summary if history.mode == "summary" else ""
        allowance = room if history.tokens is None else history.tokens
        if history.mode == "tokens" and history.tokens is None:
            allowance = int(room * _RECENT_SHARE)

        question = request.question.content
        if count(question) > room * _QUESTION_SHARE:  # it may use more than its share, up to what the others need
            others = [*pack(request.found, room, count).texts.values(), tagged("summary", whole_summary)]
            turns = messages_of(latest(answered, allowance, count) or answered[-1:])
            needed = sum(map(count, others)) + request_tokens([*turns, *request.since], count)
            question = clip(question, max(int(room * _QUESTION_SHARE), room - needed), count)
        notes += ["The question was clipped."] * (question != request.question.content)
        left = room - count(question)

        since = self._tool_steps(request, left)
        notes += ["Tool results since the question were clipped or left out."] * (since != list(request.since))
        left -= request_tokens(since, count)

        most = min(left // 2, allowance) - count(tagged("summary", " "))
        summary = clip(whole_summary, most, count)
        notes += ["The summary was clipped."] * (summary != whole_summary)
        summary_size = count(tagged("summary", summary))
        left, allowance = left - summary_size, allowance - summary_size

        share = allowance if history.tokens is not None else min(allowance, int(room * _RECENT_SHARE))
        reserved = request_tokens(messages_of(self._recent(answered, min(share, left // 2))), count)
        packed = pack(request.found, left - reserved, count)
        recent = self._recent(answered, min(allowance, left - sum(map(count, packed.texts.values()))))
        notes += [*packed.left_out, *_turns_left_out(thread, answered, recent, summarised=bool(summary))]

        texts = {**packed.texts, "summary": tagged("summary", summary), "question": question}
        asked = replace(request.question, content="".join(texts.values()))
        tokens = sizes(texts, count)
        tokens["recent"] = request_tokens([*messages_of(recent), *since], count)
        tokens["question"] = tokens.pop("question") + request_tokens([replace(asked, content="")], count)
        messages = [*messages_of(recent), asked, *since]
        return Context(question, packed.numbered, packed.ranked, summary, recent, messages, tokens, tuple(notes))

    def _recent(self, turns: list[Turn], room: int) -> list[Turn]:
        """The last turn is clipped rather than left out, since a follow-up means nothing without it."""
        if kept := latest(turns, room, self.count):
            return kept
        if not (clipped := shrunk(messages_of(turns[-1:]), room, self.count)):
            return []
        return [
            replace(turns[-1], said=clipped[0].content.removeprefix(turns[-1].attributed("")), given=tuple(clipped))
        ]

    def _tool_steps(self, request: Request, room: int) -> list[ChatMessage]:
        """The model is waiting for these, so memory keeps no more than a quarter of the room from them."""
        if not request.since:
            return []
        room -= sum(map(self.count, pack(request.found, room // 4, self.count).texts.values()))
        if whole := shrunk(request.since, room, self.count):
            return whole

        def least(some: list[list[ChatMessage]]) -> int:
            return room + (not shrunk([message for step in some for message in step], room, self.count))

        if not (kept := last_fitting(list(steps(request.since)), room, least)):
            last = request_tokens(list(steps(request.since))[-1], self.count)
            raise too_small(self.total, self.total + 3 * last, "the last tool call")
        return shrunk([message for step in kept for message in step], room, self.count)

    @cached_property
    def _room(self) -> int:
        return self.total - max(self.count(_instructions(sample)) for sample in ("a", "가")) - 2 * MESSAGE_OVERHEAD


def _instructions(question: str) -> str:
    return prompt("answer").format(not_covered=wording_for(question).not_covered)


def _turns_left_out(thread: Thread, answered: list[Turn], recent: list[Turn], *, summarised: bool) -> list[str]:
    notes = ["The last turn was clipped."] * bool(recent and recent[-1] != answered[-1])
    if missing := thread.length - len(recent):
        sent = {turn.number for turn in recent}
        is_covered = summarised and all(turn.number <= thread.summarised or turn.number in sent for turn in answered)
        how = "went in only as the summary" if is_covered else "did not go in"
        notes.append(f"{missing} of {thread.length} earlier turns {how}.")
    return notes
