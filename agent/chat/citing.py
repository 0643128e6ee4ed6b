"""Answers from a chat model, streamed, with its citations checked against the passages that it was given."""

import re
from collections.abc import Callable, Sequence

from ...indexer.fit import FITS
from ...indexer.hit import Hit
from ...wiki.text import tidy
from ..model import ChatModel, without_reasoning
from .answer import Answer
from .context import Context
from .wording import declines

_CITATION = re.compile(r"`[^`]*`|(?P<space> ?)(?<![A-Za-z_])\[(?P<numbers>\d{1,2}(?:, ?\d{1,2})*)\]")
_UNFINISHED = re.compile(r"\s*(?:\[[\d, ]*|</?[a-z]{0,5})$")


def answer_with_model(context: Context, model: ChatModel, budget: int, on_text: Callable[[str], None]) -> Answer:
    reply, shown = "", ""

    def show(text: str) -> None:
        nonlocal shown
        if not shown.startswith(text):
            # What came before a lone </think> was reasoning, and cannot be taken back.
            on_text(text[len(shown) :] if text.startswith(shown) else f"\n{text}")
            shown = text

    for piece in model.stream(context.messages, budget):
        reply += piece
        show(_renumber(_UNFINISHED.sub("", reply), context.passages)[0])
    text, cited = _renumber(reply, context.passages)
    show(text)
    if declines(text) and not cited:
        return Answer(text, False, [], context.tokens, model.name)
    # Small models often cite nothing. The best passage that they were given is then where to check.
    cited = cited or [hit for hit in context.passages[:1] if hit.fit >= FITS]
    return Answer(text, bool(cited or context.summary or context.recent), cited, context.tokens, model.name)


def without_citations(text: str) -> str:
    return _renumber(text, [])[0]


def _renumber(reply: str, passages: Sequence[Hit]) -> tuple[str, list[Hit]]:
    """Number citations in the order of first use, and drop those that point at nothing."""
    cited: list[int] = []

    def renumbered(found: re.Match[str]) -> str:
        if not found["numbers"]:
            return found[0]
        numbers = [number for number in map(int, found["numbers"].split(",")) if 0 < number <= len(passages)]
        cited.extend(number for number in dict.fromkeys(numbers) if number not in cited)
        return found["space"] * bool(numbers) + "".join(f"[{cited.index(number) + 1}]" for number in numbers)

    return _CITATION.sub(renumbered, tidy(without_reasoning(reply))), [passages[number - 1] for number in cited]
