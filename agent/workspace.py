"""A wiki with its index and distiller, opened once a process however many users read it."""

import os
import threading
from collections import Counter
from pathlib import Path

from platformdirs import user_data_path

from ..indexer.index import Index
from ..wiki.errors import explaining_os_errors
from ..wiki.names import safe_name
from ..wiki.settings import FILE_NAME, Settings
from ..wiki.store import Wiki
from ..wiki.text import digest
from .distil.distiller import Distiller
from .model import ChatModel


class Workspace:
    def __init__(self, wiki: Wiki, *, is_personal: bool) -> None:
        self.wiki = wiki
        self.index = Index(wiki)
        self.distiller = Distiller(wiki, self.index, is_personal=is_personal)


_lock = threading.Lock()
_open: dict[tuple[Path, Path], Workspace] = {}
_holders = Counter[Workspace]()


def hold(wiki: Wiki, *, is_personal: bool = False) -> Workspace:
    key = (wiki.root, wiki.local_dir)
    with _lock:
        if key not in _open:
            _open[key] = Workspace(wiki, is_personal=is_personal)
        _holders[_open[key]] += 1
        return _open[key]


def release(workspace: Workspace) -> None:
    with _lock:
        _holders[workspace] -= 1
        if not _holders[workspace]:
            del _holders[workspace], _open[next(key for key, other in _open.items() if other is workspace)]
            workspace.index.close()


class PersonalMemory:
    """A user's own wiki, outside the team's repository. It is made when there is first something to keep."""

    def __init__(self, user: str | None, embedder: str) -> None:
        home = Path(os.environ.get("WIKIMEM_HOME") or user_data_path("wikimem")).expanduser().resolve()
        # The hash keeps "u1" and "U1" apart where file names ignore case.
        self.root = home / "owner" if user is None else home / "users" / f"{safe_name(user)}-{digest(user)[:12]}"
        self._embedder = embedder
        self._lock = threading.Lock()
        self._workspace: Workspace | None = None

    def existing(self) -> Workspace | None:
        return self.open() if (self.root / FILE_NAME).exists() else None

    def open(self) -> Workspace:
        with self._lock:
            if not self._workspace:
                if not (self.root / FILE_NAME).exists():
                    with explaining_os_errors(f"create your personal memory in {self.root} (see WIKIMEM_HOME)"):
                        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
                    Wiki.init(self.root, Settings(embedder=self._embedder), own_repository=True)
                self._workspace = hold(Wiki(self.root, heeds_gitignore=False), is_personal=True)
            return self._workspace

    def close(self) -> None:
        if self._workspace:
            release(self._workspace)
        self._workspace = None


class Opening:
    """What a WikiMemory holds open. The views that it hands out for other users share it."""

    def __init__(self, wiki: Wiki, model: str | None) -> None:
        name = os.environ.get("WIKIMEM_MODEL") if model is None else model
        self.model = ChatModel(name) if name else None
        self.shared = hold(wiki)
        self.is_closed = False
        self._personal: dict[str | None, PersonalMemory] = {}

    def personal(self, user: str | None) -> PersonalMemory:
        if user not in self._personal:
            self._personal.setdefault(user, PersonalMemory(user, self.shared.index.embedder.name))
        return self._personal[user]

    def close(self) -> None:
        self.is_closed = True
        release(self.shared)
        for personal in list(self._personal.values()):
            personal.close()
        if self.model:
            self.model.close()
