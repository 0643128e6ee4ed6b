"""What a question gets."""

from dataclasses import dataclass, field

from ...indexer.hit import Hit


@dataclass(frozen=True)
class Answer:
    text: str
    found: bool
    citations: list[Hit] = field(default_factory=list)  # [1] in the text is the first
    tokens: dict[str, int] = field(default_factory=dict)  # the parts add up to the whole input
    model: str | None = None  # None where the answer was put together without a chat model
