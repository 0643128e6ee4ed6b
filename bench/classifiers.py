"""Fit the classifiers as wikimem does, and score each on examples that it was not fitted to."""

import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wikimem.agent.distil import classifier, corrections, logistic, personal
from wikimem.indexer.embedder import Vectors, shared_embedder
from wikimem.wiki.settings import Settings

_FOLDS = 5


def held_out(rows: Vectors, labels: Sequence[bool], groups: Sequence[int], inverse_penalty: float) -> Vectors:
    scores, folds = np.zeros(len(rows), np.float32), np.array(groups) % _FOLDS
    for fold in range(_FOLDS):
        weights = logistic.fit(rows[folds != fold], np.array(labels)[folds != fold].tolist(), inverse_penalty)
        scores[folds == fold] = logistic.probabilities(rows[folds == fold], weights)
    return scores


def show(name: str, scores: Vectors, labels: Sequence[bool]) -> None:
    truth = np.array(labels)
    print(f"{name}: {truth.sum()} of {len(truth)} examples")
    for threshold in (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95):
        taken = scores >= threshold
        print(f"  at {threshold}: recall {taken[truth].mean():.0%}, precision {truth[taken].mean():.0%}")


def main(model: str = Settings().embedder) -> None:
    embedder = shared_embedder(model, Path())
    texts, labels = classifier.examples()
    rows = classifier.features(texts, embedder)
    show("worth keeping", held_out(rows, labels, range(len(texts)), classifier.INVERSE_PENALTY), labels)
    groups, comparisons, truths = zip(*corrections.examples(embedder), strict=True)
    rows = np.array([comparison.features() for comparison in comparisons], dtype=np.float32)
    show("corrections", held_out(rows, truths, groups, corrections.INVERSE_PENALTY), truths)
    for kind, sentences in tomllib.loads(Path(__file__).with_name("personal.toml").read_text(encoding="utf-8")).items():
        right = sum((topic or "Neither") == kind for topic in personal.topics_of(sentences, embedder))
        print(f"personal memory, {kind}: {right} of {len(sentences)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
