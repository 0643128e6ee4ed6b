"""Does a passage answer the question at all? Unlike a score, a fit owes nothing to the other passages found."""

import numpy as np

from .embedder import Vectors

# Set for the default embedder: the least fit at which a passage is worth showing a model, and worth quoting.
RELATED = 0.3
FITS = 0.48

_KEYWORDS = 0.8
# In a large wiki something always matches by chance, and a word that it never uses is probably a subject that it lacks.
_CHANCE, _UNKNOWN_WORDS = 0.1, 0.7
_SMALL, _LARGE = 100, 5000


def fit(cosines: Vectors, coverage: Vectors) -> Vectors:
    return np.asarray(cosines + _KEYWORDS * np.minimum(coverage, 1), dtype=np.float32)


def doubt(unknown: float, passages: int) -> float:
    """What to take off the fit of a passage in the question's language, given how many such passages there are."""
    size = np.interp(np.log1p(passages), np.log([_SMALL, _LARGE]), [0, 1])
    return float(size * (_CHANCE + _UNKNOWN_WORDS * unknown))
