"""What a question gets."""

from dataclasses import dataclass, field
from typing import Any

from ...indexer.hit import Hit


@dataclass(frozen=True)
class Answer:
    text: str
    found: bool
    citations: list[Hit] = field(default_factory=list)  # [1] in the text is the first
    tokens: dict[str, int] = field(default_factory=dict)  # the parts add up to the whole input
    model: str | None = None  # None where the answer was put together without a chat model
    budget: int = 0  # the limit on that input
    left_out: tuple[str, ...] = ()  # a sentence for each thing that was clipped or did not fit


@dataclass(frozen=True)
class Recall:
    """What memory holds on a question, for a prompt of the caller's own."""

    text: str
    citations: list[Hit]  # [1] in the text is the first
    tokens: dict[str, int]
    budget: int
    left_out: tuple[str, ...]


@dataclass(frozen=True)
class Prepared:
    """A request that fits the budget, for a model call of the caller's own."""

    messages: list[dict[str, Any]]
    citations: list[Hit]  # [1] in the messages is the first
    tokens: dict[str, int]
    budget: int
    left_out: tuple[str, ...]
