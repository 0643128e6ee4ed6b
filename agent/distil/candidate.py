"""What is proposed for the wiki, by extraction or by a model, before it is compared with what is there."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...wiki.facts import Source
from ..sources.message import Message


@dataclass(frozen=True)
class Candidate:
    text: str
    sources: tuple[Source, ...]
    topic: str | None = None
    topic_is_hint: bool = False  # a page that already covers the subject wins over it
    confirms: str | None = None
    replaces: str | None = None
    as_typed: bool = False  # a person chose these words, so only the same words are a restatement
    only_as_correction: bool = False  # too slight to keep, unless it turns out to make a fact untrue
    is_event: bool = False  # it happened once, and so corrects nothing
    shown: str | None = None  # what the fact that it confirms or replaces said when the model saw it


def typed(message: Message, origin: str, topic: str | None = None) -> Candidate:
    """A message that is to be kept word for word."""
    return Candidate(message.text, (message.source(origin),), topic, as_typed=True)


@dataclass(frozen=True)
class Batch:
    """One commit's worth."""

    candidates: list[Candidate]
    finished: list[int]  # positions of the messages that need not be read again
    refused: tuple[str, ...] = ()
    shown: Mapping[str, str] | None = None  # the texts of the facts that the model saw, by id; None with no model
