"""A proposal as a reviewer sees it, read from the difference that it makes to the pages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from ..edition import Edition
from ..facts import Fact, Source
from ..repository import Files
from .standing import Standing, standings

Action = Literal["add", "replace", "record", "confirm", "retire", "restore", "move", "reword", "remove"]
Outcome = Literal["merged", "refused", "withdrawn", "open"]  # withdrawn: another proposal holds its facts
NEW: tuple[Action, ...] = ("add", "replace", "record")


@dataclass(frozen=True)
class ProposedFact:
    id: str
    action: Action  # "record" goes straight to History, since something newer is known
    text: str
    path: str
    line: int
    sources: tuple[Source, ...]  # of a confirmed fact, the new ones
    old: tuple[Fact, ...] = ()  # what it replaces, or itself as it was
    clash: str = ""


@dataclass(frozen=True)
class Proposal:
    id: str
    team: str | None
    title: str
    branch: str
    created: datetime
    facts: tuple[ProposedFact, ...]
    pages: tuple[str, ...]
    clashes: tuple[str, ...] = ()
    reviewed: bool = False  # and so closed to later facts
    url: str | None = None  # of its pull request
    queued: bool = False  # it is yet to be pushed


@dataclass(frozen=True)
class Decision:
    """What became of a proposal. It stays open if only some of its facts were refused."""

    proposal: str
    outcome: Outcome
    by: str
    approved: tuple[str, ...] = ()  # ids of facts
    refused: tuple[str, ...] = ()


def proposed_facts(before: Files, after: Files, prefix: str) -> list[ProposedFact]:
    old, new = standings(Edition(before)), standings(Edition(after))

    def inside(fact: Fact) -> Fact:
        return replace(fact, path=fact.path.removeprefix(prefix))

    return [
        ProposedFact(
            fact.id,
            action,
            fact.text,
            inside(fact).path,
            standing.entry.block.first,
            sources,
            tuple(map(inside, others)),
        )
        for action, standing, sources, others in _differences(old, new)
        for fact in [standing.fact]
    ]


def _differences(
    old: dict[str, Standing], new: dict[str, Standing]
) -> Iterator[tuple[Action, Standing, tuple[Source, ...], list[Fact]]]:
    replaced: dict[str | None, list[Fact]] = {}
    for id_, standing in new.items():
        replaced.setdefault(standing.fact.replaced_by, []).append(old.get(id_, standing).fact)
    for id_, standing in new.items():
        fact, was = standing.fact, old[id_].fact if id_ in old else None
        if not was:
            action: Action = "record" if fact.outdated else "replace" if id_ in replaced else "add"
            yield action, standing, fact.sources, replaced.get(id_, [])
        elif fact.outdated != was.outdated:
            if fact.replaced_by in old or fact.replaced_by not in new:  # or else it is shown beside its successor
                yield "retire" if fact.outdated else "restore", standing, fact.sources, []
        elif (fact.path, fact.text) != (was.path, was.text):
            yield "move" if fact.text == was.text else "reword", standing, fact.sources, [was]
        elif added := fact.sources[len(was.sources) :]:
            yield "confirm", standing, added, []
    yield from (("remove", standing, standing.fact.sources, []) for id_, standing in old.items() if id_ not in new)
