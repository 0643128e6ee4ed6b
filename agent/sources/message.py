"""What every reader gives: messages, whatever the file was."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from ...wiki.errors import WikimemError
from ...wiki.facts import Source
from ...wiki.limits import MESSAGE, check_length
from ...wiki.text import digest, shorten
from ..redaction import redact

_QUOTE_LENGTH = 500
_BARE_DATE = "000000+0000"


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


class NotChatError(WikimemError):
    """A file of some other kind, as against a damaged one. In a folder it is left out, and the rest is read."""


def require_within_limit(conversations: Iterable[Conversation], name: str) -> None:
    for conversation in conversations:
        for number, message in enumerate(conversation.messages, 1):
            if len(message.text) > MESSAGE:
                said = "".join(
                    [f" by {message.speaker}" * bool(message.speaker), f" at {message.time}" * bool(message.time)]
                )
                place = name if name.endswith(conversation.origin) else f"{name}, {conversation.origin}"
                check_length(message.text, f"{place}, message {number}{said}")


def identified(messages: Iterable[Message], chat: str = "") -> tuple[Message, ...]:
    """Give each message that has no id one that a longer export of `chat` gives it too: never its position."""
    known: list[Message] = []
    previous = ""
    for message in messages:
        if not message.id:
            # Ids are published, and a weak password could be guessed from its hash.
            text = message.text[: MESSAGE + 1]  # a longer one is about to be refused
            said = digest(message.speaker, redact(text, known[-1].text if known else "")[0])
            # With no time of day, only the message before it tells one "30 days" from another.
            clock = f"{message.time:%H%M%S%z}" if message.time else _BARE_DATE
            place = previous if clock == _BARE_DATE else f"{message.time:%Y%m%d%H%M%S}"
            message, previous = replace(message, id=digest(chat, place, said)[:10]), said
        known.append(message)
    return tuple(known)
