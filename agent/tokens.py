"""The size of a request, and text cut to a size. Each takes a tokenizer's count in place of the estimate."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ..wiki.errors import WikimemError

Count = Callable[[str], int]

MESSAGE_OVERHEAD = 8  # a chat template's marks around each message, and its share of those that open the reply
CLIPPED = " […]"
_LONGEST_TOKEN = 16  # characters, on average; it bounds the work on a huge text

_WORD = re.compile(r" ?[A-Z]?(?![a-z]{17})[a-z]{1,4}")  # a longer run of letters is no word
_SPACE_THAT_MERGES = re.compile(r" (?=[!-/:-~\ub000-\ucfff])")


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)  # name, tool_calls, tool_call_id

    def as_dict(self) -> dict[str, Any]:
        return {"role": self.role, "content": self.content, **self.extra}


def count_tokens(text: str) -> int:
    """The estimate: a token for four letters of a word, and otherwise for each byte, which no tokenizer exceeds.

    Four characters a token would undercount Korean several times over.
    """
    rest = _WORD.sub("\n", text)
    return len(rest.encode(errors="replace")) - len(_SPACE_THAT_MERGES.findall(rest))


def request_tokens(messages: Iterable[ChatMessage], count: Count = count_tokens) -> int:
    return sum(count(m.content) + MESSAGE_OVERHEAD + (count(as_json(m.extra)) if m.extra else 0) for m in messages)


def as_json(value: object, what: str = "A message") -> str:
    """With spaces, as chat templates write tools and their calls."""
    try:
        return json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise WikimemError(f"{what} cannot be counted: {error}. Give plain dicts and lists.") from None


def clip(text: str, tokens: int, count: Count = count_tokens) -> str:
    """The text, or as much of its start as fits with a visible mark."""
    if len(text) <= _LONGEST_TOKEN * tokens and count(text) <= tokens:
        return text
    start = _longest_start(text, tokens, lambda start: count(start + CLIPPED))
    return start + CLIPPED if start else ""


def split(text: str, tokens: int, count: Count = count_tokens) -> list[str]:
    """Parts that each fit, and that join to the whole."""
    parts = []
    while text:
        parts.append(first_part(text, tokens, count))
        text = text[len(parts[-1]) :]
    return parts


def first_part(text: str, tokens: int, count: Count) -> str:
    """As much as fits, up to a gap between words if one is near; and one character at least."""
    part = _longest_start(text, tokens, count) or text[0]
    gap = max(part.rfind(" "), part.rfind("\n"))
    is_cut_in_a_word = len(part) < len(text) and gap > len(part) // 2
    return part[:gap] if is_cut_in_a_word and count(part[:gap]) <= tokens else part


def _longest_start(text: str, tokens: int, count: Count) -> str:
    low, high = 0, min(len(text), _LONGEST_TOKEN * max(tokens, 0))
    if high == len(text) and count(text) <= tokens:
        return text
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if count(text[:middle]) <= tokens else (low, middle - 1)
    return text[:low]
