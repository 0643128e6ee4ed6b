"""A wiki on disk: read its pages and facts, and write under its lock."""

import logging
import re
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from . import forgotten, settings
from .draft import Draft
from .errors import WikimemError, explaining_os_errors
from .facts import Fact
from .files import PAGE_SUFFIXES, Listing, is_ignored, list_pages, read_if_there
from .git import require_git
from .history import Change, fact_history, page_history
from .names import name_key, name_keys, safe_name
from .page import Page
from .repository import Files, Repository, Revise, Rewrite, each_alone
from .seal import trailer
from .settings import Mode, Settings
from .text import decode, digest, tidy
from .writing.committing import commit_revised, commit_rewrites
from .writing.locks import BusyError, holding
from .writing.recovery import is_interrupted, recover

RECORDS_MARKER = "wikimem-records.toml"  # in a repository of the adapters' own
_log = logging.getLogger("wikimem")


class Wiki:
    is_reviewed = False  # whether its writes are only proposed

    def __init__(self, root: Path, *, heeds_gitignore: bool = True) -> None:
        """A person's global ignore rules were not meant for a repository that wikimem keeps for itself."""
        self.root, self._heeds_gitignore = root.resolve(), heeds_gitignore
        if not (self.root / settings.FILE_NAME).is_file():
            raise WikimemError(f"There is no wiki in {self.root}. Run `wikimem init` there, or name one with -C DIR.")
        settings.load(self.root)  # so that a bad file is reported at once
        self.repository = Repository(self.root)
        # Inside the git folder, where neither `git clean` nor a push reaches.
        folder = f"in-{digest(self.repository.prefix)[:12]}" if self.repository.prefix else "root"
        self.local_dir = self.repository.common_dir / "wikimem" / folder
        self._fact_pages: dict[str, tuple[str, bytes, Page | None]] = {}
        self.recover()

    @classmethod
    def init(cls, root: Path, chosen: Settings, *, own_repository: bool = False, review: Mode | None = None) -> "Wiki":
        """`chosen` is for a new wiki. `review` also changes the mode of one that exists."""
        root = root.resolve()
        require_git()
        with explaining_os_errors(f"create a wiki in {root}"):
            root.mkdir(parents=True, exist_ok=True)
            if (root / RECORDS_MARKER).exists():
                raise WikimemError(
                    f"{root} holds what an adapter stored, which a team's pushes must not carry. Make the wiki in "
                    "another folder; an adapter that is given a wiki keeps its records apart."
                )
            if (root / settings.FILE_NAME).exists():
                settings.load(root)
            repository = Repository.init(root, own=own_repository)
            with _locked(repository):
                if not ((root / settings.FILE_NAME).exists() and repository.is_committed(settings.FILE_NAME)):
                    content = read_if_there(root / settings.FILE_NAME) or settings.template(chosen).encode()
                    content = settings.with_review(content, review) if review else content
                    commit_rewrites(repository, {settings.FILE_NAME: lambda _: content}, "Start a wikimem wiki\n")
                elif review and review != settings.load(root).review:
                    rewrites: dict[str, Rewrite] = {
                        settings.FILE_NAME: lambda data: data and settings.with_review(data, review)
                    }
                    commit_rewrites(repository, rewrites, f"Set the review mode to {review}\n")
        return cls(root)

    @property
    def settings(self) -> Settings:
        """Read on each use: a watcher must not go on with settings that other processes have left behind."""
        return settings.load(self.root)

    def listing(self) -> Listing:
        return list_pages(self.root, self.settings.ignore)

    def read(self, path: str) -> bytes:
        with explaining_os_errors(f"read {path}"):
            return (self.root / path).read_bytes()

    def page(self, path: str) -> Page | None:
        """None if there is no such page, or it cannot be read."""
        _, known_data, known = self._fact_pages.get(path, ("", b"", None))
        try:
            data = self.read(path)
            return known if known and data == known_data else Page(path, decode(data, path))
        except WikimemError:
            return None

    def fact_pages(self) -> list[Page]:
        """The pages that hold facts or are topics. Parsed again only when their bytes change."""
        pages = {}
        for path, stamp in sorted(self.listing().stamps.items()):
            known_stamp, known_data, page = self._fact_pages.get(path, ("", b"", None))
            if not stamp or stamp != known_stamp:
                try:
                    data = self.read(path)
                    if data != known_data or not data:
                        text = decode(data, path)
                        page = Page(path, text) if "[^" in text or "type: Topic" in text else None
                    known_data = data if page else b""
                except WikimemError:
                    continue  # `status` names it
            pages[path] = (stamp, known_data, page)
        self._fact_pages = pages
        return [page for _, _, page in pages.values() if page and (page.entries or page.is_topic)]

    def facts(self) -> list[Fact]:
        pages = self.fact_pages()
        # A line that a person moves to another page often leaves its footnotes behind.
        sources = {label: source for page in pages for label, source in page.sources.items()}
        return [
            entry.fact
            if len(entry.fact.sources) == len(entry.labels)
            else replace(entry.fact, sources=tuple(sources[label] for label in entry.labels if label in sources))
            for page in pages
            for entry in page.entries
        ]

    def markers(self) -> forgotten.Markers:
        return forgotten.Markers(path.name for path in self._children(forgotten.FOLDER))

    def team_folder(self, team: str | None) -> str:
        """The team's folder with its slash, spelt as it is on disk; empty for no team."""
        if team is None:
            return ""
        keys = name_keys(team)
        existing = (path.name for path in self._children("") if name_key(path.name) in keys and path.is_dir())
        return next(existing, safe_name(team)) + "/"

    def topic_path(self, folder: str, topic: str) -> str:
        """An existing page is found whatever its letter case or Unicode form."""
        keys = {safe_name(topic)} if name_key(topic) in ("index", "log") else name_keys(topic)
        pages = (path for path in self._children(folder) if path.suffix.lower() in PAGE_SUFFIXES)
        return folder + next((path.name for path in pages if name_key(path.stem) in keys), f"{safe_name(topic)}.md")

    @contextmanager
    def writing(self, origin: str, author: str | None) -> Iterator[Draft]:
        """A draft over the facts as they stand under the lock, committed whole when the block ends."""
        with self.locked():
            draft = Draft(self.facts(), origin, self.markers(), self.page)
            yield draft
            for path in draft.edits_by_page():
                self.require_not_ignored(path)
            if rewrites := draft.rewrites():
                revise = each_alone(rewrites)
                draft.commit = self.commit(rewrites, revise, draft.message(), author, may_be_empty=True)[0]

    def recover(self) -> None:
        """Finish what a killed wikimem left. It never waits for a writer, and never keeps anybody from reading."""
        try:
            with explaining_os_errors(f"read {self.repository.git_dir}"), suppress(BusyError):
                if is_interrupted(self.repository):
                    with holding(self.repository, "write", wait=False):
                        recover(self.repository)
        except WikimemError as error:
            _log.warning("%s", error)

    def locked(self) -> AbstractContextManager[None]:
        return _locked(self.repository)

    def syncing(self) -> AbstractContextManager[None]:
        """A lock of its own, taken before the other, so that a slow network keeps no writer waiting."""
        return holding(self.repository, "sync")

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
        """Commit a revision with the seal that lets it be undone. The caller holds the lock."""

        def sealed(before: Files, after: Files) -> str:
            if not (after or may_be_empty):
                raise WikimemError(
                    "The lines concerned are not committed yet. Commit them first, or edit them by hand."
                )
            return message + trailer(before, after, undoes)

        return commit_revised(self.repository, paths, revise, sealed, author, heeds_gitignore=self._heeds_gitignore)

    def require_not_ignored(self, path: str) -> None:
        if is_ignored(path, self.settings.ignore):
            raise WikimemError(f"{path} is under `ignore` in {settings.FILE_NAME}. Use another team or topic.")

    def history(self, target: str) -> list[Change]:
        """The commits that changed a page or a fact, newest first."""
        name = tidy(Path(target).as_posix().removeprefix(f"{self.root.as_posix()}/"))
        pages = {tidy(path): path for path in self.listing().stamps}
        if path := pages.get(name) or pages.get(f"{name}.md"):
            return self._page_history(path)
        changes = []
        if re.fullmatch("[a-z0-9]{6}", name):
            changes = self._fact_history(name)
        elif name != "." and (place := (self.root / name).resolve()).is_relative_to(self.root):  # deleted since
            name = place.relative_to(self.root).as_posix()
            changes = self._page_history(name if name.endswith(PAGE_SUFFIXES) else f"{name}.md")
        if not changes:
            raise WikimemError(f"This wiki has no page or fact `{target}`. `wikimem facts` lists ids and paths.")
        return changes

    def _page_history(self, path: str) -> list[Change]:
        return page_history(self.repository, path)

    def _fact_history(self, fact_id: str) -> list[Change]:
        return fact_history(self.repository, fact_id)

    def _children(self, folder: str) -> list[Path]:
        place = self.root / folder
        with explaining_os_errors(f"list {place}"):
            return sorted(path for path in place.iterdir() if path.name[0] != ".") if place.is_dir() else []


def find_root(start: Path) -> Path:
    """The wiki that holds a folder, as git finds its repository."""
    start = start.resolve()
    if not start.is_dir():
        raise WikimemError(f"{start} is not a folder. Name a wiki's folder, or create one with `wikimem init`.")
    return next((folder for folder in (start, *start.parents) if (folder / settings.FILE_NAME).is_file()), start)


@contextmanager
def _locked(repository: Repository) -> Iterator[None]:
    with holding(repository, "write"):
        recover(repository)
        try:
            yield
        except KeyboardInterrupt:
            with suppress(WikimemError):
                recover(repository)
            raise
