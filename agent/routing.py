"""Send each write where its team's review mode says. The review code is imported only by a wiki that uses it."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from ..wiki.access import is_shown
from ..wiki.dryrun import DryRun
from ..wiki.errors import WikimemError
from ..wiki.forgotten import folded
from ..wiki.names import team_of
from ..wiki.repository import author_name
from ..wiki.settings import Mode
from ..wiki.store import Wiki
from ..wiki.upkeep.commands import Repair
from ..wiki.view import view_of
from .distil.distiller import Distiller
from .workspace import Workspace

_log = logging.getLogger("wikimem")


class Router:
    """For the shared wiki. Personal memory never comes here, and so is always written directly."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._wiki = workspace, workspace.wiki
        self._thread = threading.local()

    def mode(self, team: str | None) -> Mode:
        return self._wiki.settings.review_of(team)

    @contextmanager
    def distiller(self, team: str | None, *, with_refused: bool = False) -> Iterator[Distiller]:
        if self.mode(team) == "direct":
            yield self._workspace.distiller
            return
        from ..wiki.review.proposing import Proposing

        with self.publishing([team]):
            distillers, key = self._thread.distillers, (team, with_refused)
            if key not in distillers:  # an export may be hundreds of files
                wiki = Proposing(self._wiki, team, with_refused=with_refused)
                distillers[key] = Distiller(wiki, self._workspace.index)
            yield distillers[key]

    def rehearsal(self, team: str | None, *, with_refused: bool) -> DryRun:
        if self.mode(team) == "direct":
            return DryRun(self._wiki)
        from ..wiki.review.proposing import Proposing

        return Proposing(self._wiki, team, with_refused=with_refused, dry_run=True)

    @contextmanager
    def publishing(self, teams: Iterable[str | None]) -> Iterator[None]:
        """Hear what other clones have proposed before these writes, and publish after them. Nested, it does so once."""
        modes = set(map(self.mode, teams)) - {"direct"}
        if not modes or hasattr(self._thread, "distillers"):
            yield
            return
        from ..wiki.review import desk

        self._thread.distillers = {}
        try:
            is_online = "pr" in modes and desk.listen(self._wiki)
            yield
        finally:
            del self._thread.distillers
        try:
            self._wiki.repository.check_ready()
        except WikimemError as error:
            _log.warning("The proposal is kept, but cannot be approved here for now. %s", error)
        if is_online:
            desk.pass_on(self._wiki)

    def team_of_replaced(self, fact_id: str) -> str | None:
        """The team of a fact that is in the wiki or proposed for it."""
        paths = [fact.path for fact in self._wiki.facts() if fact.id == fact_id]
        if not paths and self._is_reviewed():
            from ..wiki.review import desk

            paths = [fact.path for each in desk.proposals(self._wiki) for fact in each.facts if fact.id == fact_id]
        return team_of(paths[0]) or None if paths else None

    def repair(self, work: Callable[[Wiki], Repair], fact: str, hidden: frozenset[str]) -> Repair:
        """`fact` is the one that is to be repaired, if one is named."""
        if not self._is_reviewed():
            return work(view_of(self._wiki, hidden))
        from ..wiki.review import desk
        from ..wiki.review.proposal import NEW
        from ..wiki.review.proposing import Repairing

        for proposal in desk.proposals(self._wiki) if fact else []:
            for new in (new for new in proposal.facts if new.action in NEW and is_shown(new.path, hidden)):
                if fact.strip().lower() == new.id or folded(fact) == folded(new.text):
                    raise WikimemError(
                        f"{new.id} is only proposed, and not in the wiki. Approve it first, or refuse it with "
                        f"`wikimem review reject {proposal.id} --only {new.id}`."
                    )
        gate = Repairing(self._wiki)
        repair = work(view_of(gate, hidden))
        if not gate.proposal:
            return repair
        if "pr" in self._wiki.settings.modes:
            desk.pass_on(self._wiki)
        waits = f"Nothing changes until proposal {gate.proposal} is approved: `wikimem review show {gate.proposal}`."
        notes = (waits, *(note for note in repair.notes if not note.startswith("The same words")))
        return replace(repair, summary=f"Proposed: {repair.summary}", notes=notes, proposal=gate.proposal)

    def require_last_write_merged(self, user: str | None) -> None:
        """Or `undo` would pass over the write that the person means, and take back an earlier one."""
        if not self._is_reviewed():
            return
        from ..wiki.review.reading import open_readings
        from ..wiki.review.shelf import Shelf
        from ..wiki.upkeep.undoing import last_write

        repository, since = self._wiki.repository, 0
        with suppress(WikimemError):
            since = int(
                repository.git("log", "-1", "--no-show-signature", "--format=%at", last_write(repository, user).commit)
            )
        name = author_name(user or repository.owner())
        writes = [
            (commit.time.timestamp(), reading.branch.id)
            for reading in open_readings(Shelf(self._wiki))
            for commit in reading.commits
            if commit.is_write and (not user or commit.author == name)
        ]
        if writes and max(writes)[0] >= since:
            proposal = max(writes)[1]
            raise WikimemError(
                f"The last write is not in the wiki: it waits in proposal {proposal}. Take it back with "
                f"`wikimem review reject {proposal}`, adding --only FACT for a single fact."
            )

    def _is_reviewed(self) -> bool:
        return self._wiki.settings.modes != {"direct"}
