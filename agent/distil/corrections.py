"""How likely is it that a message corrects a fact? People seldom say so: they just give the new value, amid chatter.

A logistic regression weighs what the two share and where they differ. It is fitted to data/corrections.txt.
"""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import numpy as np

from ...indexer.embedder import Embedder, Vectors
from .comparison import Comparison
from .logistic import fitted, probabilities

INVERSE_PENALTY = 1.0
# Groups this near stand for the other facts of one chat, unless they happen to be about the same thing.
_ONE_CHAT, _ONE_SUBJECT = 25, 0.7
_CODE = ("corrections", "comparison", "statements", "values", "labels", "frames", "cues")
_SOURCES = ("data/corrections.txt", *(f"{module}.py" for module in _CODE))
# Stand-ins for a chat's speakers, whose names tell a person from a firm.
_PEOPLE = frozenset(["marisol", "kwame", "tomasz", "leila", "ines", "rafael", "devi", "colm", "lena", "arjun"])


def likelihood(comparison: Comparison, embedder: Embedder) -> float:
    if not comparison.could_correct or comparison.is_about_another:
        return 0.0
    return probabilities(np.array([comparison.features()], dtype=np.float32), _weights(embedder))[0]


def examples(embedder: Embedder) -> Iterator[tuple[int, Comparison, bool]]:
    """The group of the newer message, its comparison with an older one, and whether it corrects that."""
    blocks = (files(__package__) / _SOURCES[0]).read_text(encoding="utf-8").strip().split("\n\n")[1:]
    lines = [
        (group, line[0] if at else "", line[2:] if at else line)
        for group, block in enumerate(blocks)
        for at, line in enumerate(block.split("\n"))
    ]
    vectors = embedder.passages([text for *_, text in lines])
    for (group, mark, text), vector in zip(lines, vectors, strict=True):
        similarities = vectors @ vector
        for (other_group, other_mark, other), similarity in zip(lines, similarities.tolist(), strict=True):
            is_kin = group == other_group
            if not mark or text == other or other_mark == mark == ">" or abs(group - other_group) > _ONE_CHAT:
                continue
            if not is_kin and (other_mark or similarity > _ONE_SUBJECT):
                continue
            comparison = Comparison(text, other, similarity, _PEOPLE)
            if comparison.could_correct:
                yield group, comparison, is_kin and (mark, other_mark) == (">", "")


@cache
def _weights(embedder: Embedder) -> Vectors:
    def rows() -> tuple[Vectors, list[bool]]:
        _, comparisons, labels = zip(*examples(embedder), strict=True)
        return np.array([comparison.features() for comparison in comparisons], dtype=np.float32), list(labels)

    return fitted(embedder, [(files(__package__) / name).read_bytes() for name in _SOURCES], rows, INVERSE_PENALTY)
