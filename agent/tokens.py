"""The size of a request, estimated. Four characters a token would undercount Korean several times over."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

MESSAGE_OVERHEAD = 6  # a chat template's marks around each message
CLIPPED = " […]"

_PIECE = re.compile(r"(?P<word> ?[A-Z]?[a-z]{1,20})|(?P<hangul> ?[가-힣]+)|(?P<other> ?[^\s\d]|.)", re.S)


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["system", "user", "assistant"]
    content: str


def count_tokens(text: str) -> int:
    total = 0
    for piece in _PIECE.finditer(text):
        size = len(piece[0].lstrip(" ")) or 1
        if piece["word"]:
            total += math.ceil(size / 5)
        elif piece["hangul"]:
            total += math.ceil(size * 1.5)
        else:
            total += max(1, min(3, len(piece[0][-1].encode(errors="replace")) - (piece[0][-1] in "’“”…–—")))
    return total


def request_tokens(messages: Iterable[ChatMessage]) -> int:
    return sum(count_tokens(message.content) + MESSAGE_OVERHEAD for message in messages)


def clip(text: str, tokens: int) -> str:
    """The text, or as much of its start as fits with a visible mark."""
    if count_tokens(text) <= tokens:
        return text
    start = _longest_start(text, tokens - count_tokens(CLIPPED))
    return start + CLIPPED if start else ""


def split(text: str, tokens: int) -> list[str]:
    """Parts that each fit, and that join to the whole."""
    parts = []
    while text:
        part = _longest_start(text, tokens) or text[0]
        gap = max(part.rfind(" "), part.rfind("\n"))
        parts.append(part[:gap] if len(part) < len(text) and gap > len(part) // 2 else part)
        text = text[len(parts[-1]) :]
    return parts


def _longest_start(text: str, tokens: int) -> str:
    low, high = 0, min(len(text), 6 * max(tokens, 0))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if count_tokens(text[:middle]) <= tokens else (low, middle - 1)
    return text[:low]
