"""A note that is ingested again after an edit: the facts whose lines have changed or gone."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from ...wiki.facts import Fact
from ..sources.message import Conversation
from .candidate import Candidate
from .dates import unmarked
from .labels import labelled
from .statements import statement

_REWORDED, _SAME_LINE = 0.85, 0.55


def unsupported(note: Conversation, facts: Sequence[Fact]) -> list[Fact]:
    """The current facts that rested on this note alone, and that it no longer says."""
    ids, times = {message.id for message in note.messages}, {message.time for message in note.messages}
    return [
        fact
        for fact in facts
        if fact.sources and not fact.outdated
        # A file that is written afresh for each meeting keeps its name, but not its date.
        if all(s.origin == note.origin and s.time in times for s in fact.sources)
        if not any(source.message in ids for source in fact.sources)
        if not any(_still_says(message.text, fact) for message in note.messages)
    ]


def as_revisions(candidates: Sequence[Candidate], gone: Sequence[Fact]) -> list[Candidate]:
    """A candidate whose line is most like one that has gone replaces that line's fact."""
    pairs = [
        (_likeness(candidate.sources[0].quote, fact.sources[0].quote), at, fact.id)
        for at, candidate in enumerate(candidates)
        for fact in gone
        if not (candidate.replaces or candidate.confirms) and unmarked(candidate.text) != unmarked(fact.text)
    ]
    revised, taken = list(candidates), set()
    for likeness, at, fact_id in sorted(pairs, reverse=True):
        if likeness >= _SAME_LINE and not revised[at].replaces and fact_id not in taken:
            revised[at] = replace(revised[at], replaces=fact_id)
            taken.add(fact_id)
    return revised


def _still_says(line: str, fact: Fact) -> bool:
    """The fact's own words are there, or its line has only had a slip mended."""
    if unmarked(fact.text) in line:
        return True
    if _likeness(line, fact.sources[0].quote) < _REWORDED:
        return False
    if labelled(line).own(labelled(fact.sources[0].quote)):  # KE902 for KE901 is no slip
        return False
    new, old = statement(line), statement(fact.sources[0].quote)
    same_words = len(new.words) == len(old.words) and all(
        _likeness(one, other) > 0.7 for one, other in zip(new.words, old.words, strict=True)
    )
    return same_words and (new.values, new.is_negative) == (old.values, old.is_negative)


def _likeness(one: str, other: str) -> float:
    matcher = SequenceMatcher(None, one.casefold(), other.casefold(), autojunk=False)
    return matcher.ratio() if matcher.real_quick_ratio() >= _SAME_LINE and matcher.quick_ratio() >= _SAME_LINE else 0
