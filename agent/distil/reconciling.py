"""Settle each candidate against a team's facts: new, a restatement, or a replacement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...indexer.embedder import Vectors
from ...indexer.hit import Hit
from ...indexer.index import Index
from ...wiki.draft import Draft
from ...wiki.facts import Fact, Source, last_said
from ...wiki.names import in_team
from .candidate import Candidate
from .comparison import Comparison
from .corrections import likelihood
from .self_corrections import corrected, only_adds
from .statements import first_names, repeats, same_words, shared_words
from .subjects import Subjects
from .topics import Filer, Place, is_instructions

_NEIGHBOURS = 20
_CLEAR_LEAD = 0.1
_LINKED_NEIGHBOURS, _RELATED = 3, 0.35
# That a statement corrects a fact. One that speaks of a change corrects something, so only which fact is in doubt.
_SURE, _SURE_OF_A_CHANGE, _SURE_OF_ANOTHER_WORDING, _POSSIBLE = 0.75, 0.7, 0.9, 0.5


@dataclass(frozen=True)
class _Compared:
    fact: Fact
    comparison: Comparison
    likelihood: float

    @property
    def rank(self) -> float:
        return self.comparison.closeness + self.likelihood

    @property
    def overrules(self) -> bool:
        unannounced = _SURE_OF_ANOTHER_WORDING if self.comparison.each_says_more else _SURE
        bar = _SURE_OF_A_CHANGE if self.comparison.new.names_a_change else unannounced
        return self.comparison.overrules or (self.likelihood >= bar and not self.comparison.is_parallel)

    @property
    def may_conflict(self) -> bool:
        return self.likelihood >= _POSSIBLE or self.comparison.may_conflict


class TeamFacts:
    """One team's facts, outdated ones included, searchable by meaning."""

    def __init__(self, facts: Sequence[Fact], folder: str, index: Index) -> None:
        own = [fact for fact in facts if in_team(fact.path, folder)]
        self.embedder = index.embedder
        self.ids = [fact.id for fact in own]
        self._vectors = index.vectors_of([fact.text for fact in own])

    def add(self, fact_id: str, vector: Vectors) -> None:
        if len(self.ids) == len(self._vectors):  # room is doubled, or a long run would copy them all for each fact
            self._vectors = np.resize(self._vectors if self.ids else vector, (2 * len(self.ids) + 1, len(vector)))
        self._vectors[len(self.ids)] = vector
        self.ids.append(fact_id)

    def nearest(self, vectors: Vectors, limit: int) -> list[tuple[str, float]]:
        """By similarity to whichever of the vectors is closest."""
        if not self.ids:
            return []
        similarities = (self._vectors[: len(self.ids)] @ vectors.T).max(axis=1)
        near = np.flatnonzero(similarities >= np.sort(similarities)[-limit:][0])
        near = near[np.argsort(-similarities[near], kind="stable")[:limit]]
        return [(self.ids[at], float(similarities[at])) for at in near]


class Reconciler:
    def __init__(
        self,
        draft: Draft,
        team: TeamFacts,
        filer: Filer,
        candidates: Sequence[Candidate],
        events: str | None = None,
        may_retire: Mapping[str, str] | None = None,
        *,
        is_personal: bool = False,
    ) -> None:
        """Nothing corrects what is on the page `events`.

        Of the facts that exist, only those that still have their text in `may_retire` go to History.
        """
        self._protected = {
            id_ for id_, fact in draft.facts.items() if may_retire is not None and may_retire.get(id_) != fact.text
        }
        self._is_personal = is_personal
        self._draft, self._team, self._filer, self._events = draft, team, filer, events
        sources = [*(draft.facts[id_].sources for id_ in team.ids), *(candidate.sources for candidate in candidates)]
        self._people = first_names({source.speaker for some in sources for source in some})
        unfiled = (draft.facts[id_].text for id_ in team.ids if filer.is_general(draft.facts[id_].path))
        self._subjects = Subjects([*unfiled, *(candidate.text for candidate in candidates)], self._people)

    def settle(self, candidate: Candidate, vector: Vectors, contradicted: Hit | None) -> Fact | None:
        """The fact that now holds what the candidate says; None if it is not kept."""
        if (edited := self._edited_since_shown(candidate)) and candidate.confirms:
            candidate = replace(candidate, confirms=None, text=candidate.shown or candidate.text)
            vector = self._team.embedder.passages([candidate.text])[0]
        if candidate.as_typed:
            self._draft.lift_forgotten(candidate.text)
        elif self._draft.is_forgotten(candidate.text, candidate.sources):
            return None
        near = [(self._draft.facts[id_], score) for id_, score in self._team.nearest(vector[None], _NEIGHBOURS)]
        compared = [] if candidate.is_event else self._compared(candidate, near)
        reminded = (each.fact for each in compared if each.comparison.reminds and not candidate.as_typed)
        if same := self._restated(candidate, [fact for fact, _ in near]) or next(reminded, None):
            return self._draft.confirm(same.id, candidate.sources)
        rival = None if edited else self._current(candidate.replaces) or self._rival(candidate, compared)
        if candidate.only_as_correction and not rival:
            return None
        doubted = None if rival else edited or next((each.fact for each in compared if each.may_conflict), None)
        if rival and rival.id in self._protected and not _is_older(candidate.sources, rival):
            rival, doubted = None, rival  # a planted message may have had the model word it to that end
        current = [(fact, score) for fact, score in near if not fact.outdated]
        is_directed = candidate.topic and not (candidate.topic_is_hint or candidate.replaces)
        if (
            (beside := rival or doubted)
            and not is_directed
            and (candidate.as_typed or not is_instructions(beside.path))
        ):
            place = Place(beside.path)
        else:
            place = self._filer.place(candidate, vector, current, self._subjects)
        fact = self._draft.add(candidate.text, candidate.sources, place.path, place.title)
        self._team.add(fact.id, vector)
        self._link_related(fact, current)
        for card in self._filer.cards.named_by(fact.text, fact.path)[0]:
            self._draft.link(card.path or "", fact.path)
        if rival and _is_older(candidate.sources, rival):
            return self._file_in_history(fact, rival)
        if rival:
            self._draft.retire(rival.id, by=fact.id)
        elif doubted:
            self._draft.mark_conflict(fact.id, doubted.id)
        if contradicted:
            title = contradicted.headings[0] if contradicted.headings else ""
            self._draft.mark_passage_conflict(fact.id, contradicted.path, contradicted.headings, title)
        return fact

    def _edited_since_shown(self, candidate: Candidate) -> Fact | None:
        """The fact that the model named, if a person has rewritten it since. The model never judged the new words."""
        fact = self._draft.facts.get(candidate.confirms or candidate.replaces or "")
        return fact if fact and not fact.outdated and candidate.shown not in (None, fact.text) else None

    def _rival(self, candidate: Candidate, compared: list[_Compared]) -> Fact | None:
        if not self._is_personal:
            return _overruled(compared)
        by_wording = corrected(candidate.text, (each.fact for each in compared))
        return by_wording or (None if only_adds(candidate.text) else _overruled(compared))

    def _file_in_history(self, fact: Fact, successor: Fact) -> Fact:
        """A fact that was outdated before it was read was replaced by the next one said, not by today's."""
        own = (self._draft.facts[id_] for id_ in self._team.ids)
        predecessors = {other.replaced_by: other for other in own if other.replaced_by}
        while (before := predecessors.pop(successor.id, None)) and _is_older(fact.sources, before):
            successor = before
        return self._draft.retire(fact.id, by=successor.id)

    def _link_related(self, fact: Fact, near: list[tuple[Fact, float]]) -> None:
        """Two pages are related where a fact on one is about much the same as a fact on the other."""
        for other, similarity in near[:_LINKED_NEIGHBOURS]:
            if similarity < _RELATED or self._filer.is_general(fact.path) or self._filer.is_general(other.path):
                continue
            if other.path != fact.path and len(shared_words(fact.text, other.text)) > 1:
                self._draft.link(fact.path, other.path)
                self._draft.link(other.path, fact.path)

    def _restated(self, candidate: Candidate, near: list[Fact]) -> Fact | None:
        if candidate.confirms in self._draft.facts:
            return self._draft.facts[candidate.confirms]
        is_same = same_words if candidate.as_typed else repeats
        for fact in sorted(near, key=lambda fact: fact.outdated):
            if not is_same(candidate.text, fact.text) or fact.id == candidate.replaces:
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

    def _compared(self, candidate: Candidate, near: list[tuple[Fact, float]]) -> list[_Compared]:
        """Each current fact against the candidate, the closest first. One message does not correct itself."""
        compared = []
        for fact, similarity in near:
            if not (fact.outdated or fact.path == self._events or set(fact.sources) & set(candidate.sources)):
                new, old = (fact, candidate) if _is_older(candidate.sources, fact) else (candidate, fact)
                comparison = Comparison(new.text, old.text, similarity, self._people)
                compared.append(_Compared(fact, comparison, likelihood(comparison, self._team.embedder)))
        return sorted(compared, key=lambda each: -each.rank)


def _overruled(compared: list[_Compared]) -> Fact | None:
    """The one fact that cannot be true together with the candidate. If it might be either of two, both stay."""
    rivals = [each for each in compared if each.overrules]
    if not rivals or (len(rivals) > 1 and rivals[0].rank - rivals[1].rank < _CLEAR_LEAD):
        return None
    return rivals[0].fact


def _is_older(sources: tuple[Source, ...], fact: Fact) -> bool:
    """The time it was said decides. Where that is equal or unknown, the later write is the newer."""
    ours, theirs = last_said(sources), last_said(fact.sources)
    return bool(ours and theirs and ours.time and theirs.time and ours.time < theirs.time)
