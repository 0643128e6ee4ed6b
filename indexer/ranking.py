"""One score from meaning and keywords.

A fixed weight on BM25 loses to vectors alone on paraphrases, where a few stray words match. So keywords count in
proportion to how much of the question they cover. The score is absolute, not a rank: it can be compared between two
indexes, and tells when nothing fits.
"""

import math
from collections.abc import Collection, Mapping

_KEYWORD_WEIGHT = 0.8
# Set for the default embedder: the least score at which a passage is worth showing a model, and worth quoting.
RELATED = 0.3
FITS = 0.5


def term_weights(frequencies: Mapping[str, int], passages: int) -> dict[str, float]:
    """Each term's share of the question, by rarity. Unlike FTS5's, it stays positive on a tiny wiki."""
    rarity = {term: math.log(1 + (passages + 1) / (count + 1)) for term, count in frequencies.items()}
    total = sum(rarity.values())
    return {term: value / total for term, value in rarity.items()}


def score(similarity: float, terms: Collection[str], weights: Mapping[str, float], bm25_share: float) -> float:
    """`bm25_share` is the passage's BM25 over the best passage's."""
    coverage = sum(weight for term, weight in weights.items() if term in terms)
    return similarity + _KEYWORD_WEIGHT * coverage * (1 + bm25_share) / 2
