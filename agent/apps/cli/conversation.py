"""The interactive chat: read a line, stream the answer."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from ....wiki.errors import WikimemError
from . import views
from .terminal import complain, note, show

if TYPE_CHECKING:
    from .... import Answer, Chat


def converse(chat: Chat) -> bool:
    """Whether every line got its answer."""
    all_answered, explained = True, False
    last: Answer | None = None
    for line in _lines():
        if line == "/context":
            views.context(last)
            continue
        try:
            answer = chat.say(line, on_text=lambda piece: show(piece, end=""))
        except WikimemError as error:
            complain(f"wikimem: {error}")
            all_answered = False
        except KeyboardInterrupt:
            show()
        else:
            show()
            views.citations(answer)
            views.clipped_question(answer)
            last = answer if answer.tokens else last
            if answer.tokens and answer.citations and not answer.model and not explained:
                note(views.NO_MODEL.format("answers are quotations"))
                explained = True
    return all_answered


def _lines() -> Iterator[str]:
    interactive = sys.stdin.isatty()
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` line editing, and a backspace that knows Hangul)
    while True:
        try:
            line = input("\n> " if interactive else "").strip()
        except (EOFError, KeyboardInterrupt):
            return
        if line in ("/quit", "/exit"):
            return
        if line:
            yield line
