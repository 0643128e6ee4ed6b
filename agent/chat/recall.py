"""Which passages a question is answered from, and in what order."""

from dataclasses import replace

from ...indexer.fit import FITS, RELATED
from ...indexer.hit import Hit
from ...indexer.query import Query, Scope
from ...wiki.names import team_of
from ..distil.comparison import Comparison
from ..distil.corrections import likelihood
from ..distil.handwritten import contradicts
from ..distil.statements import first_names
from ..entities.gathering import said_order
from ..reader import Reader
from .intent import followed_up
from .packing import Found
from .quoting import NEARLY_AS_GOOD
from .standing import cards_for, profile_of, without_namesakes
from .threads import Thread

_PASSAGES = 10
_MOST_CORRECTIONS = 3
_LIKELY = 0.5


def gather(reader: Reader, question: str, thread: Thread, scope: Scope, *, rerank: bool) -> Found:
    passages = recall(reader, question, thread, scope, rerank=rerank)
    if cards := cards_for(reader, question, scope):
        passages = without_namesakes(reader, question, passages)
    return Found(passages, profile_of(reader), cards)


def recall(reader: Reader, question: str, thread: Thread, scope: Scope, *, rerank: bool) -> list[Hit]:
    query = Query(question, _PASSAGES, scope, followed_up(question, thread.turns))
    search = reader.search_reranked if rerank else reader.search
    hits = search(query)
    if not any(hit.fit >= FITS for hit in hits) and reader.shared.index.is_filling:
        # Keywords alone cannot show that the wiki has no answer.
        reader.shared.index.refresh(reader.progress)
        hits = search(query)
    return _newer_first(reader, [hit for hit in hits if hit.fit >= RELATED], scope)


def _newer_first(reader: Reader, hits: list[Hit], scope: Scope) -> list[Hit]:
    """A later fact that may conflict with the best hit takes that hit's score, and goes before it."""
    if not hits:
        return hits
    for _ in range(_MOST_CORRECTIONS):
        find = _newer_than_fact if hits[0].fact else _newer_than_pages
        if not (newer := find(reader, hits, scope)):
            break
        others = [hit for hit in hits if (hit.fact, hit.personal) != (newer.fact, newer.personal)]
        hits = [replace(newer, score=hits[0].score, fit=max(newer.fit, hits[0].fit)), *others]
    return hits


def _newer_than_pages(reader: Reader, hits: list[Hit], scope: Scope) -> Hit | None:
    """A handbook says one thing in several places, so the passage that was marked need not be the best one."""
    leading = [hit for hit in hits if hit.score >= NEARLY_AS_GOOD**2 * hits[0].score]
    for passage in (hit for hit in hits if not hit.fact):
        index = reader.workspace(passage.personal).index
        marked = [
            fact
            for fact in reader.doubting(passage, scope)
            if passage is hits[0] or any(fact.fact == hit.fact for hit in leading)
            if contradicts(fact.text, passage, index)  # the mark names a page, and this may be another part of it
        ]
        if marked:
            return max(marked, key=said_order)
    return None


def _newer_than_fact(reader: Reader, hits: list[Hit], scope: Scope) -> Hit | None:
    best, *others = hits
    index = reader.workspace(best.personal).index
    marked = reader.doubting(best, scope)
    later = (
        hit
        for hit in [*marked, *others]
        if hit.fact and hit.personal == best.personal and said_order(hit) > said_order(best)
    )
    people = first_names({hit.speaker for hit in [best, *marked, *others]})
    for hit in sorted(later, key=said_order, reverse=True):
        if team_of(hit.path) == team_of(best.path):
            new, old = index.vectors_of([hit.text, best.text])
            comparison = Comparison(hit.text, best.text, float(new @ old), people)
            if comparison.is_rival or likelihood(comparison, index.embedder) >= _LIKELY:
                return hit
    return None
