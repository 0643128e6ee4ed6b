"""Where the records for a path are kept: always in a git repository that holds nothing else."""

import os
import tomllib
from pathlib import Path

from filelock import FileLock

from ....wiki import settings
from ....wiki.errors import WikimemError, explaining_os_errors
from ....wiki.git import run_git
from ....wiki.names import safe_name
from ....wiki.repository import Repository
from ....wiki.store import RECORDS_MARKER, Wiki
from ....wiki.text import digest
from ..errors import InvalidInputError
from .bulk import BulkRepository

StrPath = str | os.PathLike[str]

FORMAT = 1
_SUBFOLDER = "wikimem-records"
_MARKER_TEXT = f"# This repository holds what wikimem's adapters store.\nformat = {FORMAT}\n"
# So that opening the folder as a wiki shows nobody's records.
_IGNORE = 'ignore = ["/langchain", "/langgraph", "/mem0"]'


def open_repository(path: StrPath) -> Wiki:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InvalidInputError(f"{path!r} is not a path. Name a folder to keep the memories in, or a wiki.")
    given = Path(path).expanduser().resolve()
    with explaining_os_errors(f"keep memories in {given}"):
        root = _root_for(given)
        if not (root / RECORDS_MARKER).exists():
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            (root / RECORDS_MARKER).touch()  # before all else, so that a second process chooses the same root
        require_known_format(root)
        with FileLock(root / ".git" / "wikimem" / "create.lock"):
            if not all((root / name).exists() for name in (".git/HEAD", settings.FILE_NAME)):
                _create(root, given)
    wiki = Wiki(root, heeds_gitignore=False)
    wiki.repository = BulkRepository(root)
    return wiki


def require_known_format(root: Path) -> None:
    with explaining_os_errors(f"read {root / RECORDS_MARKER}"):
        try:
            version = tomllib.loads((root / RECORDS_MARKER).read_text(encoding="utf-8")).get("format", FORMAT)
        except ValueError as error:
            raise WikimemError(f"{root / RECORDS_MARKER} is not valid TOML: {error}. Mend that line.") from None
    if version != FORMAT:
        raise WikimemError(f"{root} has format {version}, and this wikimem reads up to {FORMAT}. Upgrade wikimem.")


def _root_for(given: Path) -> Path:
    root = _place_for(given)
    # Looked for last, since another process may just have made it. A store stays put if a repository grows around it.
    return next((own for own in (given, given / _SUBFOLDER) if (own / RECORDS_MARKER).is_file()), root)


def _place_for(given: Path) -> Path:
    if given.exists() and not given.is_dir():
        raise InvalidInputError(f"{given} is a file. Name a folder to keep the memories in, or a wiki.")
    top = next((folder for folder in (given, *given.parents) if (folder / ".git").exists()), None)
    if top is None or (top / RECORDS_MARKER).exists():
        return given / _SUBFOLDER if given.exists() and any(given.iterdir()) else given
    # Inside the git folder, where neither `git status`, `git clean` nor a push reaches.
    inside = given.relative_to(top).as_posix()
    name = "root" if given == top else f"{safe_name(given.name)}-{digest(inside)[:12]}"
    return Repository(top).common_dir / "wikimem" / "records" / name


def _create(root: Path, given: Path) -> None:
    run_git(root, "init", "--quiet", "--initial-branch=main")
    team = settings.load(given) if (given / settings.FILE_NAME).is_file() else settings.Settings()
    embedder = str(given / team.embedder) if (given / team.embedder).is_dir() else team.embedder
    chosen = settings.Settings(budget=team.budget, embedder=embedder)
    if not (root / settings.FILE_NAME).exists():  # a copy that came without its .git has its own
        (root / settings.FILE_NAME).write_bytes(settings.template(chosen).replace("ignore = []", _IGNORE).encode())
    files = {RECORDS_MARKER: _MARKER_TEXT.encode(), settings.FILE_NAME: (root / settings.FILE_NAME).read_bytes()}
    wiki = Wiki(root, heeds_gitignore=False)
    with wiki.locked():
        wiki.commit(files, lambda _: files, "Start a store of records\n\n", None, may_be_empty=True)
