"""What every reader gives: messages, whatever the file was."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from ...wiki.facts import Source
from ...wiki.text import shorten

_QUOTE_LENGTH = 500


@dataclass(frozen=True)
class Message:
    id: str
    text: str
    speaker: str = ""
    time: datetime | None = None
    thread: str | None = None
    headings: tuple[str, ...] = ()  # in a note: its title, then the sections and lead-ins above the line

    def source(self, origin: str, quote: str = "") -> Source:
        """`quote` stands in for a message too long to quote whole."""
        words = quote if quote and len(self.text) > _QUOTE_LENGTH else self.text
        shown = words if len(words) <= _QUOTE_LENGTH else shorten(words, _QUOTE_LENGTH)
        return Source(self.id, self.speaker, self.time, shown, origin)


@dataclass(frozen=True)
class Conversation:
    origin: str
    kind: Literal["chat", "note", "typed"]  # what is typed is kept word for word
    messages: tuple[Message, ...]
