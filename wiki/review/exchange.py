"""One round with the remote: learn what was decided, bring the proposals up to date, and publish them.

A step that fails is noted, and the others go on. Whatever is left is done by the next round.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from .. import settings
from ..errors import WikimemError
from ..store import Wiki
from . import hosting, mainline
from .contact import Contact
from .deciding import merge_here
from .ledger import Settlement
from .notebook import Notebook
from .publishing import Publisher
from .reading import Reading, read
from .remote import OfflineError, OvertakenError, Remote
from .settling import mend_base, rescue, settle_interrupted, settle_merged, settle_refused
from .shelf import Branch, Shelf

if TYPE_CHECKING:
    from .forge import Pull

_ROUNDS = 5
_DAY = 86_400


class Exchange(Contact):
    """Use it through `exchanging`. Only a `whole` one moves the person's own branch."""

    def __init__(self, shelf: Shelf, closing: ExitStack, *, whole: bool) -> None:
        super().__init__(shelf)
        self._closing, self._is_whole = closing, whole

    def run(self) -> None:
        for rounds_left in reversed(range(_ROUNDS)):
            self.problems = []
            try:
                self._round()
                return
            except WikimemError as error:
                if not (rounds_left and isinstance(error, OvertakenError)):
                    self.problems.append(error)
                    return

    def _round(self) -> None:
        closed = self._connect()
        if self._is_whole:
            self._level_base()
        if self.remote:
            with self.step():
                self._learn(closed)
        publisher = Publisher(self)
        self._settle_ended()
        self._clear_settled()
        publisher.sort_out()
        cleared = self._clear_settled()
        publisher.publish_all()
        publisher.share_decisions(cleared)
        if self._is_whole:
            self._level_base()

    def _settle_ended(self) -> None:
        for branch in self.shelf.unsettled():
            if self._is_whole or self.shelf.is_public(branch):
                with self.step():
                    self._settle_if_ended(branch)

    def _clear_settled(self) -> list[tuple[Branch, Settlement]]:
        """Delete their branches here. Gives those that may now go from the remote too."""
        shelf, cleared = self.shelf, []
        settled = shelf.ledger.names("settled")
        for branch in shelf.branches():
            if branch.id in settled and (settlement := shelf.ledger.settlement(branch.id)):
                with self.step(), shelf.wiki.locked():
                    if (new := rescue(shelf, shelf.again(branch), settlement)) and branch.local:
                        self.notes.append(f"Facts that came too late for {branch.id} are in proposal {new.id}.")
                    if branch.local and branch.id not in {decision.proposal for decision in self.decisions}:
                        self.decisions.append(shelf.ledger.decision(branch.id, settlement))  # by another clone
                    shelf.put(shelf.again(branch), "")
                    cleared.append((branch, settlement))
        return cleared

    def _connect(self) -> list["Pull"]:
        """Fetch, and give the pull requests that have ended. They are listed first, so the base has all that merged."""
        shelf, closed = self.shelf, []
        if not shelf.remote:
            if "pr" in shelf.wiki.settings.modes:
                message = (
                    "There is no remote to push to. Add one with `git remote add origin URL`, and run `wikimem sync`."
                )
                self.problems.append(WikimemError(message))
            return []
        remote, self.remote = Remote(shelf), None
        if shelf.notebook.remote != remote.key:
            shelf.notebook = Notebook(remote=remote.key, has_synced=shelf.notebook.has_synced)
        try:
            self._find_forge(remote)
            if self.forge:
                self.pulls = {pull.branch: pull for pull in self.forge.open_pulls() if shelf.is_proposal(pull.branch)}
                closed = self.forge.closed_pulls(shelf.notebook.closed_until or self._first_day())
        except WikimemError as error:
            self.forge = None
            self.problems.append(error)
        with self.step():
            remote.fetch()
            self.remote = remote
            if not self.kind and self.problems and isinstance(self.problems[-1], OfflineError):
                self.kind = hosting.NONE  # git answers and no web server does
                self.problems.pop()
        return closed

    def _find_forge(self, remote: Remote) -> None:
        notebook, address = self.shelf.notebook, remote.address and hosting.site_of(remote.address)
        if not address:
            self.kind = hosting.NONE
            return
        if "pr" not in self.shelf.wiki.settings.modes and not any(b.fetched for b in self.shelf.branches()):
            with suppress(OfflineError):  # only git may need the token
                kind = hosting.kind_of(address, notebook.forge) if remote.takes_token else hosting.NONE
                notebook.forge, remote.token = "" if kind == hosting.NONE else kind, hosting.token_for(kind, address)[1]
            return
        self.kind = hosting.kind_of(address, notebook.forge)
        notebook.forge = "" if self.kind == hosting.NONE else self.kind
        variable, remote.token = hosting.token_for(self.kind, address)
        if self.kind != hosting.NONE and not self.forge:
            if not remote.token:
                raise WikimemError(
                    f"Pull requests on {address.host} need a token. Set {variable}, and run `wikimem sync`."
                )
            from .forge import Forge

            self.forge = Forge(self.kind, address, variable, remote.token, notebook)
            self._closing.callback(self.forge.close)

    def _first_day(self) -> float:
        """No pull request from before the wiki began is looked at."""
        path = self.shelf.trees.prefix + settings.FILE_NAME
        times = self.shelf.trees.git(
            "log", "--no-show-signature", "--format=%at", self.shelf.base_tips()[0], "--", path
        )
        is_shallow = self.shelf.trees.git("rev-parse", "--is-shallow-repository") == "true"
        return 0 if is_shallow else min(map(int, times.split()), default=0) - _DAY

    def _level_base(self) -> None:
        with self.step():
            count, marked = mainline.take_in(self.shelf)
            self.received, self.notes = self.received + count, [*self.notes, *marked]
            if self.remote:
                self.sent += mainline.send(self.shelf, self.remote)

    def _learn(self, closed: list["Pull"]) -> None:
        shelf, settled = self.shelf, self.shelf.ledger.names("settled")
        for pull in (pull for pull in closed if shelf.is_proposal(pull.branch) and pull.branch not in self.pulls):
            if self.forge and self.remote and (branch := Branch(pull.branch)).id not in settled:
                head = self.remote.fetch_pull(pull.number)
                by = self.forge.approvers(pull) if pull.state == "merged" else ""
                reading = Reading(shelf, Branch(branch.name, fetched=head), head)
                self._settle(reading, by, is_merged=pull.state == "merged" or reading.is_spent)
                settled.add(branch.id)
        # A little early, since a forge may list a change later than it dates it.
        shelf.notebook.closed_until = max([shelf.notebook.closed_until, *(pull.updated - 60 for pull in closed)])

    def _settle_if_ended(self, branch: Branch) -> None:
        """What can be told from git alone: it was merged by hand, or emptied, or its branch was deleted."""
        shelf, heard = self.shelf, self.shelf.notebook.proposals.get(branch.id)
        if heard and heard.pushed and not branch.fetched and self.remote and self.kind == hosting.NONE:
            reading = Reading(shelf, Branch(branch.name, fetched=heard.pushed), heard.pushed)
            self._settle(reading, "", is_merged=reading.is_spent)
        elif (reading := read(shelf, branch)).is_spent and (
            self.forge or self.kind == hosting.NONE or not branch.fetched
        ):
            self._settle(reading, "", is_merged=True)

    def _settle(self, reading: Reading, by: str, *, is_merged: bool) -> None:
        with self.shelf.wiki.locked():
            mending = mend_base(reading) if is_merged else None
            self.decisions.append(settle_merged(reading, by) if is_merged else settle_refused(reading, "closed", by))
        if mending:
            self._land(mending, reading.reviewers)

    def _land(self, mending: Branch, by: str) -> None:
        """It only carries out what a reviewer decided. Where the base is protected, it stays a proposal."""
        shelf = self.shelf
        try:
            if self.remote and shelf.is_public(mending):
                self.remote.push(mending.local, shelf.base)
            with shelf.wiki.locked():
                if not shelf.is_public(mending):
                    merge_here(Reading(shelf, mending), mending.local, by)
                elif self.remote:
                    shelf.put(mending, "")
        except WikimemError:
            self.notes.append(f"Proposal {mending.id} restores what the refused facts replaced. Approve it too.")


@contextmanager
def exchanging(wiki: Wiki, *, whole: bool) -> Iterator[Exchange]:
    with wiki.syncing(), ExitStack() as closing:
        exchange = Exchange(Shelf(wiki), closing, whole=whole)
        try:
            wiki.recover()
            with suppress(WikimemError):  # whatever is wrong is told by the work that follows
                settle_interrupted(exchange.shelf)
            yield exchange
        finally:
            exchange.shelf.notebook.save(wiki.local_dir)
