"""The rolling summary: the old summary and the turns that just left, within a fixed size."""

from collections.abc import Sequence

from pydantic import BaseModel

from ...indexer.embedder import Embedder
from ...wiki.text import one_line, tidy
from ..distil import cues
from ..distil.classifier import durability
from ..distil.comparison import Comparison
from ..distil.statements import repeats
from ..distil.values import split_values
from ..model import ChatModel, structured_overhead, too_small
from ..prompts import prompt
from ..tokens import ChatMessage, clip, count_tokens, request_tokens, split
from .context import Budget
from .intent import told_in
from .threads import Turn

_LEAST_ROOM = 40
_WORTH_A_LINE = 0.25
_VALUE_BONUS = 0.3


class Summary(BaseModel):
    summary: str


def summarise_with_model(summary: str, turns: Sequence[Turn], model: ChatModel, budget: Budget) -> str:
    instructions = ChatMessage("system", prompt("summarise").format(words=max(10, budget.summary // 3)))

    def request(old: str, new: str) -> list[ChatMessage]:
        return [instructions, ChatMessage("user", f"SUMMARY\n{old}\nNEXT TURNS\n{new}")]

    fixed = request_tokens(request("", "")) + structured_overhead(Summary) + budget.summary
    if budget.total - fixed < _LEAST_ROOM:
        raise too_small(budget.total, 2 * (fixed + _LEAST_ROOM) - budget.total)
    transcript = "".join(f"User: {one_line(turn.said)}\nAssistant: {one_line(turn.reply)}\n" for turn in turns)
    for part in split(transcript, budget.total - fixed):
        reply = model.structured(request(clip(summary, budget.summary), part), Summary, budget.total)
        summary = clip(tidy(reply.summary), budget.summary) or summary
    return summary


def summarise_by_choosing(summary: str, turns: Sequence[Turn], embedder: Embedder, budget: Budget) -> str:
    """The person's own sentences, one a line: those most likely to matter, without those that they corrected."""
    lines = summary.split("\n") if summary else []
    for new in dict.fromkeys(clip(sentence, budget.summary // 2) for sentence in told_in(turns)):
        vectors = embedder.passages([new, *lines])
        similarities = vectors[1:] @ vectors[0]
        lines = [
            old
            for old, similarity in zip(lines, similarities, strict=True)
            if not repeats(old, new) and not Comparison(new, old, float(similarity)).overrules
        ]
        lines = _worthiest([*lines, new] if new else lines, embedder, budget.summary)
    return "\n".join(lines)


def _worthiest(lines: list[str], embedder: Embedder, room: int) -> list[str]:
    worth = {
        line: score + _VALUE_BONUS * bool(split_values(line)[0] or cues.NEGATION.search(line))
        for line, score in zip(lines, durability(lines, embedder), strict=True)
    }
    kept = set()
    for line in sorted(lines, key=lambda line: -worth[line]):
        if worth[line] >= _WORTH_A_LINE and count_tokens(line) < room:
            kept.add(line)
            room -= count_tokens(line) + 1
    return [line for line in lines if line in kept]
