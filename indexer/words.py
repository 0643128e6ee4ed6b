"""Match a question with a passage word by word, by meaning.

One vector for a whole passage blurs its details. The same pass of the model also gives a vector for each word, and
less the passage's mean, that says what the word adds: "chair" lies near "의자" whatever the sentence. One bit a
dimension is enough to keep of it.
"""

from collections.abc import Sequence

import numpy as np

from .models.output import Output, Vectors
from .terms import content_spans

# The mean size of a unit vector's coordinate is this over the root of its dimension; signs are scaled by it.
_MEAN_SIZE = 0.8
_ROWS_AT_ONCE = 256  # so that the unpacked bits stay in the processor's cache
_MOST_PRODUCTS = 2**18  # OpenBLAS shares out a larger product, and its threads then spin on cores that others need


def word_vectors(text: str, output: Output) -> Vectors | None:
    """One row for each word that carries meaning."""
    if output.tokens is None or not (spans := content_spans(text)):
        return None
    words, tokens = np.array(spans), np.array(output.spans)
    word_of = np.searchsorted(words[:, 0], tokens[:, 1] - 1, side="right") - 1
    inside = (word_of >= 0) & (tokens[:, 0] < words[word_of, 1]) & (tokens[:, 0] < tokens[:, 1])
    if not inside.any():
        return None
    _, starts, lengths = np.unique(word_of[inside], return_index=True, return_counts=True)
    sums = np.add.reduceat(output.tokens[inside], starts)
    return np.asarray(sums / lengths[:, None] - output.tokens.mean(axis=0), dtype=np.float32)


def packed(vectors: Vectors | None) -> bytes:
    return b"" if vectors is None else np.packbits(vectors > 0, axis=1).tobytes()


def matches(question: Vectors, passages: Sequence[bytes]) -> Vectors:
    """For each passage, the cosine of each question word to its nearest word there, averaged by the words' lengths."""
    dimension = question.shape[1]
    width = -(-dimension // 8)
    bits = np.frombuffer(b"".join(passages), np.uint8).reshape(-1, width)
    products = np.empty((len(bits), len(question)), np.float32)
    rows = min(_ROWS_AT_ONCE, max(1, _MOST_PRODUCTS // question.size))
    for at in range(0, len(bits), rows):
        ones = np.unpackbits(bits[at : at + rows], axis=1, count=dimension).astype(np.float32)
        np.matmul(ones, question.T, out=products[at : at + rows])
    starts = np.cumsum([0, *(len(passage) // width for passage in passages[:-1])])
    with_signs = 2 * np.maximum.reduceat(products, starts).sum(axis=1) - question.sum()
    scale = np.linalg.norm(question, axis=1).sum() * np.sqrt(dimension) * _MEAN_SIZE
    return np.asarray(with_signs / (scale or 1), dtype=np.float32)
