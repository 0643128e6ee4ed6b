"""Answers from a chat model, streamed, with its citations checked against the passages that it was given."""

import re
from collections.abc import Callable

from ...indexer.fit import FITS
from ...wiki.text import tidy
from ..model import ChatModel, without_reasoning
from .answer import Answer
from .context import Context
from .marks import renumber
from .wording import declines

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
        show(renumber(tidy(without_reasoning(_UNFINISHED.sub("", reply))), context.numbered)[0])
    text, cited = renumber(tidy(without_reasoning(reply)), context.numbered)
    show(text)
    if declines(text) and not cited:
        return Answer(text, False, [], context.tokens, model.name)
    # Small models often cite nothing. The best passage that they were given is then where to check.
    cited = cited or [hit for hit in context.passages[:1] if hit.fit >= FITS]
    return Answer(text, bool(cited or context.summary or context.recent), cited, context.tokens, model.name)
