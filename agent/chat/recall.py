"""Which passages a question is answered from, and in what order."""

from collections.abc import Collection
from dataclasses import replace

from ...indexer import ranking
from ...indexer.hit import Hit
from ..distil.comparison import Comparison, first_names
from ..reader import Reader
from .intent import is_follow_up
from .threads import Thread

_PASSAGES = 10


def recall(reader: Reader, question: str, thread: Thread, teams: Collection[str] | None) -> list[Hit]:
    if thread.turns and is_follow_up(question):
        hits = _in_context(reader, question, thread.turns[-1].said, teams)
    else:
        hits = reader.search(question, _PASSAGES, teams)
    return _newer_first(reader, [hit for hit in hits if hit.score >= ranking.RELATED])


def _in_context(reader: Reader, question: str, previous: str, teams: Collection[str] | None) -> list[Hit]:
    """Scored by the two together and by the follow-up alone, or the previous answer would simply win again."""
    alone = {replace(hit, score=0): hit.score for hit in reader.search(question, 10 * _PASSAGES, teams)}
    least = min(alone.values(), default=0.0)
    hits = [
        replace(hit, score=(hit.score + alone.get(replace(hit, score=0), least)) / 2)
        for hit in reader.search(f"{previous} {question}", 3 * _PASSAGES, teams)
    ]
    return sorted(hits, key=lambda hit: -hit.score)[:_PASSAGES]


def _newer_first(reader: Reader, hits: list[Hit]) -> list[Hit]:
    """Where a later fact on its page may conflict with the best hit, it takes that hit's score and goes before it."""
    if not hits or not (said := hits[0].time):
        return hits
    best = hits[0]
    later = [
        (hit.time, hit.first_line, at)
        for at, hit in enumerate(hits)
        if hit.time and (hit.path, hit.personal) == (best.path, best.personal)
        if (hit.time, hit.first_line) > (said, best.first_line)
    ]
    people = first_names({hit.speaker for hit in hits})
    for *_, at in sorted(later, reverse=True):
        new, old = reader.shared.index.vectors_of([hits[at].text, best.text])
        if Comparison(hits[at].text, best.text, float(new @ old), people).may_conflict:
            return [replace(hits[at], score=best.score), *hits[:at], *hits[at + 1 :]]
    return hits
