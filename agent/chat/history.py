"""The ways to carry a conversation into the next request."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from ...wiki.errors import WikimemError
from ..tokens import ChatMessage, Count, clip, request_tokens
from ..trimming import last_fitting
from .marks import without_citations
from .threads import Turn

Mode = Literal["buffer", "window", "tokens", "summary"]

_WINDOW = 5
_LEAST_CLIPPED = 12  # tokens; less of a message than this tells nothing


@dataclass(frozen=True)
class History:
    mode: str = "summary"
    k: int | None = None  # turns in a window
    tokens: int | None = None  # for the summary and the recent turns together

    def __post_init__(self) -> None:
        if self.mode not in get_args(Mode):
            raise WikimemError(f"There is no history mode `{self.mode}`. Choose buffer, window, tokens or summary.")
        if self.k is not None and self.mode != "window":
            raise WikimemError(
                f"`k` is the size of a window, and the history is {self.mode}. Choose window, or drop it."
            )
        if self.tokens is not None and self.mode not in ("tokens", "summary"):
            raise WikimemError(f"A {self.mode} history takes no size in tokens. Choose tokens or summary, or drop it.")
        if min(self.k or 0, self.tokens or 0) < 0:
            raise WikimemError("The history's size is negative. Give 0 or more.")

    def window(self, turns: Sequence[Turn]) -> Sequence[Turn]:
        return turns[max(0, len(turns) - (_WINDOW if self.k is None else self.k)) :] if self.mode == "window" else turns


def messages_of(turns: Sequence[Turn]) -> list[ChatMessage]:
    messages: list[ChatMessage] = []
    for turn in turns:
        said, reply = turn.attributed(turn.said), without_citations(turn.reply)
        messages += turn.given or (ChatMessage("user", said), ChatMessage("assistant", reply))
    return messages


def latest(turns: Sequence[Turn], room: int, count: Count) -> list[Turn]:
    """Whole turns, so that what is kept never starts on an answer or parts a tool call from its result."""
    known: dict[int, int] = {}

    def size(some: list[Turn]) -> int:
        known.update({id(turn): request_tokens(messages_of([turn]), count) for turn in some if id(turn) not in known})
        return sum(known[id(turn)] for turn in some)

    return last_fitting(turns, room, size)


def shrunk(messages: Sequence[ChatMessage], room: int, count: Count) -> list[ChatMessage]:
    """All of the messages, the longest clipped until they fit; or none. A tool call's arguments are never cut."""
    room -= request_tokens([replace(message, content="") for message in messages], count)
    result, shortest_first = list(messages), sorted(range(len(messages)), key=lambda at: count(messages[at].content))
    for done, at in enumerate(shortest_first):
        share = room // (len(messages) - done)
        if share < min(count(messages[at].content), _LEAST_CLIPPED):
            return []
        result[at] = replace(messages[at], content=clip(messages[at].content, share, count))
        room -= count(result[at].content)
    return result
