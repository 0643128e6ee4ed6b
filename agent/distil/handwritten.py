"""Find the passage of a person's own page that a new fact may contradict. That page is never edited."""

from collections.abc import Sequence

from ...indexer.embedder import Vectors
from ...indexer.hit import Hit
from ...indexer.index import Index
from ...indexer.query import Scope
from ...indexer.reading import Progress
from ...wiki.text import sentences
from .candidate import Candidate
from .comparison import Comparison
from .corrections import likelihood
from .statements import shared_words, statement

_PASSAGES = 8
_LIKELY, _LIKELY_OF_NAMES = 0.6, 0.8


def contradicted_passages(
    candidates: Sequence[Candidate], vectors: Vectors, index: Index, scope: Scope, progress: Progress
) -> list[Hit | None]:
    near = index.prose_near([candidate.text for candidate in candidates], vectors, _PASSAGES, scope, progress)
    return [
        next((hit for hit in hits if _is_another(hit, candidate) and contradicts(candidate.text, hit, index)), None)
        for candidate, hits in zip(candidates, near, strict=True)
    ]


def contradicts(text: str, passage: Hit, index: Index) -> bool:
    said, heading = statement(text), passage.headings[-1] if passage.headings else ""
    # A page that gives the same values agrees, whatever else it mentions.
    if said.values and said.values <= statement(passage.text).values:
        return False
    # A page leaves a sentence's subject to the heading above it.
    own = [part.removeprefix("- ") for part in sentences(passage.text)]
    parts = [part for part in [*own, *(f"{heading} {part}" for part in own)] if len(shared_words(text, part)) > 1]
    if not parts:
        return False
    new, *others = index.embedder.passages([text, *parts])
    compared = (Comparison(text, part, float(new @ old)) for part, old in zip(parts, others, strict=True))
    bar = _LIKELY if said.values else _LIKELY_OF_NAMES
    return any(each.overrules or likelihood(each, index.embedder) >= bar for each in compared)


def _is_another(passage: Hit, candidate: Candidate) -> bool:
    """A note that lives in the wiki does not conflict with what is distilled from it."""
    return not any(passage.path.endswith(source.origin) for source in candidate.sources if source.origin)
