"""The rolling summary: the old summary and the turns that just left, within a fixed size."""

import re
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from ...indexer.embedder import Embedder
from ...wiki.text import one_line, sentences, tidy
from ..distil import cues
from ..distil.classifier import durability
from ..distil.comparison import Comparison
from ..distil.statements import repeats
from ..model import ChatModel, structured_tokens
from ..prompts import prompt
from ..tokens import ChatMessage, Count, clip, first_part
from . import constraints
from .condensing import Line, condensed, joined
from .context import Budget
from .intent import told_in
from .marks import without_citations
from .threads import Turn, speaker_and_words
from .wording import wording_for

_LEAST_ROOM = 40
_WORTH_A_LINE = 0.25
_MOST_FROM_A_TURN = 30
_LONGEST_SENTENCE = 400  # tokens
_SUGGESTS = re.compile(r"(?i)\b(?:recommend|suggest)|추천|권합")


class Summary(BaseModel):
    summary: str


def has_room_for_a_model(budget: Budget) -> bool:
    fixed = structured_tokens(_request("", "", budget.summary), Summary, budget.count) + budget.summary
    return budget.summary > 0 and budget.total - fixed >= _LEAST_ROOM


def summarise_with_model(summary: str, turns: Sequence[Turn], model: ChatModel, budget: Budget) -> str:
    count = budget.count
    transcript = "".join(
        f"User: {turn.attributed(one_line(turn.said))}\nAssistant: {one_line(without_citations(turn.reply))}\n"
        for turn in turns
    )
    # A Korean word costs several times an English one.
    sample = transcript[:2000]
    words = max(5, int(0.7 * budget.summary * len(sample.split()) / max(1, count(sample))))

    def size(part: str) -> int:
        return structured_tokens(_request(summary, part, words), Summary, count)

    while transcript:
        summary = _capped(summary, budget.summary, count)
        part = first_part(transcript, budget.total, size)
        reply = model.structured(_request(summary, part, words), Summary, budget.total)
        summary, transcript = tidy(reply.summary) or summary, transcript[len(part) :]
    return _capped(summary, budget.summary, count)


def summarise_by_choosing(
    summary: str, turns: Sequence[Turn], embedder: Embedder, budget: Budget, reply_before: str = ""
) -> str:
    """The person's own sentences, one a line: those most likely to matter, without what they have since changed."""
    lines = [speaker_and_words(line) for line in summary.split("\n") if line]
    for turn in turns:
        for sentence in _most_binding(list(_laid_down(turn, reply_before))):
            if new := clip(sentence, _LONGEST_SENTENCE, budget.count):
                lines = _after(lines, (turn.speaker, new), embedder)
            if budget.count(joined(lines)) > 2 * budget.summary:  # each new line meets every old one
                lines = _worthiest(lines, embedder, budget.summary, budget.count)
        reply_before = turn.reply
    return joined(_worthiest(lines, embedder, budget.summary, budget.count))


def with_changes(lines: Sequence[Line], new: Line) -> list[Line]:
    """The lines and a new one, with the amounts and choices that it changes brought up to date."""
    # One person's sentence is never altered by another's.
    own = [words * (speaker == new[0]) for speaker, words in lines]
    changed, says_more = constraints.revised(own, new[1])
    kept = [(who, now if was else words) for (who, words), was, now in zip(lines, own, changed, strict=True)]
    return [line for line in kept if line[1]] + [new] * says_more


def _request(old: str, new: str, words: int) -> list[ChatMessage]:
    instructions = ChatMessage("system", prompt("summarise").format(words=words))
    return [instructions, ChatMessage("user", f"SUMMARY\n{old}\nNEXT TURNS\n{new}")]


def _capped(summary: str, room: int, count: Count) -> str:
    """A model overruns its limit, and cutting off the end would lose the latest changes."""
    if count(summary) <= room:
        return summary
    lines = [("", sentence) for sentence in dict.fromkeys(sentences(summary))]
    return joined(_worthiest(lines, None, room, count)) or clip(summary, room, count)


def _laid_down(turn: Turn, reply_before: str) -> Iterator[str]:
    if constraints.accepts(turn.said) and not reply_before.startswith("“"):  # a quotation proposes nothing
        offered = sentences(without_citations(reply_before))
        proposals = [each for each in offered if cues.PROPOSAL.search(each) or _SUGGESTS.search(each)]
        yield from (wording_for(turn.said).agreed.format(one_line(proposal)) for proposal in proposals[-1:])
    yield from (one_line(sentence) for sentence in told_in([turn]) if not constraints.only_accepts(sentence))


def _most_binding(stated: list[str]) -> list[str]:
    """A pasted document has more sentences than a summary could hold, and each would cost an embedding."""
    chosen = set(sorted(dict.fromkeys(stated), key=lambda each: -constraints.worth(each))[:_MOST_FROM_A_TURN])
    return [sentence for sentence in dict.fromkeys(stated) if sentence in chosen]


def _after(lines: list[Line], new: Line, embedder: Embedder) -> list[Line]:
    if (changed := with_changes(lines, new)) != [*lines, new] or not lines:
        return changed
    vectors = embedder.passages([new[1], *(words for _, words in lines)])

    def is_replaced(old: Line, similarity: float) -> bool:
        if old[0] != new[0] and (cues.FIRST_PERSON.search(old[1]) or cues.FIRST_PERSON.search(new[1])):
            return False
        if constraints.has_several(old[1]):
            return old[1] == new[1]
        return repeats(old[1], new[1]) or Comparison(new[1], old[1], similarity).overrules

    return [old for old, near in zip(lines, vectors[1:] @ vectors[0], strict=True) if not is_replaced(old, near)] + [
        new
    ]


def _worthiest(lines: list[Line], embedder: Embedder | None, room: int, count: Count) -> list[Line]:
    said = [words for _, words in lines]
    lasting = durability(said, embedder) if embedder else [_WORTH_A_LINE] * len(said)
    scored = zip(lines, lasting, strict=True)
    worthy = {
        line: score
        for line, score in scored
        # The opening may bind nothing, and still say what it is all about.
        if constraints.worth(line[1]) + score >= (0 if line is lines[0] else _WORTH_A_LINE)
    }
    return condensed(worthy, room, count)
