"""Gather each entity's facts from the index. No page holds a copy, which would go stale and clash in every merge."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from ...indexer.hit import Hit
from ...wiki.access import is_shown
from ...wiki.cards import Identity, Roster, identities
from ..distil.spotting import spotted
from ..reader import Reader
from ..workspace import Workspace


@dataclass(frozen=True)
class Card:
    name: str
    kind: str  # person, project or system
    team: str | None
    aliases: tuple[str, ...]
    path: str | None  # None for one that was noticed in the facts, and has no page yet
    facts: tuple[Hit, ...]  # newest first
    unsure: tuple[Hit, ...] = ()  # those that may be about a namesake
    personal: bool = False


class Gathering:
    """Of a whole wiki. It is worked out again only when a fact or a card has changed."""

    def __init__(self, facts: Sequence[Hit], written: list[Identity], *, personal: bool) -> None:
        self.facts, self.written, self._personal = facts, written, personal
        known = Roster(written)
        noticed = spotted(facts, with_speakers=not personal)
        new = [each for each in noticed if all(old.team not in (each.team, "") for old in known.called(each.title))]
        self.roster = Roster([*written, *new])
        self._sure, self._unsure = defaultdict[Identity, list[Hit]](list), defaultdict[Identity, list[Hit]](list)
        pages = {each.path: each for each in written}
        for fact in sorted(facts, key=said_order, reverse=True):
            sure, unsure = self.roster.named_by(fact.text, fact.path)
            for identity in sure or filter(None, [pages.get(fact.path)]):
                self._sure[identity].append(fact)
            for identity in unsure:
                self._unsure[identity].append(fact)

    def card(self, identity: Identity, hidden: frozenset[str]) -> Card | None:
        """None if the reader may not see it, or it has neither a page nor a fact."""
        facts, unsure = (
            tuple(replace(hit, personal=self._personal) for hit in part.get(identity, []) if is_shown(hit.path, hidden))
            for part in (self._sure, self._unsure)
        )
        if identity.team in hidden or not (identity.path or facts or unsure):
            return None
        team = identity.team or None
        return Card(identity.title, identity.kind, team, identity.aliases, identity.path, facts, unsure, self._personal)


_latest = WeakKeyDictionary[Workspace, Gathering]()


def gathered(reader: Reader, workspace: Workspace) -> tuple[Gathering, frozenset[str]]:
    """With the teams that are hidden from this reader there."""
    wiki, personal = workspace.wiki, workspace is not reader.shared
    facts, written = workspace.index.facts(reader.progress), identities(wiki.root, wiki.listing().stamps)
    known = _latest.get(workspace)
    if not (known and known.facts is facts and known.written == written):
        known = _latest[workspace] = Gathering(facts, written, personal=personal)
    return known, frozenset() if personal else reader.hidden


def cards(reader: Reader, name: str | None = None) -> list[Card]:
    """The wiki's, then the reader's own."""
    found: list[Card] = []
    for gathering, hidden in (gathered(reader, workspace) for workspace in reader.workspaces()):
        wanted = gathering.roster.identities if name is None else gathering.roster.called(name)
        found += filter(None, (gathering.card(each, hidden) for each in wanted))
    return sorted(found, key=lambda card: (card.personal, card.team or "", card.name.casefold()))


def said_order(hit: Hit) -> tuple[float, int]:
    return hit.time.timestamp() if hit.time else 0, hit.first_line
