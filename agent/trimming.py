"""Choose the part of a history that fits. It works on any kind of message, so the adapters share it."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import TypeVar

M = TypeVar("M")
Count = Callable[[list[M]], int]  # of a whole list, since a request may cost more than its messages


def first_fitting(messages: Sequence[M], room: int, count: Count[M]) -> list[M]:
    return list(messages[: _most(len(messages), room, lambda size: count(list(messages[:size])))])


def last_fitting(
    messages: Sequence[M],
    room: int,
    count: Count[M],
    *,
    pinned: Callable[[M], bool] = lambda _: False,
    may_start: Callable[[M], bool] = lambda _: True,
) -> list[M]:
    """The longest ending that fits and opens on a message that `may_start`. A `pinned` first message always stays."""
    head = [message for message in messages[:1] if pinned(message)]
    rest, room = messages[len(head) :], max(0, room - count(head)) if head else room
    size = _most(len(rest), room, lambda size: count(list(rest[-size:])))
    start = next((at for at in range(len(rest) - size, len(rest)) if may_start(rest[at])), len(rest))
    return [*head, *rest[start:]]


def _most(length: int, room: int, cost: Callable[[int], int]) -> int:
    """Doubles before it bisects, so that the work follows what is kept and not the length of the history."""
    high = 1
    while high < length and cost(high) <= room:
        high *= 2
    return high // 2 + bisect_right(range(high // 2 + 1, min(high, length) + 1), room, key=cost)
