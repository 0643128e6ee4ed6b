"""Which passages a question is answered from, and in what order."""

from dataclasses import replace

from ...indexer.fit import FITS, RELATED
from ...indexer.hit import Hit
from ...indexer.query import Query, Scope
from ..distil.comparison import Comparison, first_names
from ..reader import Reader
from .intent import followed_up
from .threads import Thread

_PASSAGES = 10


def recall(reader: Reader, question: str, thread: Thread, scope: Scope, *, rerank: bool) -> list[Hit]:
    query = Query(question, _PASSAGES, scope, followed_up(question, thread.turns))
    search = reader.search_reranked if rerank else reader.search
    hits = search(query)
    if not any(hit.fit >= FITS for hit in hits) and reader.shared.index.is_filling:
        # Keywords alone cannot show that the wiki has no answer.
        reader.shared.index.refresh(reader.progress)
        hits = search(query)
    return _newer_first(reader, [hit for hit in hits if hit.fit >= RELATED])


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
            return [replace(hits[at], score=best.score, fit=best.fit), *hits[:at], *hits[at + 1 :]]
    return hits
