"""Settle each candidate against a team's facts: new, a restatement, or a replacement."""

from collections.abc import Sequence

import numpy as np

from ...indexer.embedder import Vectors
from ...indexer.index import Index
from ...wiki.draft import Draft
from ...wiki.facts import Fact, Source, last_said
from .candidate import Candidate
from .comparison import overrules, repeats
from .topics import Filer

_NEIGHBOURS = 20
_CLEAR_LEAD = 0.1


class TeamFacts:
    """One team's facts, outdated ones included, searchable by meaning."""

    def __init__(self, facts: Sequence[Fact], folder: str, index: Index) -> None:
        own = [fact for fact in facts if fact.path.startswith(folder) and (folder or "/" not in fact.path)]
        self.ids = [fact.id for fact in own]
        self._vectors = index.vectors_of([fact.text for fact in own])

    def add(self, fact_id: str, vector: Vectors) -> None:
        self._vectors = np.vstack([self._vectors, vector]) if self.ids else vector[None]
        self.ids.append(fact_id)

    def nearest(self, vectors: Vectors, limit: int) -> list[tuple[str, float]]:
        """By similarity to whichever of the vectors is closest."""
        if not self.ids:
            return []
        similarities = (self._vectors @ vectors.T).max(axis=1)
        return [(self.ids[at], float(similarities[at])) for at in np.argsort(-similarities, kind="stable")[:limit]]


class Reconciler:
    def __init__(self, draft: Draft, team: TeamFacts, filer: Filer) -> None:
        self._draft, self._team, self._filer = draft, team, filer

    def settle(self, candidate: Candidate, vector: Vectors) -> Fact:
        """The fact that now holds what the candidate says."""
        near = [(self._draft.facts[id_], score) for id_, score in self._team.nearest(vector[None], _NEIGHBOURS)]
        if same := self._restated(candidate, [fact for fact, _ in near]):
            return self._draft.confirm(same.id, candidate.sources)
        current = [(fact, similarity) for fact, similarity in near if not fact.outdated]
        rival = self._current(candidate.replaces) or self._rival(candidate, current)
        if rival and not (candidate.topic and not candidate.topic_is_hint and not candidate.replaces):
            path, title = rival.path, ""
        else:
            place = self._filer.place(candidate, vector, current[0] if current else None)
            path, title = place.path, place.title
        fact = self._draft.add(candidate.text, candidate.sources, path, title)
        self._team.add(fact.id, vector)
        if rival and _is_older(candidate.sources, rival):
            return self._draft.retire(fact.id, by=rival.id)
        if rival:
            self._draft.retire(rival.id, by=fact.id)
        return fact

    def _restated(self, candidate: Candidate, near: list[Fact]) -> Fact | None:
        if candidate.confirms in self._draft.facts:
            return self._draft.facts[candidate.confirms]
        for fact in sorted(near, key=lambda fact: fact.outdated):
            if not repeats(candidate.text, fact.text) or fact.id == candidate.replaces:
                continue
            # Said again after it was replaced, an outdated fact is a change back.
            successor = self._draft.facts.get(fact.replaced_by or "")
            if not fact.outdated or (successor and _is_older(candidate.sources, successor)):
                return fact
        return None

    def _current(self, fact_id: str | None) -> Fact | None:
        """The fact, or whatever has replaced it since the model saw it."""
        fact = self._draft.facts.get(fact_id or "")
        for _ in self._draft.facts:  # bounded, since a hand edit can make a loop
            if not fact or not fact.outdated:
                return fact
            fact = self._draft.facts.get(fact.replaced_by or "")
        return None

    def _rival(self, candidate: Candidate, current: list[tuple[Fact, float]]) -> Fact | None:
        """The one fact that cannot be true together with the candidate. If two might be, both stay."""
        scores = []
        for fact, similarity in current:
            if set(fact.sources) & set(candidate.sources):
                continue  # one message does not correct itself
            older = _is_older(candidate.sources, fact)
            new, old = (fact.text, candidate.text) if older else (candidate.text, fact.text)
            if score := overrules(new, old, similarity):
                scores.append((score, fact))
        scores.sort(key=lambda pair: -pair[0])
        if not scores or (len(scores) > 1 and scores[0][0] - scores[1][0] < _CLEAR_LEAD):
            return None
        return scores[0][1]


def _is_older(sources: tuple[Source, ...], fact: Fact) -> bool:
    """The time it was said decides. Where that is equal or unknown, the later write is the newer."""
    ours, theirs = last_said(sources), last_said(fact.sources)
    return bool(ours and theirs and ours.time and theirs.time and ours.time < theirs.time)
