"""Personal memory also keeps who the person is (the profile), and what happened to them (episodes)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files

import numpy as np

from ...indexer.embedder import Embedder, Vectors
from ...wiki.text import shorten
from ..sources.message import Conversation
from . import classifier, cues
from .candidate import Candidate
from .dates import resolved, unmarked
from .extraction import FACT_LENGTH, durable_part, sayable
from .logistic import fitted, probabilities
from .spotting import introduces

PROFILE, EPISODES = "Profile", "Episodes"
_INVERSE_PENALTY = 10.0
_LIKELY = 0.6  # above even odds, since the profile goes into every request


def extract_personal(chat: Conversation, positions: Sequence[int], embedder: Embedder) -> list[Candidate]:
    """A sentence at a time, since one message may tell both who the person is and what happened."""
    candidates = []
    for message in (chat.messages[at] for at in positions):
        parts = sayable(message)
        topics = topics_of(parts, embedder)
        kept = [(part, topic) for part, topic in zip(parts, topics, strict=True) if topic or introduces(part)]
        rest = replace(message, text="\n".join(part for part in parts if part not in dict(kept)))
        for text, topic in [*kept, (durable_part(rest, embedder), None)]:
            if text:
                said = resolved(shorten(text, FACT_LENGTH), message.time)
                candidates.append(Candidate(said, (message.source(chat.origin, text),), topic))
    return candidates


def filed(candidates: Sequence[Candidate], embedder: Embedder) -> list[Candidate]:
    """Those that name no topic go to the profile or the episodes, if they belong there."""
    topics = iter(topics_of([unmarked(each.text) for each in candidates if not each.topic], embedder))
    placed = [replace(each, topic=each.topic or next(topics)) for each in candidates]
    return [replace(each, is_event=(each.topic or "").title() == EPISODES) for each in placed]


def topics_of(sentences: Sequence[str], embedder: Embedder) -> list[str | None]:
    if not sentences:
        return []
    rows = classifier.features(sentences, embedder)
    profile, episode = (probabilities(rows, _weights(embedder, kind)) for kind in ("profile", "episode"))
    return [
        None if max(scores) < _LIKELY else (PROFILE, EPISODES)[int(np.argmax(scores))]
        for scores in zip(profile, episode, strict=True)
    ]


def examples() -> tuple[list[str], list[str]]:
    """With some of a team's facts, which are about neither."""
    rows, kind = [], ""
    for line in (files(__package__) / "data" / "personal.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif not line.startswith("#"):
            rows.append((line, kind))
    facts = [text for text, keep in zip(*classifier.examples(), strict=True) if keep]
    rows += [(text, "other") for text in facts[::12] if not cues.FIRST_PERSON.search(text)]
    return [text for text, _ in rows], [kind for _, kind in rows]


@cache
def _weights(embedder: Embedder, kind: str) -> Vectors:
    texts, kinds = examples()
    labels = [each == kind for each in kinds]
    recipe = (texts, labels, classifier.fingerprint(texts))
    return fitted(embedder, recipe, lambda: (classifier.features(texts, embedder), labels), _INVERSE_PENALTY)
