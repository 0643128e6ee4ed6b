"""Stand-ins for a wiki under review. What is written to them goes onto a proposal's branch, and nowhere else."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ..draft import Draft
from ..dryrun import DryRun
from ..edition import Edition
from ..errors import WikimemError, explaining_os_errors
from ..facts import Fact
from ..files import is_page
from ..forgotten import FOLDER, Markers
from ..names import safe_name, team_of
from ..repository import Files, Revise, changes, each_alone
from ..seal import trailer
from ..store import Wiki
from ..writing.admitting import require_in_this_repository, require_not_git_ignored
from .ledger import retirement_name
from .proposal import NEW
from .reading import MOST_FACTS, PROPOSAL, Reading, open_readings
from .shelf import Branch, Shelf
from .standing import standings


class Proposing(DryRun):
    """One team's wiki as it would be with all its proposals merged, so that nothing is proposed twice."""

    is_reviewed = True

    def __init__(self, wiki: Wiki, team: str | None, *, with_refused: bool = False, dry_run: bool = False) -> None:
        super().__init__(wiki)
        self._wiki, self._with_refused, self._is_dry = wiki, with_refused, dry_run
        self._team = team_of(wiki.team_folder(team)) or None
        self._shelf = Shelf(wiki)
        self._look()

    def facts(self) -> list[Fact]:
        facts = {fact.id: fact for fact in super().facts()}
        for fact in self._elsewhere:
            facts[fact.id] = max(facts.get(fact.id, fact), fact, key=lambda one: (one.outdated, len(one.sources)))
        facts |= {fact.id: fact for fact in self._only_here if fact.id not in facts}
        return [replace(fact, proposal=self._pending.get(id_)) for id_, fact in facts.items()]

    @contextmanager
    def writing(self, origin: str, author: str | None) -> Iterator[Draft]:
        with self.locked() if self._is_dry else self._wiki.locked():
            if not self._is_dry:
                self._look()
            refused = set() if self._with_refused else self._shelf.ledger.names("refused")
            draft = Draft(self.facts(), origin, self.markers(), self.page, Markers(refused))
            yield draft
            for path in draft.edits_by_page():
                self.require_not_ignored(path)
            unwanted = {id_ for id_ in draft.retired if retirement_name(id_) in refused}
            draft.refused_before += len(unwanted)
            wanted = draft.part(draft.edits.keys() - unwanted)
            if self._is_dry:
                self.commit(wanted.rewrites(), each_alone(wanted.rewrites()), "", author)
                draft.proposals = dict.fromkeys(wanted.edits, "")
            elif wanted.edits:
                draft.proposals = self._propose(wanted, author)
                self._look()

    def _look(self) -> None:
        shelf = self._shelf
        trees, prefix = shelf.trees, shelf.trees.prefix
        own = shelf.new_branch(self._team)
        self._readings = [r for r in open_readings(shelf, lambda branch: branch.team == own.team) if not r.is_repair]
        self._base, head = shelf.base_of(own), trees.top.head() or shelf.base_of(own)
        since = trees.fork(head, self._base) or self._base
        older, files = trees.pages(since, self._base)
        laid = dict(files) | {
            path: b"" for path, (_, new) in trees.changes(since, self._base).items() if new and FOLDER in path
        }
        self._pending, self._elsewhere = dict[str, str](), list[Fact]()
        for reading in sorted(self._readings, key=lambda reading: bool(reading.room)):
            laid |= {} if reading.clashes else trees.pages(reading.since, reading.current)[1]
            self._elsewhere += reading.outcome
            self._pending |= {fact.id: reading.branch.id for fact in reading.facts if fact.action in NEW}
        self.start_from({path.removeprefix(prefix): data for path, data in laid.items() if path.startswith(prefix)})
        superseded = standings(Edition(older))
        self._only_here = [fact for fact in self._wiki.facts() if fact.id not in superseded] if laid else []

    def _propose(self, draft: Draft, author: str | None) -> dict[str, str]:
        """Fill the team's open proposal, then new ones. No branch moves until all the commits are made."""
        earlier = {fact.replaced_by: fact.id for fact in draft.facts.values() if fact.id not in draft.edits}
        for id_ in draft.replaced:  # grows as it goes: a pending fact that is replaced brings along what it replaced
            if id_ in self._pending and id_ in earlier:
                draft.retire(earlier.pop(id_), by=id_)
        groups, placed, tips = _groups(draft), dict[str, str](), dict[Branch, str]()
        joinable = [reading for reading in self._readings if reading.room]
        while groups:
            reading = joinable.pop(0) if joinable else None
            branch = reading.branch if reading else self._shelf.new_branch(self._team)
            tip = reading.current if reading else self._base
            ids = self._fill(draft, groups, reading, tip)
            if ids and (commit := self._commit(draft.part(ids), branch, tip, author)):
                tips[branch] = commit
                placed |= dict.fromkeys(ids, branch.id)
        for branch, commit in tips.items():
            self._shelf.put(branch, commit)
        return placed

    def _fill(self, draft: Draft, groups: list[list[str]], reading: Reading | None, tip: str) -> list[str]:
        """Take the edits that fit out of `groups`."""
        trees, room, taken = self._shelf.trees, reading.room if reading else MOST_FACTS, list[str]()
        there = standings(Edition(trees.files(tip, (trees.prefix + path for path in draft.edits_by_page()))))
        shown = {fact.id for fact in reading.facts} if reading else set()
        new, outdated = set(draft.added), {*draft.replaced, *draft.retired}
        for group in list(groups):
            size = sum(id_ not in shown and (id_ in new or id_ not in there or len(group) == 1) for id_ in group)
            if not any(id_ in there or id_ in new or id_ in outdated for id_ in group):
                if not reading:  # it only repeats a fact that waits in a proposal which takes no more
                    groups.remove(group)
            elif size <= room or not (reading or taken):
                room -= size
                taken += group
                groups.remove(group)
        return taken

    def _commit(self, draft: Draft, branch: Branch, tip: str, author: str | None) -> str:
        trees = self._shelf.trees
        linked = {end for path, links in draft.links.items() for link in links for end in (path, link.path)}
        files = trees.files(tip, (trees.prefix + path for path in linked))
        draft.keep_links([path for path in linked if files[trees.prefix + path] is not None])
        rewrites = draft.rewrites()
        with explaining_os_errors(f"read {self.root}"):
            self.repository.working_files(rewrites)  # refuses a path behind a symbolic link
        return commit_revision(self._shelf, branch, tip, rewrites, each_alone(rewrites), draft.message(), author)


class Repairing(Wiki):
    """A repair that touches a page under review becomes a proposal of its own, to be taken or refused whole."""

    def __init__(self, wiki: Wiki) -> None:
        super().__init__(wiki.root)
        self.proposal: str | None = None

    def commit(
        self,
        paths: Collection[str],
        revise: Revise,
        message: str,
        author: str | None,
        *,
        undoes: str = "",
        may_be_empty: bool = False,
    ) -> tuple[str, list[str]]:
        with explaining_os_errors(f"read {self.root}"):
            changed = sorted(changes(self.repository.working_files(paths), revise))
        modes = {team: self.settings.review_of(team) for team in map(team_of, filter(is_page, changed))}
        if not (teams := sorted((team for team in modes if modes[team] != "direct"), key=lambda t: modes[t] != "pr")):
            return super().commit(paths, revise, message, author, undoes=undoes, may_be_empty=may_be_empty)
        shelf, subject = Shelf(self), message.partition("\n")[0]
        if same := next((r for r in open_readings(shelf) if r.is_repair and r.proposal().title == subject), None):
            raise WikimemError(f"That is proposed already. `wikimem review show {same.branch.id}` shows it.")
        branch = shelf.new_branch(teams[0] and safe_name(teams[0]))
        if not (
            commit := commit_revision(shelf, branch, shelf.base_of(branch), paths, revise, message, author, undoes)
        ):
            raise WikimemError(
                f"The lines concerned are not on {shelf.base} as shared. Commit them, and run `wikimem sync`."
            )
        self.proposal = shelf.put(branch, commit).id
        return commit, changed


def commit_revision(
    shelf: Shelf,
    branch: Branch,
    tip: str,
    paths: Collection[str],
    revise: Revise,
    message: str,
    author: str | None,
    undoes: str = "",
) -> str:
    """A sealed commit on top of `tip`; empty if nothing changes. Paths are from the wiki's root."""
    trees, prefix = shelf.trees, shelf.trees.prefix
    before: Files = {
        path.removeprefix(prefix): data for path, data in trees.files(tip, (prefix + p for p in paths)).items()
    }
    if not (after := changes(before, revise)):
        return ""
    new = [path for path in after if before[path] is None]
    untracked = sorted(new - shelf.wiki.repository.staged(new).keys())
    require_in_this_repository(shelf.wiki.repository, tip, untracked)
    require_not_git_ignored(shelf.wiki.repository, untracked)
    message += f"{PROPOSAL}: {branch.id}\n{trailer(before, after, undoes)}"
    return trees.write(tip, {prefix + path: data for path, data in after.items()}, message, author)


def _groups(draft: Draft) -> list[list[str]]:
    """The edits that stand or fall together: a fact with all that it replaces."""
    groups: dict[str, list[str]] = {}
    for id_ in draft.edits:
        groups.setdefault(_last(id_, draft.edits, draft.facts), []).append(id_)
    return list(groups.values())


def _last(id_: str, edited: Collection[str], facts: Mapping[str, Fact]) -> str:
    for _ in edited:  # bounded, since a hand edit can make a loop
        if not (successor := facts[id_].replaced_by) or successor not in edited:
            break
        id_ = successor
    return id_
