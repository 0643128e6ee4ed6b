"""Review, for one reader: only the proposals that they may read, and decisions only from a team's members."""

from collections.abc import Collection
from dataclasses import replace

from ..wiki.access import is_shown
from ..wiki.names import name_keys
from ..wiki.review import desk
from ..wiki.review.deciding import no_such_proposal
from ..wiki.review.proposal import Decision, Proposal
from . import syncing
from .reader import Reader


def proposals(reader: Reader, team: str | None = None) -> list[Proposal]:
    found = desk.proposals(reader.shared.wiki)
    return [each for each in found if (team is None or each.team in name_keys(team)) and _may_read(reader, each)]


def proposal(reader: Reader, name: str) -> Proposal:
    if not _may_read(reader, found := desk.proposal(reader.shared.wiki, name)):
        raise no_such_proposal(name)
    return found


def approve(
    reader: Reader,
    name: str,
    only: Collection[str] | None,
    refuse: Collection[str],
    *,
    override: bool,
    shown: Collection[str] | None = None,
) -> Decision:
    _require_reviewer(reader, name)
    return desk.approve(reader.shared.wiki, name, reader.name, only, refuse, override=override, shown=shown)


def reject(reader: Reader, name: str, only: Collection[str] | None) -> Decision:
    _require_reviewer(reader, name)
    return desk.reject(reader.shared.wiki, name, reader.name, only)


def sync(reader: Reader) -> syncing.Sync:
    done = syncing.sync(reader.shared, reader.progress)
    if not reader.hidden:
        return done
    # A note or a decision does not say whose it is.
    shown = tuple(each for each in done.proposals if _may_read(reader, each))
    return replace(done, decisions=(), notes=(), proposals=shown, update=reader.shown(done.update))


def _may_read(reader: Reader, found: Proposal) -> bool:
    hidden = reader.hidden
    return found.team not in hidden and all(is_shown(path, hidden) for path in found.pages)


def _require_reviewer(reader: Reader, name: str) -> None:
    settings = reader.shared.wiki.settings
    # Where nobody is named there is nothing to check, and the proposal may be one that is yet to be fetched.
    if not reader.audience.is_owner and any(team.members or team.restricted for team in settings.teams.values()):
        reader.audience.require_reviewer(settings, proposal(reader, name).team)
